"""Gather the files of the APK: python -m mobile_app.tools.stage FOLDER"""

import shutil
import sys
from configparser import ConfigParser
from fnmatch import fnmatch
from pathlib import Path

APP = Path(__file__).parent.parent
ROOT = APP.parent
_LEFT_OUT = (
    "*/__pycache__/*",
    "edge/cli/*",
    "mobile_app/android/*",
    "mobile_app/pi/*",
    "mobile_app/tools/*",
    "mobile_app/buildozer.spec",
    "mobile_app/command.py",
    "mobile_app/main.py",
    "mobile_app/platform/desktop.py",
    "mobile_app/platform/pi.py",
    "mobile_app/widgets/chooser.py",
    "*.po",
    "*.pot",
    # OpenCV and NumPy run none of these.
    "*.onnx",
    "*int8.tflite",
    "*float32.tflite",
)


def spec_list(key: str) -> list[str]:
    spec = ConfigParser(interpolation=None)
    spec.read(APP / "buildozer.spec", encoding="utf-8")
    return [part.strip() for part in spec["app"][key].split(",")]


def stage(folder: Path) -> None:
    files = (
        path for package in ("edge", "mobile_app") for path in (ROOT / package).rglob("*") if path.is_file()
    )
    names = [path.relative_to(ROOT).as_posix() for path in files]
    kept = [name for name in names if not any(fnmatch(name, pattern) for pattern in _LEFT_OUT)]
    suffixes = {"", *(f".{one}" for one in spec_list("source.include_exts"))}
    if dropped := [name for name in kept if Path(name).suffix not in suffixes]:
        raise SystemExit(f"Buildozer would drop {', '.join(dropped)}. Add to source.include_exts.")
    folder.mkdir(parents=True)
    shutil.copyfile(APP / "main.py", folder / "main.py")
    for name in kept:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / name, folder / name)


if __name__ == "__main__":
    stage(Path(sys.argv[1]))
