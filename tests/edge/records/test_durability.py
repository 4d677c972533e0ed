import json
import os
import shutil
import subprocess
import sys
import tracemalloc
from itertools import islice

import pytest

from edge.records.backup import back_up, restore
from edge.records.store import Store
from tests.edge.records import writers

pytestmark = pytest.mark.skipif(os.name != "posix", reason="it forks")


def run(name, folder, *before):
    # One thread, since the writers are forked.
    done = subprocess.run(
        [*before, sys.executable, writers.__file__, name, folder],
        capture_output=True,
        text=True,
        env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
    )
    assert done.returncode == 0, done.stderr
    print(done.stdout)
    return json.loads(done.stdout)


def test_two_hundred_kills_lose_nothing_acknowledged(tmp_path):
    counts = run("killed", tmp_path)
    assert counts["kept"] >= counts["acknowledged"] >= 200
    assert counts["torn"] > 0


def test_two_writers_and_a_backup_share_the_store(tmp_path):
    assert run("together", tmp_path) == {"acknowledged": 60, "kept": 60}


def test_writes_that_fail_lose_nothing_acknowledged(tmp_path):
    assert run("limited", tmp_path)["acknowledged"] >= 5


def test_a_full_disk_loses_nothing_acknowledged(tmp_path):
    small_disk = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=2m none "$0" && exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*small_disk, "true"], capture_output=True).returncode:
        pytest.skip("this user can't mount a private disk")
    assert run("full", tmp_path, *small_disk)["acknowledged"] >= 5


def test_backup_and_restore_hold_one_row_at_a_time(tmp_path):
    blank = writers.set_up(tmp_path)
    with Store(tmp_path, writers.PASSPHRASE) as store:
        with store.database.transaction(write=True):
            assert len(list(islice(writers.saves(store, blank), 300))) == 300
        tracemalloc.start()
        backup = back_up(store, tmp_path)
        restore(backup, tmp_path / "restored", writers.PASSPHRASE)
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 600_000 < backup.stat().st_size / 10
