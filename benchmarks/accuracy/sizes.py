"""The network's sizes on whole photos: agreement, interval coverage, and small wheals by skin group."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.accuracy.attribution import PANEL
from benchmarks.accuracy.trial import Bench, draw_radius_mm, is_flagged, planted, skin_group
from edge.prick.site import shown
from train.simulate.clinic import strip_scene
from train.simulate.tones import SKIN_GROUPS


def trial(bench: Bench, seed: int) -> list[dict[str, Any]]:
    rng = np.random.default_rng([seed, 0, 0, 3])
    radius_mm = draw_radius_mm(rng)
    scene = replace(strip_scene(rng, radius_mm), skin_group=skin_group(seed))
    rendered = bench.render(rng, scene)
    reading = bench.read(rendered, PANEL, body_site=None if radius_mm else "back")
    rows = []
    for p in planted(rendered, reading):
        site = reading.sites[p.prick]
        row = {
            "seed": seed,
            "prick": p.prick,
            "group": rendered.skin_group,
            "true_mm": p.truth.longest_mm,
            "review": is_flagged(site),
            "state": site.state,
            "reasons": site.reasons,
        }
        if site.longest_mm and site.mean_mm and site.longest_interval_mm:
            low_mm, high_mm = site.longest_interval_mm
            row |= {
                "longest_error_mm": site.longest_mm - p.truth.longest_mm,
                "mean_error_mm": site.mean_mm - p.truth.mean_mm,
                "covered": low_mm - 0.05 <= p.truth.longest_mm <= high_mm + 0.05,
                "interval_mm": high_mm - low_mm,
                "wrong_side": (site.longest_mm >= 3) != (shown(p.truth.longest_mm) >= 3),
            }
        rows.append(row)
    for prick, site in zip(scene.pricks, reading.sites, strict=True):
        if not prick.longest_mm:
            rows.append(
                {"seed": seed, "blank": True, "read_mm": site.longest_mm or 0, "reasons": site.reasons}
            )
    return rows


def _limits_mm(errors_mm: list[float]) -> list[float]:
    """Bland and Altman's 95% limits of agreement."""
    return [round(float(np.mean(errors_mm) + side * 1.96 * np.std(errors_mm, ddof=1)), 2) for side in (-1, 1)]


def summarise(rows: Iterable[dict[str, Any]]) -> dict[str, Any]:
    every = list(rows)
    rows, blanks = ([row for row in every if ("blank" in row) == blank] for blank in (False, True))
    measured = [row for row in rows if row["state"] == "measured"]
    sure = [
        row
        for row in measured
        if not {"low-confidence", "merged", "partly-hidden", "several-wheals"} & set(row["reasons"])
    ]
    wrong_side = [row for row in measured if row["wrong_side"]]
    missed = [row for row in rows if row["state"] == "flat" and row["true_mm"] >= 3]
    small = {
        group: [r for r in rows if r["group"] == group and 3 <= r["true_mm"] <= 5] for group in SKIN_GROUPS
    }
    return {
        "wheals": len(rows),
        "measured": len(measured),
        "unreadable": sum(row["state"] == "unreadable" for row in rows),
        "longest_limits_mm": _limits_mm([row["longest_error_mm"] for row in measured]),
        "mean_limits_mm": _limits_mm([row["mean_error_mm"] for row in measured]),
        "longest_within_0.7_mm": round(
            float(np.mean([abs(row["longest_error_mm"]) <= 0.7 for row in measured])), 3
        ),
        "wrong_side_of_3_mm": len(wrong_side),
        "wrong_side_of_3_mm_unflagged": sum(
            not row["review"] and "near-threshold" not in row["reasons"] for row in wrong_side
        ),
        "missed_of_3_mm_or_more": len(missed),
        "missed_of_3_mm_or_more_unflagged": sum(not row["review"] for row in missed),
        "outline_unflagged": len(sure),
        "outline_unflagged_longest_limits_mm": _limits_mm([row["longest_error_mm"] for row in sure]),
        "interval_coverage": round(float(np.mean([row["covered"] for row in measured])), 3),
        "median_interval_width_mm": round(float(np.median([row["interval_mm"] for row in measured])), 1),
        "blank_sites": len(blanks),
        "blank_sites_read_as_3_mm_or_more": sum(row["read_mm"] >= 3 for row in blanks),
        "blank_sites_flagged_faint": sum("faint" in row["reasons"] for row in blanks),
        "wheals_of_3_to_5_mm": {
            group: {
                "wheals": len(own),
                "found": sum(row["state"] == "measured" for row in own),
                "found_or_flagged": sum(row["state"] == "measured" or row["review"] for row in own),
            }
            for group, own in small.items()
        },
    }
