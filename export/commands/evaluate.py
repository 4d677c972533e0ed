"""Run the prick paper's whole analysis on a folder of labelled photos, and write it as HTML and JSON."""

import argparse
import json
from pathlib import Path

from edge.cli.options import add_runtime_options
from edge.cli.output import add_json_option, new_folder, print_json
from export.commands.folder_options import add_folder_options, run_check

EXTRA = "train"
_PEN = " Pen rings were measured, so the figures of the model (ML) are the rings' and not the network's."


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("folder", type=Path, metavar="FOLDER", help="photos with an index.csv, and labels or ruler sizes")
    add(
        "--model",
        default="compact",
        metavar="NAME|FOLDER",
        help="compact (the default), fcn-vgg16, or a bundle",
    )
    add("--pen", action="store_true", help="evaluate the measuring of pen rings, and not the network")
    add_runtime_options(parser)
    add_folder_options(parser)
    add(
        "--out",
        type=Path,
        default=Path("skinread-evaluation"),
        metavar="FOLDER",
        help="for evaluation.html and evaluation.json (default: %(default)s)",
    )
    add_json_option(parser)


def run(args: argparse.Namespace) -> int:
    if args.check:
        return run_check(args.folder, need_outlines=False, as_json=args.json)

    from edge.inference.bundle import open_bundle
    from edge.prick.reader import PrickReader
    from edge.prick.segment import KIND
    from edge.reports.text_table import format_table
    from train.clinic.folder import COUNTS_TEXT, load_folder
    from train.clinic.plan import own_data_of
    from train.evaluate.analysis import analyse, cautions
    from train.evaluate.as_json import as_json
    from train.evaluate.report import make_report
    from train.evaluate.rows import read_rows
    from train.evaluate.summary import summary

    reader = PrickReader(args.model, args.runtime, args.threads)
    folder = load_folder(args.folder, need_outlines=False, skip_bad=args.skip_bad)
    rows = read_rows(reader, folder.cases, args.pen)
    trained_on = own_data_of(open_bundle(args.model, KIND))["photo_ids"]
    notices = [*cautions(folder.cases, rows, trained_on), *folder.notices]
    analysis = analyse(rows)
    about = COUNTS_TEXT.format(**folder.counts) + (_PEN if args.pen else "")
    html = make_report(analysis, rows, reader.model, about, notices)
    result = {
        "schema": 1,
        "model": as_json(reader.model),
        "method": "pen" if args.pen else "network",
        "simulated": any(case.entry.simulated for case in folder.cases),
        **folder.counts,
        **as_json(analysis),
        "rows": as_json(rows),
        "warnings": as_json(notices),
    }

    out = new_folder(args.out)
    (out / "evaluation.html").write_text(html, encoding="utf-8")
    (out / "evaluation.json").write_text(
        json.dumps(result, indent=1, allow_nan=False) + "\n", encoding="utf-8"
    )
    if args.json:
        print_json(result | {"report": str(out / "evaluation.html")})
        return 0
    print(about, format_table(*summary(analysis)), sep="\n")
    for notice in notices:
        print(f"Warning: {notice.message}")
    print(f"Wrote {out / 'evaluation.html'} and {out / 'evaluation.json'}")
    return 0
