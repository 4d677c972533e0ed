"""A graded table of simulated patch tests, measured by the device's own feature code."""

import argparse
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
from tqdm import trange

from edge.arrays import Array
from edge.patch.columns import SIMULATED_COLUMN, SOURCE_COLUMN
from edge.patch.features import FEATURES, PHOTO_SOURCE, measure
from edge.reports.spreadsheet import write_csv
from train.simulate.canvas import Canvas
from train.simulate.fields import Rng
from train.simulate.light import Light
from train.simulate.patch import Back, Course, Kind
from train.simulate.patch_scene import COOL, WARM, tested_tile, tile_photo
from train.simulate.sensor import Sensor
from train.simulate.skin import Materials

HOURS = (48.0, 72.0)
HEADER = ("patient", "site", "hours", "grade", "course", "skin", SIMULATED_COLUMN, SOURCE_COLUMN, *FEATURES)
# Far more reactions than a clinic sees, since they are what there is to learn.
CHAMBERS: tuple[Kind, ...] = ("allergic",) * 3 + ("irritant",) + ("negative",) * 4
_SHAKE = 6.0


def tile_features(rng: Rng, canvas: Canvas, light: Light, sensor: Sensor) -> Array:
    rgb = tile_photo(rng, canvas, light, sensor)
    values = measure(rgb, np.ones(rgb.shape[:2], np.uint8))
    assert values is not None
    return values


def patient_rows(materials: Materials, seed: int, patient: int) -> Iterator[list[object]]:
    """Each day has its own light and exposure. The grader has habits, and also wavers from site to site."""
    rng = np.random.default_rng([seed, patient])
    tone, back = materials.tones.draw(rng), Back.draw(rng)
    leniency = rng.lognormal(0, 0.3)
    days = [(hours, Light.draw(rng), Sensor.draw(rng, tone.rgb, 0.6)) for hours in HOURS]
    for site, kind in enumerate(CHAMBERS, 1):
        course = Course.draw(rng, kind)
        tested = tested_tile(rng, materials, tone, back, course)
        for hours, light, sensor in days:
            values = tile_features(rng, tested.at(hours), light, sensor).tolist()
            yield [
                f"sim-{patient}",
                site,
                hours,
                course.grade(hours, leniency * rng.lognormal(0, 0.3)),
                kind,
                tone.group,
                "yes",
                PHOTO_SOURCE,
                *values,
            ]


def light_errors(materials: Materials, seed: int, count: int = 400) -> Array:
    """For some chambers, how far each feature moves from cool light to warm, by clipping and JPEG's steps."""
    errors = []
    for index in range(count):
        rng = np.random.default_rng([seed, index, 1])
        tone, course = materials.tones.draw(rng), Course.draw(rng, CHAMBERS[index % len(CHAMBERS)])
        canvas = tested_tile(rng, materials, tone, Back.draw(rng), course).at(HOURS[-1])
        light, sensor = Light.draw(rng), Sensor.draw(rng, tone.rgb, 0.3)
        warm, cool = (
            tile_features(np.random.default_rng(index), canvas, light, replace(sensor, white_balance=balance))
            for balance in (WARM, COOL)
        )
        errors.append(warm - cool)
    return np.array(errors)


def shaken(rows: Iterable[list[object]], errors: Array, seed: int) -> Iterator[list[object]]:
    """With noise like `errors`, but stronger, so that the light crosses no step that a forest learns."""
    rng, spread = np.random.default_rng(seed), (errors - errors.mean(axis=0)) / np.sqrt(len(errors))
    for row in rows:
        noise = _SHAKE * rng.standard_normal(len(spread)) @ spread
        yield [*row[: -len(FEATURES)], *(np.array(row[-len(FEATURES) :], float) + noise).tolist()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, metavar="TABLE")
    parser.add_argument("--patients", type=int, default=700)
    parser.add_argument("--skin", type=Path, metavar="FOLDER", help="close-ups of real skin")
    parser.add_argument("--spectra", type=Path, metavar="TABLE", help="measured skin reflectance")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    materials = Materials.load(args.skin, args.spectra)
    patients = trange(args.patients, disable=None)
    rows = (row for one in patients for row in patient_rows(materials, args.seed, one))
    write_csv(args.out, HEADER, shaken(rows, light_errors(materials, args.seed), args.seed))


if __name__ == "__main__":
    main()
