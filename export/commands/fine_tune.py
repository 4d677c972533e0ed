"""`skinread train wheal FOLDER`: check, train, export, and compare with the old model."""

import argparse
import json
import sys
from pathlib import Path

from edge.cli.output import new_file, print_json
from edge.inference.bundle import Bundle
from edge.prick.reader import PrickReader
from edge.reports.text_table import format_table
from export.commands.export import FILES, print_bundle
from train.clinic.folder import load_folder
from train.clinic.plan import find_start, make_plan
from train.clinic.split import patients
from train.evaluate.as_json import as_json
from train.evaluate.compare import LEAST_PATIENTS, Comparison, compare
from train.evaluate.rows import read_rows
from train.wheal.recipe import Recipe
from train.wheal.run import train_wheal

_VERDICTS = {
    "better": "The new model is better on at least one figure, clearly worse on none, and no less sensitive.",
    "worse": "The new model is worse. Keep the old one.",
    "mixed": (
        "The new model is better on some figures and worse on others. Keep the old one unless those don't "
        "matter."
    ),
    "unclear": "These patients show no clear difference. Keep the old model, or add photos.",
    "too-few-patients": (
        f"Fewer than {LEAST_PATIENTS} held-out patients can't show which is better. Add patients."
    ),
}


def fine_tune(args: argparse.Namespace, recipe: Recipe) -> int:
    folder = load_folder(args.folder, need_outlines=True, skip_bad=args.skip_bad)
    start = find_start(recipe.architecture, args.earlier_run, args.from_scratch)
    plan = make_plan(folder.cases, recipe, start, args.held_out, args.as_paper)
    for notice in folder.notices:
        print(f"Warning: {notice.message}", file=sys.stderr)
    held_out, file = plan.split.held_out, min(args.files, key=FILES.index)
    old = _reader(start.old, file)
    old_rows = read_rows(old, held_out)

    from export.wheal.bundle import export_bundle

    trained = train_wheal(plan.recipe, args.out, plan.own)
    bundle = export_bundle(trained, args.out, args.files, args.check_images)
    new = _reader(bundle, file)
    comparison = compare(old_rows, read_rows(new, held_out), patients(held_out))
    result = as_json(
        {
            "old_model": old.model,
            "new_model": new.model,
            "held_out": {
                "patients": patients(held_out),
                "photos": [case.entry.name for case in held_out],
                "wheals": sum(len(case.wheals_px) for case in held_out),
                "simulated": any(case.entry.simulated for case in held_out),
            },
            "figures": comparison.figures,
            "verdict": comparison.verdict,
            "warnings": folder.notices,
        }
    )
    path = new_file(args.out / "comparison.json", (json.dumps(result, indent=2) + "\n").encode())
    if args.json:
        print_json(as_json(bundle) | {"folder": str(bundle.folder), "comparison": result})
    else:
        print_bundle(bundle, as_json=False)
        held = result["held_out"]
        simulated = (
            " Simulated photos are among them, so these are not clinical figures."
            if held["simulated"]
            else ""
        )
        print(f"\nHeld out: {held['wheals']} wheals of {len(held['patients'])} patient(s).{simulated}")
        _print_comparison(comparison, path)
    return 0


def _reader(bundle: Bundle, file: str) -> PrickReader:
    """Of the same precision and format for both models, where the bundle has it."""
    precision, suffix = (file if file in bundle.files else min(bundle.files, key=FILES.index)).split(".")
    return PrickReader(bundle.folder.resolve(), "onnx" if suffix == "onnx" else "litert", precision=precision)


def _print_comparison(comparison: Comparison, path: Path) -> None:
    rows = [
        (
            name,
            *(None if value is None else f"{value:.3f}" for value in as_json([f.old, f.new])),
            f.change.text(),
        )
        for name, f in comparison.figures.items()
    ]
    print(format_table(("Figure", "Old", "New", "Change (95% interval)"), rows))
    print(f"{_VERDICTS[comparison.verdict]}\nWrote {path}")
