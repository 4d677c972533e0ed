"""A made-up Antera 3D table and its model, for the tests of `edge`, `train` and `export` alike."""

import csv

import numpy as np
import pytest

from edge.patch.series import Keys

KEYS = Keys("grade", "patient", "allergen", "hours")
ALLERGENS = ("nickel", "cobalt", "HEMA", "fragrance", "thiuram", "<b>own cream</b>")


def write_rows(path, rows, delimiter=","):
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.DictWriter(file, list(rows[0]), delimiter=delimiter)
        writer.writeheader()
        writer.writerows(rows)
    return path


def antera_rows(patients=50):
    """Allergy and irritation are equally red at 72 h, but one grew and one faded. HEMA goes with work."""
    rng, rows = np.random.default_rng(0), []
    for patient in range(patients):
        at_work = patient % 2
        person = {
            "patient": f"ZZ{patient:03}",
            "age": int(rng.integers(18, 80)),
            "sex": "FM"[rng.integers(2)],
            "where": "hands; work" if at_work else rng.choice(["hands", "face"]),
        }
        for allergen in ALLERGENS:
            allergic = rng.random() < (0.05 + 0.85 * at_work if allergen == "HEMA" else 0.25)
            irritant = not allergic and rng.random() < 0.4
            level = int(rng.integers(1, 4)) * (allergic or irritant)
            for hours in (48, 72):
                redness = level + (hours == 48) * (irritant * 1.0 - allergic) + rng.normal(0, 0.2)
                measured = {
                    "R_Aver": round(redness, 3),
                    "C_L*": "" if rng.random() < 0.1 else round(rng.normal(60, 5), 2),
                    "V_Volume": int(rng.integers(3)),
                    "V_Max height": round(rng.random(), 2),
                }
                grade = "+" * level if allergic else "IR" if irritant else "-"
                rows.append(person | {"allergen": allergen, "hours": hours, "grade": grade} | measured)
    return rows


@pytest.fixture
def table_of(tmp_path):
    return lambda rows, **options: write_rows(tmp_path / "table.csv", rows, **options)


@pytest.fixture
def rows():
    return antera_rows()


@pytest.fixture(scope="session")
def antera(tmp_path_factory):
    return write_rows(tmp_path_factory.mktemp("antera") / "antera.csv", antera_rows())


@pytest.fixture(scope="session")
def trained(antera, tmp_path_factory):
    from export.forest.bundle import export_forest, write_bundle
    from train.patch.dataset import Request, load_dataset
    from train.patch.fit import fit_forests
    from train.patch.pipeline import Recipe

    dataset, recipe = load_dataset(Request(antera, KEYS)), Recipe(trees=30)
    forests = fit_forests(dataset, recipe)
    exported = {name: export_forest(name, fitted) for name, fitted in forests.items()}
    return write_bundle(tmp_path_factory.mktemp("model"), dataset, recipe, forests, exported), forests


@pytest.fixture
def command(skinread):
    """Runs skinread with --json, and gives its JSON, or its refusal as text."""

    def run(*words):
        ran = skinread(*words, "--json")
        if ran.refused(""):
            return ran.err
        assert ran.status == 0
        (result,) = ran.objects
        return result

    return run
