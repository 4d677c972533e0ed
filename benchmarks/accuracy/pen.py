"""Pen outlines: the error of the longest diameter on flat skin, and on an arm of given or estimated size."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.accuracy.trial import Bench, draw_radius_mm, planted, skin_group
from edge.errors import SkinreadError
from train.simulate.clinic import strip_scene, tag_scene
from train.simulate.pen import INKS

LIMITS_MM = {"flat": 0.3, "given": 0.4, "estimated": 0.5}
_SCALE_DOUBTS = ("arm-assumed", "curve-unknown", "arm-size-differs", "tag-distorted")
_FROM_CREST = np.radians(35)
_MOST_VIEW_DEGREES = 60  # a site seen more from the side than this is unreadable


def trial(bench: Bench, seed: int) -> list[dict[str, Any]]:
    rng = np.random.default_rng([seed, 0, 0, 1])
    radius_mm = draw_radius_mm(rng)
    scene = (strip_scene, tag_scene)[seed % 2](rng, radius_mm)
    scene = replace(
        scene, ink=list(INKS)[seed // 2 % 4], skin_group=skin_group(seed // 8), px_per_mm=8, clutter=0
    )
    rendered = bench.render(rng, scene)
    cases: dict[str, dict[str, Any]] = {"flat": {"body_site": "back"}}
    if radius_mm:
        cases = {"given": {"arm_mm": 2 * np.pi * radius_mm}, "estimated": {}}
    rows: list[dict[str, Any]] = []
    for case, options in cases.items():
        try:
            reading = bench.read(rendered, pen=True, **options)
        except SkinreadError:
            rows.append({"case": case, "seed": seed, "refused": True})
            continue
        every = planted(rendered, reading)
        rows.append(
            {
                "case": case,
                "seed": seed,
                "extra": len(reading.wheals) - sum(p.wheal is not None for p in every),
            }
        )
        for p in every:
            from_crest = abs(p.truth.centre_mm[1]) / (radius_mm or np.inf)
            if from_crest <= _FROM_CREST and p.view_degrees <= _MOST_VIEW_DEGREES:
                error_mm = p.wheal.longest_mm - p.truth.longest_mm if p.wheal else None
                flagged = bool(p.wheal and p.wheal.reasons) or any(
                    w.code in _SCALE_DOUBTS for w in reading.warnings
                )
                rows.append(
                    {"case": case, "seed": seed, "prick": p.prick, "error_mm": error_mm, "flagged": flagged}
                )
    return rows


def summarise(rows: Iterable[dict[str, Any]]) -> dict[str, Any]:
    rows = list(rows)
    summary = {}
    for case, limit_mm in LIMITS_MM.items():
        own = [row for row in rows if row["case"] == case]
        rings = [row for row in own if "error_mm" in row]
        found = [row for row in rings if row["error_mm"] is not None]
        errors_mm = np.abs([row["error_mm"] for row in found] or [np.nan])
        summary[case] = {
            "rings": len(rings),
            "missed": len(rings) - len(found),
            "extra": sum(row.get("extra", 0) for row in own),
            "photos_refused": sum("refused" in row for row in own),
            "mean_error_mm": round(float(errors_mm.mean()), 2),
            "p99_error_mm": round(float(np.percentile(errors_mm, 99)), 2),
            "worst_error_mm": round(float(errors_mm.max()), 2),
            "limit_mm": limit_mm,
            "flagged": sum(row["flagged"] for row in found),
            "over_limit": int((errors_mm > limit_mm).sum()),
            "over_limit_unflagged": sum(
                abs(row["error_mm"]) > limit_mm and not row["flagged"] for row in found
            ),
        }
    return summary
