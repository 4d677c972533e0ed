"""This device's models, and how fast it runs them."""

from functools import partial
from pathlib import Path

from kivy.uix.widget import Widget

from edge.errors import SkinreadError
from edge.inference.bundle import open_bundle
from edge.patch import model as patch_model
from edge.practice.speed import ROUNDS, time_practice
from edge.prick import reader, segment
from edge.records.models import import_model
from edge.records.panels import Kind
from edge.timing import Timing
from mobile_app import theme
from mobile_app.i18n import N_, _, from_edge
from mobile_app.messages import worded
from mobile_app.platform import Picked
from mobile_app.screens.screen import Screen
from mobile_app.widgets.basic import Card, Child, Note, Row, Text, heading, small
from mobile_app.widgets.controls import Button

_JOBS = {
    "decode": N_("Decode the photo alone"),
    "prick": N_("Read a prick photo"),
    "patch": N_("Read two patch photos"),
}


class Models(Screen):
    def title(self) -> str:
        return _("Models")

    def body(self) -> Widget:
        now = self.clinic.settings
        return self.two_columns(
            [self.card("prick", _("Prick tests"), now.prick_model)],
            [
                self.card("patch", _("Patch tests"), now.patch_model),
                small(
                    _("Choose a bundle's manifest.json, or a zip of its folder. Signed tests don't change.")
                ),
            ],
        )

    def card(self, kind: Kind, title: str, folder: str | None) -> Card:
        shipped, model_kind = (
            (reader.DEFAULT_MODEL, segment.KIND)
            if kind == "prick"
            else (patch_model.DEFAULT_MODEL, patch_model.KIND)
        )
        about: list[Child]
        try:
            bundle = open_bundle(Path(folder) if folder else shipped, model_kind)
            name = _("{name}, imported") if folder else _("{name}, built in")
            about = [
                Text(name.format(name=bundle.name)),
                small(from_edge(bundle.training["limits"])),
            ]
        except SkinreadError as error:
            about = [Note(worded(error), "bad")]
        load = self.app.while_unlocked(partial(self.load, kind))
        pick = partial(self.app.device.pick, _("Choose a model bundle"), (".json", ".zip"), load)
        reset = Button(_("Use the built-in"), partial(self.reset, kind)) if folder else None
        return Card(heading(title), *about, Row(Button(_("Import a bundle"), pick), reset))

    def load(self, kind: Kind, picked: Picked) -> None:
        clinic = self.clinic

        def job() -> None:
            with picked() as path:
                import_model(clinic.store, path, kind)
            clinic.settings = clinic.store.settings()

        self.app.work(_("Trying the model…"), job, lambda nothing: self.app.refresh())

    def reset(self, kind: Kind) -> None:
        self.clinic.change_settings(**{f"{kind}_model": None})
        self.app.refresh()


class Speed(Screen):
    timings: dict[str, Timing] | None = None

    def title(self) -> str:
        return _("Speed of this device")

    def body(self) -> Widget:
        method = _(
            "Times the clinic's models on the small simulated photos of practice mode, {n} times each."
        )
        cards = [self.card(name, timing) for name, timing in (self.timings or {}).items()]
        return self.page(
            small(method.format(n=ROUNDS)), *cards, footer=[Button(_("Run"), self.run, "primary")]
        )

    def card(self, name: str, timing: Timing) -> Card:
        stages = ", ".join(f"{stage} {one.p50_ms:.0f}" for stage, one in timing.stages.items())
        median = Text(_("{n} ms").format(n=f"{timing.p50_ms:.0f}"), theme.LARGE, theme.BRAND, True, True)
        return Card(
            Row(Text(_(_JOBS[name]), bold=True), median),
            small(_("The median. The slowest took {n} ms.").format(n=f"{timing.p95_ms:.0f}")),
            small(stages),
        )

    def run(self) -> None:
        clinic = self.clinic

        def show(timings: dict[str, Timing]) -> None:
            self.timings = timings
            self.app.refresh()

        self.app.work(_("Timing…"), lambda: time_practice(clinic.prick_reader(), clinic.patch_reader()), show)
