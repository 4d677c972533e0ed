"""Fresh installs outside the checkout, made by pip as a user would, and run with the network off."""

import json
import os
import shutil
import subprocess
import sys
import venv
import warnings
from dataclasses import dataclass
from functools import cache
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]
# A user has none of these, and PYTHONPATH could lead an install back to the checkout.
_ENVIRONMENT = {name: value for name, value in os.environ.items() if not name.startswith("PYTHON")}


def call(*words, cwd=None):
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=_ENVIRONMENT, capture_output=True, text=True)
    assert done.returncode == 0, f"{words}\n{done.stdout}{done.stderr}"
    return done.stdout


def source_files():
    """What a commit of the working tree would hold."""
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=CHECKOUT)
    return {name for name in listed.split("\0") if (CHECKOUT / name).is_file()}


def pip(*words):
    return call(sys.executable, "-m", "pip", *words)


@cache
def _offline():
    unshare = ("unshare", "--user", "--map-root-user", "--net")
    if shutil.which(unshare[0]) and subprocess.run([*unshare, "true"], capture_output=True).returncode == 0:
        return unshare
    warnings.warn("This system allows no network namespace, so the network stays on.", stacklevel=1)
    return ()


@dataclass(frozen=True)
class Install:
    """`launcher` is the command that starts skinread, and `folder` is where it runs."""

    folder: Path
    launcher: tuple

    @classmethod
    def fresh(cls, folder, *requirements):
        venv.create(folder / "venv", symlinks=True)
        install = cls(folder, (folder / "venv/bin/skinread",))
        install.add(*requirements)
        return install

    def add(self, *requirements):
        pip("--python", self.folder / "venv", "install", "--no-compile", *requirements)

    def run(self, *words, **variables):
        return subprocess.run(
            [*_offline(), *map(str, (*self.launcher, *words))],
            cwd=self.folder,
            env=_ENVIRONMENT | {"HOME": str(self.folder)} | variables,
            capture_output=True,
            text=True,
        )

    def json(self, *words):
        done = self.run(*words, "--json")
        assert done.returncode == 0, done.stderr
        return [json.loads(line) for line in done.stdout.splitlines()]

    def refusal(self, *words):
        done = self.run(*words)
        assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
        return done.stderr
