"""A patch model on fresh simulated patients: by skin tone, under two lights, and in whole photos."""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import get_args

import numpy as np

from edge.arrays import Array, distances
from edge.imaging.photo import PhotoBytes
from edge.panels import Panel, load_patch_panel
from edge.patch.features import FEATURES
from edge.patch.grades import SEVERITY
from edge.patch.model import DEFAULT_MODEL, PatchModel
from edge.patch.reader import PatchReader
from edge.patch.reading import Visit
from edge.patch.scoring import named, score_visits
from edge.reports.text_table import format_table
from train.patch.simulated import CHAMBERS, HEADER, HOURS, patient_rows, tile_features
from train.simulate.light import Light
from train.simulate.patch import Back, Course, Kind
from train.simulate.patch_scene import (
    COOL,
    WARM,
    chamber_centres_mm,
    corners_px,
    photograph_back,
    tested_back,
    tested_tile,
    visit_shot,
)
from train.simulate.sensor import Sensor
from train.simulate.skin import Materials
from train.simulate.tones import SKIN_GROUPS
from train.statistics import auc, bootstrap, ratio

_SEED = 1  # training uses 0
_STRIP = Panel("ten", load_patch_panel("european-baseline").sites[:10])


def _visit(hours: float, values: Sequence[object] | Array) -> Visit:
    return Visit(hours, "measured", features=named(FEATURES, np.array(values, float)))


def _last(model: PatchModel, sites: Sequence[Sequence[Visit]]) -> list[Visit]:
    return [site[-1] for site in score_visits(model, sites, False)]


def _groups(skin: Array) -> dict[str, Array]:
    return {name: skin == name for name in SKIN_GROUPS if name in skin} | {"all": skin != ""}


def by_skin(model: PatchModel, materials: Materials, patients: int) -> str:
    """Against the simulated grader's 72 h grade. Doubtful reactions are left out, as in training."""
    rows = [row for patient in range(patients) for row in patient_rows(materials, _SEED, patient)]
    early, late = (
        [_visit(hours, row[-len(FEATURES) :]) for row in rows[day::2]] for day, hours in enumerate(HOURS)
    )
    who, grade, skin = (
        np.array([row[HEADER.index(name)] for row in rows[1::2]]) for name in ("patient", "grade", "skin")
    )
    alone = _last(model, [[visit] for visit in late])
    changed = _last(model, list(zip(early, late, strict=True)))
    positive, bands = np.isin(grade, list(SEVERITY)[1:]), np.array([visit.band for visit in changed])

    def interval(chosen: Array, scored: Sequence[Visit]) -> str:
        truth, scores = positive[chosen], np.array([visit.score for visit in scored])[chosen]
        return bootstrap(lambda some: auc(truth[some], scores[some]), who[chosen])[0].text(2)

    def rates(chosen: Array, called: Array) -> str:
        found, cleared = (called & positive)[chosen].sum(), (~called & ~positive)[chosen].sum()
        return f"{ratio(found, positive[chosen].sum()):.2f} / {ratio(cleared, (~positive[chosen]).sum()):.2f}"

    table = []
    for name, group in _groups(skin).items():
        chosen = group & (grade != "?+")
        calls = (rates(chosen, bands == "above-standard"), rates(chosen, bands != "below-screening"))
        table.append([name, int(chosen.sum()), interval(chosen, alone), interval(chosen, changed), *calls])
    header = ("Skin", "Chambers", "AUC 72 h", "AUC with change", "Standard sens/spec", "Screening sens/spec")
    return format_table(header, table)


def _in_each_light(materials: Materials, kind: Kind, index: int) -> Iterator[list[Visit]]:
    """One chamber at 48 and 72 h, in warm light and then in cool. Nothing else differs."""
    rng = np.random.default_rng([_SEED, get_args(Kind).index(kind), index])
    tone = materials.tones.draw(rng)
    tested = tested_tile(rng, materials, tone, Back.draw(rng), Course.draw(rng, kind))
    light, sensor = Light.draw(rng), Sensor.draw(rng, tone.rgb, 0.3)
    for balance in (WARM, COOL):
        own = replace(sensor, white_balance=balance)
        yield [
            _visit(h, tile_features(np.random.default_rng(index), tested.at(h), light, own)) for h in HOURS
        ]


def by_light(model: PatchModel, materials: Materials, chambers: int) -> str:
    table = []
    for kind in get_args(Kind):
        moves: dict[str, list[float]] = {"single": [], "change": []}
        trends = []
        for index in range(chambers):
            warm, cool = _in_each_light(materials, kind, index)
            either_light_each_day = [[early[0], late[1]] for early, late in product((warm, cool), repeat=2)]
            for forest, sites in (("single", [[warm[1]], [cool[1]]]), ("change", either_light_each_day)):
                moves[forest].append(float(np.ptp([visit.score or 0 for visit in _last(model, sites)])))
            trends += [visit.trend for visit in _last(model, [[warm[1], cool[1]], [cool[1], warm[1]]])]
        for forest, sizes in moves.items():
            spread = [f"{size:.3f}" for size in np.percentile(sizes, [50, 95, 100])]
            shares = np.mean(np.array(sizes) < 0.1), trends.count("steady") / len(trends)
            table.append([kind, forest, *spread, *(f"{share:.1%}" for share in shares)])
    header = ("Course", "Forest", "Median move", "95%", "Largest", "Under 0.1", "Unchanged is steady")
    return format_table(header, table)


def _read_back(reader: PatchReader, materials: Materials, index: int, skin: str) -> Array:
    """For each chamber: whether it is allergic, its score, how many mm off it was placed, and its review."""
    rng = np.random.default_rng([_SEED, len(get_args(Kind)), index])
    tone = materials.tones.draw(rng, skin)
    courses = [Course.draw(rng, CHAMBERS[rng.integers(len(CHAMBERS))]) for _ in _STRIP.sites]
    tested = tested_back(rng, materials, tone, _STRIP, courses, (260, 280), Back.draw(rng))
    shots = [visit_shot(rng, (1200, 1600), 170) for _ in HOURS]
    photos = [
        PhotoBytes(f"{h:g}", photograph_back(rng, tested, h, shot, Sensor.draw(rng, tone.rgb, 0.3)).jpeg())
        for h, shot in zip(HOURS, shots, strict=True)
    ]
    sites = reader.read(photos, HOURS, _STRIP, corners=corners_px(_STRIP, shots[0])).sites
    found_mm = shots[1].surface.to_mm(np.array([site.result.at_px or (np.nan, np.nan) for site in sites]))
    return np.column_stack(
        [
            [course.kind == "allergic" for course in courses],
            np.array([site.result.score for site in sites], float),
            distances(found_mm, chamber_centres_mm(_STRIP)),
            [site.review for site in sites],
        ]
    )


def by_photo(reader: PatchReader, materials: Materials, backs: int) -> str:
    """Two hand-held photos of one strip, with corners given for the first alone."""
    skins = np.resize(list(SKIN_GROUPS), backs)
    chambers = np.array([_read_back(reader, materials, index, skin) for index, skin in enumerate(skins)])
    table = []
    for name, group in _groups(skins).items():
        allergic, scores, off_mm, review = np.concatenate(chambers[group]).T
        read = ~np.isnan(scores)
        figures = auc(allergic[read] > 0, scores[read]), off_mm[read].max(initial=0)
        shares = (f"{share.mean():.1%}" for share in (~np.isnan(off_mm), read, review))
        table.append([name, len(read), *shares, *(f"{figure:.2f}" for figure in figures)])
    header = ("Skin", "Chambers", "Found again", "Scored", "For review", "AUC", "Worst place, mm")
    return format_table(header, table)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--model", default=DEFAULT_MODEL, metavar="FOLDER")
    add("--skin", type=Path, metavar="FOLDER", help="only the photos held out of training are used")
    add("--spectra", type=Path, metavar="TABLE")
    add("--patients", type=int, default=300, help="for the table by skin tone")
    add("--chambers", type=int, default=200, help="of each kind, for the light")
    add("--backs", type=int, default=60, help="for the whole photos")
    args = parser.parse_args()
    reader, materials = PatchReader(args.model), Materials.load(args.skin, args.spectra, held_out=True)
    print("Simulated, not clinical.")
    if args.patients:
        print(f"\n{by_skin(reader.model, materials, args.patients)}")
    if args.chambers:
        print(f"\n{by_light(reader.model, materials, args.chambers)}")
    if args.backs:
        print(f"\n{by_photo(reader, materials, args.backs)}")


if __name__ == "__main__":
    main()
