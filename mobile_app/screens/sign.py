"""Signing a test: what is still in the way, what the signer should know, and who they are."""

from functools import partial
from typing import Any

from edge.records import signing
from edge.records.record import PrickTest, SkinTest
from mobile_app.i18n import _, from_edge
from mobile_app.messages import worded
from mobile_app.screens import details, routes
from mobile_app.screens.screen import CaseScreen
from mobile_app.widgets.basic import Child, Note, small
from mobile_app.widgets.controls import Button, Field, one_of
from mobile_app.widgets.sheet import Sheet, ask, tell


def _without_result(test: SkinTest) -> Child:
    sites = test.reading.sites if isinstance(test, PrickTest) else ()
    names = ", ".join(site.allergen for site in sites if site.state == "unreadable")
    return Note(_("Not read, so no result: {names}").format(names=names), bold=True) if names else None


def ask_signature(screen: CaseScreen[Any]) -> None:
    for blocker in signing.blockers(screen.test):
        if blocker.code == "medicines-not-asked":
            return details.ask_medicines(screen, partial(ask_signature, screen))
        return tell(_("Not ready to sign"), from_edge(blocker.message))
    clinic, sheet = screen.clinic, Sheet(_("Sign this test"))

    def sign(name: str) -> None:
        screen.save(
            signing.sign(screen.test, name, clinic.now()), partial(routes.show, screen.app, screen.case)
        )

    def add(name: str) -> None:
        show(clinic.add_signer(name))

    def show(signer: str | None) -> None:
        sheet.show(
            _without_result(screen.test),
            *(Note(worded(notice)) for notice in signing.notices(screen.test)),
            small(_("Who signs? After this, the test changes only by amendment.")),
            *(one_of(name, name == signer, partial(show, name)) for name in clinic.settings.staff),
            Button(_("Add my name"), lambda: ask(_("Who signs?"), [Field(_("Your name"))], add)),
            buttons=[sheet.cancel(), Button(_("Sign"), partial(sign, signer) if signer else None, "primary")],
        )

    return show(None)
