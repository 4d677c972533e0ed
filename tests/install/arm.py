"""A 64-bit Pi under QEMU: Debian's arm64 Python and the aarch64 wheels, unpacked into one folder."""

import shutil

import pytest

from tests.install.installs import Install, call, pip

QEMU = "qemu-aarch64-static"
# The runtimes choose their kernels from this file, and crash on the host's.
_CORE = """processor\t: {}
Features\t: fp asimd evtstrm crc32 cpuid
CPU implementer\t: 0x41
CPU architecture: 8
CPU variant\t: 0x0
CPU part\t: 0xd08
CPU revision\t: 3

"""


def _unpack_debian_python(folder, root):
    """With apt's state in `folder`, so that the system's own is neither changed nor needed."""
    for part in ("lists/partial", "cache/archives/partial"):
        (folder / part).mkdir(parents=True)
    (folder / "status").touch()
    options = {
        "APT::Architecture": "arm64",
        "APT::Architectures": "arm64",
        "Dir::State": folder,
        "Dir::State::status": folder / "status",
        "Dir::Cache": folder / "cache",
        "Acquire::Languages": "none",
    }
    apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in options.items())]
    call(*apt, "update")
    call(*apt, "install", "--download-only", "--no-install-recommends", "python3", "libstdc++6")
    for package in (folder / "cache/archives").glob("*.deb"):
        call("dpkg-deb", "--extract", package, root)


def arm_install(folder, wheel):
    if not shutil.which(QEMU):
        pytest.fail(f"{QEMU} is missing. Run: apt-get install qemu-user-static")
    root = folder / "root"
    _unpack_debian_python(folder / "apt", root)
    (root / "proc").mkdir(exist_ok=True)
    (root / "proc/cpuinfo").write_text("".join(map(_CORE.format, range(4))))

    python = (QEMU, "-cpu", "cortex-a72", "-L", root, (root / "usr/bin/python3").resolve())
    asked = "import os, sys; print('%d.%d' % sys.version_info[:2], os.confstr('CS_GNU_LIBC_VERSION'))"
    version, _, glibc = call(*python, "-c", asked).split()
    platforms = ["manylinux2014", *(f"manylinux_2_{n}" for n in range(17, int(glibc.split(".")[1]) + 1))]
    pip(
        *("install", "--no-compile", "--only-binary", ":all:", "--python-version", version),
        *(f"--platform={platform}_aarch64" for platform in platforms),
        *("--target", root / "usr/lib/python3/dist-packages", wheel),
    )
    return Install(folder, (*python, root / "usr/lib/python3/dist-packages/bin/skinread"))
