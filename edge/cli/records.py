"""List, search, show, export and erase the clinic's encrypted records, and back them up."""

import argparse
import getpass
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING

from edge.cli.output import add_json_option, new_folder, print_json
from edge.errors import SkinreadError

if TYPE_CHECKING:
    from edge.records.store import Store

_ID = ("id", "ID", "a patient's or a test's id, or its first characters, as `list` and `show` print it")
_ACTIONS = {
    "init": ("set up an empty store, and show its recovery code", None),
    "list": ("list the patients", None),
    "search": (
        "find patients",
        ("words", "WORD", "part of a name or number, or a date of birth as YYYY-MM-DD"),
    ),
    "show": ("show a patient's tests, or one test", _ID),
    "export": ("write a patient's or a test's reports and photos, unencrypted", _ID),
    "erase": ("erase a patient for good, with every test and photo", _ID),
    "training": ("write the signed results as training sets, without names", None),
    "backup": (
        "write everything to one encrypted file",
        ("file", "FILE|FOLDER", "a new file with an extension, or a folder for it"),
    ),
    "restore": ("make a store from a backup", ("file", "FILE", "the backup")),
    "check": ("decrypt and check every record and photo", None),
    "passphrase": ("set a new passphrase, given the old one or the recovery code", None),
}


def configure(parser: argparse.ArgumentParser) -> None:
    subparsers = parser.add_subparsers(required=True, dest="action", metavar="ACTION")
    for name, (meaning, positional) in _ACTIONS.items():
        action = subparsers.add_parser(name, help=meaning, description=meaning)
        add = action.add_argument
        if positional:
            add(
                positional[0],
                metavar=positional[1],
                help=positional[2],
                nargs="+" if name == "search" else None,
            )
        if name in ("export", "training"):
            add("--out", type=Path, required=True, metavar="FOLDER")
        if name == "erase":
            add("--yes", action="store_true", help="without this, it only says what it would erase")
        if name == "restore":
            add("--replace", action="store_true", help="move the folder's present store aside, and keep it")
        add(
            "--store",
            type=Path,
            metavar="FOLDER",
            help="default: $SKINREAD_STORE, or else ~/.skinread/records",
        )
        add_json_option(action)


def _secret(prompt: str) -> str:
    """From the terminal or a line of standard input. In an argument, other users could read it."""
    try:
        if sys.stdin.isatty():
            return getpass.getpass(f"{prompt}: ")
        # A store set up from Notepad's byte-order mark, or from UTF-16, would refuse the typed words.
        line = input().removeprefix("\ufeff")
        line.encode()
    except (EOFError, UnicodeError):
        raise SkinreadError(
            "no-passphrase", "No passphrase was given. Type it, or pipe it in as one line of UTF-8."
        ) from None
    return line


def _new_passphrase() -> str:
    passphrase = _secret("New passphrase")
    if sys.stdin.isatty() and _secret("The same again") != passphrase:
        raise SkinreadError("no-passphrase", "The two differ, so nothing was changed. Try again.")
    return passphrase


def _backup_place(where: Path) -> Path:
    """Taken as a file's name, an absent drive's folder would put the backup on this device's own disk."""
    if not (where.exists() or where.suffix):
        raise SkinreadError(
            "not-backed-up", f"There is no folder {where}. Plug the drive in, or name a .skinread file."
        )
    return where


def run(args: argparse.Namespace) -> int:
    from edge.records.backup import restore
    from edge.records.store import Store, check_store, create_store, usual_folder

    folder, asked = args.store or usual_folder(), "Passphrase or recovery code"
    if args.action == "init":
        code = create_store(folder, _new_passphrase())
        text = (
            f"Set up {folder}\nRecovery code: {code}\nWrite it down and keep it away from this device. "
            "It is shown only now. Without it or the passphrase, nobody can open the records."
        )
        result: dict[str, object] = {"store": str(folder), "recovery_code": code}
    elif args.action == "restore":
        restore(Path(args.file), folder, _secret(asked), args.replace)
        text, result = f"Restored {folder}", {"store": str(folder)}
    else:
        check_store(folder)
        with Store(folder, _secret(asked)) as store:
            text, result = _act(store, args)
    if args.json:
        print_json({"schema": 1} | result)
    else:
        print(text)
    return 0


def _act(store: "Store", args: argparse.Namespace) -> tuple[str, dict[str, object]]:
    from edge.records.backup import back_up
    from edge.reports import records_text

    match args.action:
        case "list" | "search":
            return records_text.patients(
                store.search(" ".join(getattr(args, "words", ()))), store.test_counts()
            )
        case "backup":
            file = back_up(store, _backup_place(Path(args.file)))
            return f"Wrote {file}", {"backup": str(file)}
        case "check":
            tests = store.check()
            return f"All {tests} test(s) are whole.", {"tests": tests}
        case "passphrase":
            store.change_passphrase(_new_passphrase())
            return "Changed. Earlier backups keep the passphrase of their day.", {"changed": True}
        case "training":
            from edge.records.training import export_training

            counts = export_training(store, out := new_folder(args.out))
            text = f"Wrote {out}: {counts.wheal_photos} wheal photo(s), {counts.patch_rows} patch row(s)"
            return text, {"folder": str(out)} | asdict(counts)
    return _act_on_one(store, args)


def _act_on_one(store: "Store", args: argparse.Namespace) -> tuple[str, dict[str, object]]:
    from edge.reports import records_text

    found = store.ids(args.id.strip().lower()) if len(args.id.strip()) >= 6 else {}
    if len(found) != 1:
        cause = "That begins several ids: --json gives them whole" if found else "There is no such id"
        raise SkinreadError("not-found", f"{cause}. Give 6 or more characters of one from `records search`.")
    ((id, what),) = found.items()
    test = store.test(id) if what == "test" else None
    patient = store.patient(test.patient if test else id)
    if args.action == "show":
        return records_text.history(patient, [test] if test else store.history(id))
    if args.action == "export":
        from edge.records.export import export_patient, export_test

        out = new_folder(args.out)
        export_test(store, test, out) if test else export_patient(store, id, out)
        return f"Wrote {out}. It is not encrypted.", {"folder": str(out)}
    if test:
        raise SkinreadError(
            "usage", "That is a test's id, and only a whole patient is erased. Give the patient's."
        )
    tests = store.test_counts().get(id, 0)
    if not args.yes:
        raise SkinreadError(
            "unconfirmed",
            f"This erases patient {id[:8]} and {tests} test(s) for good. Check with `show`, then add --yes.",
        )
    store.erase_patient(id)
    return f"Erased patient {id[:8]} and {tests} test(s). Earlier backups and exports still hold them.", {
        "erased": id,
        "tests": tests,
    }
