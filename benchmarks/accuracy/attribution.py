"""Attribution: does a wheal ever go to the wrong allergen unflagged, or a hidden site pass as flat?"""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from benchmarks.accuracy.trial import Bench, draw_radius_mm, is_flagged, planted, skin_group
from edge.errors import SkinreadError
from edge.imaging.paper import COLUMNS, ROWS, Strip
from edge.panels import Panel, PanelSite
from train.simulate.clinic import strip_scene
from train.simulate.fields import Rng, chance, heading
from train.simulate.scene import Hidden, Prick, Scene, strip_sites_mm
from train.wheal.matching import dice

_NAMES = ["histamine", *(f"allergen {number}" for number in range(2, 10)), "saline"]
PANEL = Panel(
    "ten", tuple(PanelSite(name, index % ROWS + 1, index // ROWS + 1) for index, name in enumerate(_NAMES))
)
FLAGS = {"between-sites", "off-site", "merged", "several-wheals", "grid-shifted"}
_HIDDEN: tuple[Hidden, ...] = ("finger", "gauze", "blur", "dark", "glare")
_SIZE_PX = (1600, 1200)


def _troubled(rng: Rng, scene: Scene) -> Scene:
    """Misplaced pricks, a hidden site, covered markers, a mirror, and a photo that cuts off an end."""
    (laid,), pricks = scene.papers, list(scene.pricks)
    assert isinstance(laid.paper, Strip)
    pitch_mm, sites_mm = laid.paper.pitch_mm, strip_sites_mm(laid)
    moved, hidden = rng.choice(ROWS * COLUMNS, 2, replace=False)
    shifted = chance(rng, 0.1)
    if shifted:
        # A whole column is out by a row, so its last prick lies beyond the grid. No reader could
        # tell unless that prick raised a wheal and is in the photo.
        way = int(rng.choice([-1, 1]))
        pricks[:ROWS] = [replace(p, at_mm=(p.at_mm[0] + way * pitch_mm, p.at_mm[1])) for p in pricks[:ROWS]]
        end = ROWS - 1 if way > 0 else 0
        pricks[end] = replace(pricks[end], longest_mm=rng.uniform(5, 9))
    else:
        if chance(rng, 0.6):
            u_mm, v_mm = (
                sites_mm[moved]
                + heading(rng.choice([0, np.pi]) + rng.normal(0, 0.12)) * rng.uniform(0.2, 0.65) * pitch_mm
            )
            pricks[moved] = Prick((u_mm, v_mm), rng.uniform(3, 8))
        if chance(rng, 0.7):
            pricks[hidden] = Prick(sites_mm[hidden], rng.uniform(3, 8), _HIDDEN[rng.integers(len(_HIDDEN))])
    markers_mm = laid.on_skin(np.mean(list(laid.paper.markers.values()), axis=1))
    covered_mm = rng.permutation(markers_mm)[: rng.choice([0, 0, 1, 2, 3, 4])]
    shot = replace(
        scene.shot, mirrored=chance(rng, 0.3), distance_mm=scene.shot.distance_mm * (1.25 if shifted else 1)
    )
    if chance(rng, 0.15) and not shifted:
        shot = replace(shot, aim_mm=(rng.choice([-1, 1]) * rng.uniform(30, 70), 0))
    return replace(scene, pricks=pricks, shot=shot, gauze_mm=[(u, v) for u, v in covered_mm.tolist()])


def trial(bench: Bench, seed: int) -> list[dict[str, Any]]:
    """Every fifth scene is clean."""
    rng, clean = np.random.default_rng([seed, 0, 0, 2]), seed % 5 == 0
    radius_mm = draw_radius_mm(rng)
    scene = replace(
        strip_scene(rng, radius_mm, _SIZE_PX, 1.0 if clean else 1.5),
        skin_group=skin_group(seed // 5),
        px_per_mm=4,
    )
    scene = scene if clean else _troubled(rng, scene)
    rendered = bench.render(rng, scene)
    try:
        reading = bench.read(rendered, PANEL, body_site=None if radius_mm else "back")
    except SkinreadError:
        return [{"seed": seed, "outcome": "photo refused"}]

    surface, rows = scene.shot.surface, []
    truths_px = {
        index: surface.to_px(outline)
        for index, outline in enumerate(rendered.outlines_mm)
        if outline is not None
    }
    visible = {p.prick for p in planted(rendered, reading) if p.truth.longest_mm >= 3}
    for index, (prick, site) in enumerate(zip(scene.pricks, reading.sites, strict=True)):
        outline_px = np.array(reading.wheals[site.wheal - 1].outline_px) if site.wheal else None
        overlaps = {
            other: dice(truth, outline_px) for other, truth in truths_px.items() if outline_px is not None
        }
        source = max(overlaps, key=overlaps.__getitem__) if any(overlaps.values()) else None
        off_photo = (
            not ((at_px := surface.to_px(np.array(prick.at_mm))) > 0).all() or (at_px > _SIZE_PX).any()
        )
        outcome, flagged = "right", is_flagged(site)
        if (
            prick.hidden
            or (off_photo and abs(prick.at_mm[0] - strip_sites_mm(scene.papers[0])[index][0]) < 4)
        ) and site.state == "flat":
            outcome = "hidden site called flat"
        elif site.state == "unreadable":
            outcome = "unreadable"
        elif source not in (None, index):
            outcome = "wrong allergen, flagged" if flagged else "wrong allergen, unflagged"
        elif site.state == "flat" and index in visible:
            outcome = "wheal missed, flagged" if flagged else "wheal missed, unflagged"
        elif source is None and site.longest_mm and site.longest_mm >= 3:
            outcome = "false wheal, flagged" if flagged else "false wheal, unflagged"
        rows.append(
            {"seed": seed, "site": index, "clean": clean, "outcome": outcome, "reasons": site.reasons}
        )
    return rows


def summarise(rows: Iterable[dict[str, Any]]) -> dict[str, Any]:
    rows = list(rows)
    clean = [row for row in rows if row.get("clean")]
    never = dict.fromkeys(("wrong allergen, unflagged", "hidden site called flat"), 0)
    return {
        "scenes": len({row["seed"] for row in rows}),
        "outcomes": never | Counter(row["outcome"] for row in rows),
        "clean_sites": len(clean),
        "clean_flagged_for_attribution": round(
            float(np.mean([bool(FLAGS & set(row["reasons"])) for row in clean])), 4
        ),
        "clean_reasons": Counter(reason for row in clean for reason in row["reasons"]),
    }
