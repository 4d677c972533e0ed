"""Processes that write to a store in bad conditions. Each checks its own result, and prints its counts."""

import json
import os
import random
import resource
import signal
import sys
import time
from dataclasses import replace
from pathlib import Path

from edge import SkinreadError, load_panel
from edge.inference.bundle import sha256
from edge.records import clock, prick
from edge.records.backup import back_up
from edge.records.patient import new_id
from edge.records.photos import NewPhoto
from edge.records.record import Capture, edit
from edge.records.settings import Settings
from edge.records.store import Store, create_store

PASSPHRASE = "four plain example words"
PANEL = load_panel("common-foods")


def set_up(folder):
    create_store(folder, PASSPHRASE, cost=4)
    with Store(folder, PASSPHRASE) as store:
        return prick.start(store.add_patient("Example Patient", number="1"), PANEL, Settings())


def saves(store, blank):
    """New tests, each saved twice. The note counts the saves, and `materials` is the photo's hash."""
    while True:
        content = os.urandom(40_000)
        photo = NewPhoto(Capture(new_id(), clock.now(), "device", sha256(content)), content)
        test = prick.add_photo(replace(blank, id=new_id(), note="1", materials=sha256(content)), photo)
        yield (test := store.save(test, photo))
        yield store.save(edit(test, note="2"))


def check(folder, acknowledged):
    with Store(folder, PASSPHRASE) as store:
        for id, revision in acknowledged.items():
            test = store.test(id)
            assert test.revision >= revision and test.note == str(test.revision)
            assert sha256(store.photos(test)[0].content) == test.materials


def check_all(folder, acknowledged):
    with Store(folder, PASSPHRASE) as store:
        store.check()
        every = {test.id: 1 for test in store.active()}
    check(folder, every | acknowledged)
    return len(every)


def spawn(folder, blank, most=None):
    """A writer's process id, and the pipe on which it acknowledges each save."""
    out, into = os.pipe()
    if pid := os.fork():
        os.close(into)
        return pid, os.fdopen(out)
    try:
        with Store(folder, PASSPHRASE) as store:
            os.write(into, b"open\n")
            for number, test in enumerate(saves(store, blank), 1):
                os.write(into, f"{test.id} {test.revision}\n".encode())
                if number == most:
                    os._exit(0)
    finally:
        os._exit(1)


def heard(lines):
    return {id: int(revision) for id, revision in map(str.split, lines)}


def killed(folder):
    blank, acknowledged, torn = set_up(folder), {}, 0
    for _ in range(200):
        pid, pipe = spawn(folder, blank)
        assert pipe.readline() == "open\n"
        began, first = time.perf_counter(), pipe.readline()
        time.sleep(random.uniform(0, 3 * (time.perf_counter() - began)))  # a few saves, at any speed
        os.kill(pid, signal.SIGKILL)
        assert os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]) == -signal.SIGKILL
        with pipe:
            new = heard([first, *pipe])
        torn += (folder / "records.db-journal").exists()
        check(folder, new)
        acknowledged |= new
    return {"acknowledged": len(acknowledged), "torn": torn, "kept": check_all(folder, acknowledged)}


def together(folder):
    blank, acknowledged = set_up(folder), {}
    writers = [spawn(folder, blank, 60) for _ in range(2)]
    for _, pipe in writers:
        pipe.readline()
    with Store(folder, PASSPHRASE) as store:
        back_up(store, folder)
    for pid, pipe in writers:
        with pipe:
            acknowledged |= heard(pipe)
        assert os.waitpid(pid, 0)[1] == 0
    return {"acknowledged": len(acknowledged), "kept": check_all(folder, acknowledged)}


def fill(folder, blank, acknowledged):
    with Store(folder, PASSPHRASE) as store:
        try:
            for test in saves(store, blank):
                acknowledged[test.id] = test.revision
        except SkinreadError as error:
            assert error.code == "not-saved", error
    assert check_all(folder, acknowledged) == len(acknowledged)


def limited(folder):
    """The file may grow by a little more each time, so that writes fail at different points."""
    blank, acknowledged, (_, hard) = set_up(folder), {}, resource.getrlimit(resource.RLIMIT_FSIZE)
    for step in range(20):
        resource.setrlimit(
            resource.RLIMIT_FSIZE, ((folder / "records.db").stat().st_size + 7000 * step, hard)
        )
        fill(folder, blank, acknowledged)
    return {"acknowledged": len(acknowledged)}


def full(folder):
    """`folder` is a small disk of its own. It is filled to the last byte, and freed a little at a time."""
    blank, acknowledged, ballast = set_up(folder), {}, folder / "ballast"
    for step in range(20):
        with ballast.open("ab", buffering=0) as file:
            try:
                while file.write(bytes(4096)):
                    pass
            except OSError:
                check_all(folder, acknowledged)
        with Store(folder, PASSPHRASE) as store:
            try:
                back_up(store, folder)
            except SkinreadError as error:
                assert error.code == "not-backed-up"
        assert {path.name for path in folder.iterdir()} == {"ballast", "records.db"}
        os.truncate(ballast, ballast.stat().st_size - 9000 * step)
        fill(folder, blank, acknowledged)
    return {"acknowledged": len(acknowledged)}


if __name__ == "__main__":
    print(json.dumps(globals()[sys.argv[1]](Path(sys.argv[2]))))
