"""The clinic's settings."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from kivy.uix.widget import Widget

from edge.panels import Panel, load_panel, load_patch_panel
from edge.records import panels
from edge.records.patient import one_line
from mobile_app import typed, words
from mobile_app.i18n import _
from mobile_app.platform import Action, Picked
from mobile_app.screens import backups
from mobile_app.screens.device import Models, Speed
from mobile_app.screens.panel_editor import ClinicPanel
from mobile_app.screens.screen import Screen
from mobile_app.screens.setup import RULE_NAMES, Recovery, RuleChoice, TagCheck, agreed, passphrase_fields
from mobile_app.widgets.basic import Child, heading
from mobile_app.widgets.controls import Button, Field, Item
from mobile_app.widgets.sheet import ask, confirm, menu, tell

_TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls")


class SettingsScreen(Screen):
    def title(self) -> str:
        return _("Settings")

    def body(self) -> Widget:
        now = self.clinic.settings
        tag = (
            _("Checked: the tag is {size} mm").format(size=f"{now.tag_mm:g}")
            if now.tag_checked
            else _("Not checked")
        )
        return self.two_columns(
            [
                heading(_("Tests")),
                Item(_("Panels"), "", self.opening(Panels)),
                Item(_("Rule"), _(RULE_NAMES[now.rule]), self.opening(RuleChoice)),
                Item(_("Tag sheet"), tag, self.opening(TagCheck)),
                self.setting(
                    _("Prick reading, from and to (minutes)"),
                    "read_minutes",
                    now.read_minutes,
                    typed.from_and_to,
                ),
                self.setting(_("Patch readings (days)"), "read_days", now.read_days, typed.whole_numbers),
                heading(_("This device")),
                Item(_("Models"), "", self.opening(Models)),
                Item(_("Speed"), _("Time a reading on this device"), self.opening(Speed)),
            ],
            [
                heading(_("Clinic")),
                self.setting(
                    _("Clinic's name"),
                    "clinic",
                    now.clinic,
                    lambda text: one_line(text, _("its name"), False),
                ),
                Item(
                    _("Signers"),
                    ", ".join(now.staff) or _("A name is added when its owner signs"),
                    self.signers,
                ),
                *([] if self.clinic.store.practice else self.records()),
            ],
        )

    def records(self) -> list[Child]:
        now, age = self.clinic.settings, words.backup_age(self.clinic.store.backup_age())
        loss = _("The old code stops working, except on earlier backups.")
        return [
            heading(_("Records")),
            Item(_("Back up to a folder"), age, lambda: backups.back_up(self.app, choose=True)),
            Item(_("Restore a backup"), "", lambda: backups.restore(self.app)),
            self.setting(_("Backup reminder (days)"), "backup_days", now.backup_days, typed.number),
            self.setting(_("Lock when idle (minutes)"), "lock_minutes", now.lock_minutes, typed.number),
            Item(
                _("Change the passphrase"),
                "",
                lambda: ask(_("New passphrase"), passphrase_fields(), self.rekey),
            ),
            Item(
                _("New recovery code"),
                "",
                partial(confirm, _("New recovery code"), loss, _("Make it"), self.recode),
            ),
        ]

    def opening(self, screen: type[Screen]) -> Action:
        return lambda: self.app.push(screen(self.app))

    def setting(
        self, title: str, key: str, value: str | float | tuple[float, ...], parse: Callable[[str], object]
    ) -> Item:
        numbers = value if isinstance(value, tuple) else [value]
        text = value if isinstance(value, str) else ", ".join(f"{number:g}" for number in numbers)

        def save(text: str) -> None:
            self.clinic.change_settings(**{key: parse(text)})
            self.app.refresh()

        return Item(title, text, lambda: ask(_("Change a setting"), [Field(title, text)], save))

    def signers(self) -> None:
        def remove(name: str) -> None:
            self.clinic.change_settings(staff=tuple(one for one in self.clinic.settings.staff if one != name))
            self.app.refresh()

        def add(name: str) -> None:
            self.clinic.add_signer(name)
            self.app.refresh()

        menu(
            _("Signers"),
            (_("Add a name"), "", lambda: ask(_("Signers"), [Field(_("Full name"))], add)),
            *(
                (_("Remove {name}").format(name=n), "", partial(remove, n))
                for n in self.clinic.settings.staff
            ),
        )

    def rekey(self, passphrase: str, again: str) -> None:
        change = partial(self.clinic.store.change_passphrase, agreed(passphrase, again))
        said = _("Earlier backups still open with the old passphrase.")
        self.app.work(_("Saving…"), change, lambda nothing: tell(_("Passphrase changed"), said))

    def recode(self) -> None:
        self.app.push(Recovery(self.app, self.clinic.store.new_recovery_code()))


class Panels(Screen):
    def title(self) -> str:
        return _("Panels")

    def body(self) -> Widget:
        return self.two_columns(
            self.listed("prick", _("Prick tests")), self.listed("patch", _("Patch tests"))
        )

    def listed(self, kind: panels.Kind, title: str) -> list[Child]:
        def item(panel: Panel) -> Item:
            sites = words.site_count(panel)
            if panel in panels.own(self.clinic.settings, kind):
                return Item(panel.name, sites, lambda: self.app.push(ClinicPanel(self.app, kind, panel)))
            return Item(
                panel.name,
                words.joined(sites, _("built in: tap to copy")),
                partial(self.add, kind, panel, ""),
            )

        pick = partial(
            self.app.device.pick,
            _("Choose a table"),
            _TABLES,
            self.app.while_unlocked(partial(self.load, kind)),
        )
        return [
            heading(title),
            *map(item, panels.offered(self.clinic.settings, kind)),
            Button(_("Import a table"), pick),
        ]

    def load(self, kind: panels.Kind, picked: Picked) -> None:
        def job() -> Panel:
            with picked() as path:
                return load_panel(path) if kind == "prick" else load_patch_panel(path)

        self.app.work(_("Opening…"), job, lambda panel: self.add(kind, panel, panel.name))

    def add(self, kind: panels.Kind, panel: Panel, name: str) -> None:
        def save(name: str) -> None:
            self.clinic.save_settings(
                panels.with_panel(self.clinic.settings, kind, replace(panel, name=name))
            )
            self.app.push(ClinicPanel(self.app, kind, panels.own(self.clinic.settings, kind)[-1]))

        ask(_("New panel"), [Field(_("Panel's name"), name)], save)
