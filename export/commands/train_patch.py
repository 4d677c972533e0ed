"""Fit the patch test forest to a graded table, and write a bundle that `skinread patch --model` takes."""

import argparse
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from edge.cli.output import add_json_option, new_folder, print_json
from edge.errors import Notice, SkinreadError
from edge.reports.text_table import format_table
from export.commands.table_options import add_table_options, table_request

EXTRA = "train"
_WEAK_AUC = 0.7
_FEW_PATIENTS = 20


def configure(parser: argparse.ArgumentParser) -> None:
    add_table_options(parser)
    parser.add_argument(
        "--leaf-rows",
        type=int,
        default=1,
        metavar="N",
        help="the fewest rows in a leaf: more gives a smaller, smoother forest (default: %(default)s)",
    )
    parser.add_argument("--out", required=True, type=Path, metavar="FOLDER", help="where the bundle goes")
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    from export.forest.bundle import export_forest, write_bundle
    from train.patch.dataset import load_dataset
    from train.patch.fit import fit_forests
    from train.patch.pipeline import Recipe

    if args.leaf_rows < 1:
        raise SkinreadError("usage", "A leaf holds at least one row. Give --leaf-rows 1 or more.")
    dataset = load_dataset(table_request(args))
    recipe = Recipe(least_leaf_rows=args.leaf_rows)
    forests = fit_forests(dataset, recipe)
    exported = {name: export_forest(name, fitted) for name, fitted in forests.items()}
    bundle = write_bundle(new_folder(args.out), dataset, recipe, forests, exported)

    *_, main = forests
    figures = bundle.accuracy[main]
    summary = {
        "schema": 1,
        "model": str(bundle.folder),
        "source": dataset.selection.source,
        "simulated": dataset.simulated,
        "forest": main,
        "hours": list(forests[main].spec.hours),
        "cv_auc": figures["cv_auc"],
        "test_auc": figures["test_auc"],
        "features": list(forests[main].spec.features),
        **bundle.training,
        "forests": bundle.accuracy,
        "warnings": [asdict(notice) for notice in (*dataset.notices, *_doubts(figures))],
    }
    if args.json:
        print_json(summary)
    else:
        print("\n\n".join(_paragraphs(summary)))
    return 0


def _doubts(figures: dict[str, Any]) -> Iterator[Notice]:
    if figures["test_auc"] is None:
        yield Notice("no-test-auc", "The held-out patients are all of one class, so there is no test AUC.")
    elif figures["test_patients"] < _FEW_PATIENTS:
        message = f"Only {figures['test_patients']} patients were held out, so the test figures are rough."
        yield Notice("small-test-set", message)
    if figures["cv_auc"] < _WEAK_AUC:
        yield Notice("weak-model", f"An AUC of {figures['cv_auc']:.2f} is too low to use. Chance gives 0.5.")


def _paragraphs(summary: dict[str, Any]) -> Iterator[str]:
    def rounded(value: float | None) -> str | None:
        return None if value is None else f"{value:.3f}"

    yield format_table(("Label", "Counted as", "Rows"), [list(count.values()) for count in summary["labels"]])
    yield f"Features ({len(summary['features'])}, from {summary['source']}): {', '.join(summary['features'])}"
    reasons: dict[str, list[str]] = {}
    for column, reason in summary["left_out"].items():
        reasons.setdefault(reason, []).append(column)
    yield "\n".join(f"Left out, {reason}: {', '.join(columns)}" for reason, columns in reasons.items())
    forests = summary["forests"].items()
    counts = ("train_patients", "train_rows", "test_patients", "test_rows")
    yield format_table(
        ("Forest", "cv_auc", "test_auc", "95% from", "to", *counts),
        [
            (name, *map(rounded, (f["cv_auc"], f["test_auc"], *f["test_auc_interval"])), *map(f.get, counts))
            for name, f in forests
        ],
    )
    rates = ("threshold", "sensitivity", "specificity")
    yield format_table(
        ("Forest", "On the test set", *rates),
        [
            (name, band, *(rounded(figures[band][rate]) for rate in rates))
            for name, figures in forests
            for band in ("standard", "screening")
        ],
    )
    yield format_table(
        ("File", "kB", "Largest difference", "Test AUC lost"),
        [
            (file, one["bytes"] // 1000, f"{one['largest_difference']:.1e}", rounded(one["test_auc_loss"]))
            for _, figures in forests
            for file, one in figures["files"].items()
        ],
    )
    if summary["simulated"]:
        yield "The table holds simulated rows, so these are not clinical figures."
    yield from (f"Warning: {warning['message']}" for warning in summary["warnings"])
    yield f"Wrote {summary['model']}"
