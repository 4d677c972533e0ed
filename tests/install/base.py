"""What every base install must do, wherever it came from. A module that imports these supplies `base`."""

import shutil

import openpyxl
import pillow_heif
import pytest
from PIL import Image

from edge.practice import PANEL, PHOTO
from tests.install.installs import CHECKOUT

REPORTS = {"reading.json", "overlay.jpg", "report.pdf", "results.csv", "fhir.json"}


def column(reading, name):
    return [site[name] for site in reading["sites"]]


def written(folder):
    return {path.name for path in folder.iterdir() if path.stat().st_size}


class BaseCommands:
    def test_demo(self, base):
        (reading,) = base.json("demo")
        assert {"positive", "negative"} <= set(column(reading, "result"))
        assert written(base.folder / "skinread-demo") == REPORTS

    def test_prick_reads_jpeg_and_heic_as_the_checkout_does(self, base, skinread):
        pillow_heif.from_pillow(Image.open(PHOTO)).save(
            base.folder / "arm.heic", quality=90, enc_params={"preset": "ultrafast"}
        )
        photos = shutil.copy(PHOTO, base.folder), base.folder / "arm.heic"
        words = ("prick", *photos, "--panel", PANEL)
        for own, expected in zip(base.json(*words), skinread(*words, "--json").objects, strict=True):
            assert column(own, "longest_mm") == pytest.approx(column(expected, "longest_mm"), abs=0.101)

    def test_patch_scores_as_the_checkout_does(self, base, skinread, patch_words):
        (own,), (expected,) = (
            base.json(*patch_words, "--out", "patch"),
            skinread(*patch_words, "--json").objects,
        )
        assert column(own, "score") == pytest.approx(column(expected, "score"), abs=0.02)
        assert {"report.pdf", "features.csv"} <= written(base.folder / "patch")

    def test_score_reads_a_workbook_and_a_code_page(self, base):
        rows = [("allergen", "longest_mm", "perpendicular_mm"), ("histamine", 6, 5), ("Gräser", 2, 2)]
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(base.folder / "t.xlsx")
        (base.folder / "t.csv").write_text("".join("{};{};{}\n".format(*row) for row in rows), "cp1252")
        for name in ("t.xlsx", "t.csv"):
            (scored,) = base.json("score", name)
            assert (scored["sites"][1]["allergen"], scored["sites"][1]["result"]) == ("Gräser", "negative")
        assert "no column" in base.refusal("score", CHECKOUT / "tests/edge/data/table.xls")

    def test_tag(self, base):
        (sheet,) = base.json("tag")
        assert (base.folder / sheet["file"]).read_bytes().startswith(b"%PDF")

    def test_bench(self, base):
        (figures,) = base.json("bench", "--quick", "--rounds", 1)
        assert [path["p50_ms"] > 0 for path in figures["paths"]] == [True] * 3

    def test_help_lists_the_commands_of_every_extra(self, base):
        assert {"prick", "records", "bench", "app", "train", "study"} <= set(
            base.run("--help").stdout.split()
        )

    @pytest.mark.parametrize(
        ("extra", "words"),
        [
            ("app", "app"),
            ("onnx", "prick a.jpg --runtime onnx"),
            ("train", "train wheal --out run"),
            ("train", "train patch t.csv --label a --patient b --out model"),
            ("train", "study t.csv --label a --patient b"),
            ("train", "evaluate photos"),
            ("train", "export run --out model"),
        ],
    )
    def test_a_missing_extra_is_named(self, base, extra, words):
        assert f'pip install ".[{extra}]"' in base.refusal(*words.split())
