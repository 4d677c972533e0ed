"""Stands in for pyjnius and for the app's Java classes. It tests the Python side only."""

import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

from PIL import Image


class JavaException(Exception):
    pass


class Bridge:
    """An address is a path. `answer` is what the next picker returns, and `photo` what the camera sees."""

    def __init__(self, folder):
        self._folder, self._kept = folder, None
        self.answer = self.photo = self.shared = self.listener = None
        self.returns = True

    def _reply(self, request, address):
        if self.returns:
            intent = address and SimpleNamespace(getDataString=lambda: str(address))
            self.listener(request, -1 if address else 0, intent)

    def keptFolder(self):
        return str(self._folder / "no_backup")

    def cacheFolder(self):
        return str(self._folder / "cache")

    def language(self):
        return "en_GB"

    def hideFromScreenshots(self):
        pass

    def leave(self):
        pass

    def takePhoto(self, path, request):
        if self.photo is None:
            raise JavaException
        Path(path).write_bytes(self.photo)
        self._reply(request, None)

    def pickFile(self, type, request):
        self._reply(request, self.answer)

    def pickFolder(self, request):
        self._reply(request, self.answer)

    def keepFolder(self, tree):
        self._kept = tree

    def keptPlace(self):
        return self._kept

    def folderName(self, tree):
        return Path(tree).name

    def nameOf(self, address):
        return Path(address).name

    def copyIn(self, address, path):
        shutil.copyfile(address, path)

    def copyOut(self, path, tree):
        if not Path(tree).is_dir():
            raise JavaException
        shutil.copy(path, tree)

    def share(self, path):
        self.shared = Path(path)

    def makePlainJpeg(self, path):
        if not Path(path).read_bytes().startswith(b"\xff\xd8"):
            raise JavaException

    def renderPdf(self, path, width, folder):
        assert Path(path).read_bytes().startswith(b"%PDF")
        Image.new("RGB", (width, width), "white").save(Path(folder, "0.png"))
        return 1


class Alarm:
    moments, allowed = "", True

    def replaceAll(self, moments, text, channelName):
        self.moments = moments

    def willSound(self):
        return self.allowed

    def silence(self):
        pass


def install(folder):
    bridge, alarm = Bridge(folder), Alarm()
    classes = {
        "org.skinread.Bridge": bridge,
        "org.skinread.Alarm": alarm,
        "android.os.Build$VERSION": SimpleNamespace(SDK_INT=34),
    }
    sys.modules.pop("mobile_app.platform.android", None)
    sys.modules["jnius"] = SimpleNamespace(autoclass=classes.__getitem__, JavaException=JavaException)
    sys.modules["android"] = SimpleNamespace(
        activity=SimpleNamespace(
            bind=lambda on_activity_result: setattr(bridge, "listener", on_activity_result)
        ),
        permissions=SimpleNamespace(
            check_permission=lambda name: alarm.allowed,
            request_permissions=lambda names, answered: answered(names, [alarm.allowed]),
        ),
    )
    return bridge, alarm
