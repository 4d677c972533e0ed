"""What the commands that read a clinic's folder share."""

import argparse
from dataclasses import asdict
from pathlib import Path

from edge.cli.output import print_json
from edge.errors import SkinreadError


def add_folder_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--check", action="store_true", help="list what is wrong with the folder, and stop")
    parser.add_argument("--skip-bad", action="store_true", help="leave out the photos that can't be used")


def run_check(path: Path, need_outlines: bool, as_json: bool) -> int:
    from train.clinic.folder import COUNTS_TEXT, check_folder

    folder = check_folder(path, need_outlines)
    if as_json:
        faults, warnings = ([*map(asdict, found)] for found in (folder.faults, folder.cautions))
        print_json({"schema": 1, **folder.counts, "faults": faults, "warnings": warnings})
    else:
        print(COUNTS_TEXT.format(**folder.counts), f"Photos with a fault: {len(folder.faults)}.")
        for line in (*folder.faults, *(f"Warning: {notice.message}" for notice in folder.cautions)):
            print(line)
    if folder.faults:
        raise SkinreadError("bad-folder", f"{len(folder.faults)} photo(s) can't be used. Mend those listed.")
    return 0
