"""What both kinds of test record beside their sites: medicines, materials and a note."""

from functools import partial
from typing import Any

from edge.records import medicines
from edge.records.patient import one_line
from edge.records.record import PrickTest, edit
from mobile_app.i18n import _
from mobile_app.platform import Action
from mobile_app.screens import routes
from mobile_app.screens.screen import CaseScreen
from mobile_app.widgets.basic import Badge, small
from mobile_app.widgets.controls import Button, Field, Item, tick_box
from mobile_app.widgets.sheet import Sheet, ask, confirm


def medicines_item(screen: CaseScreen[Any]) -> Item:
    taken, action = screen.test.medicines, partial(ask_medicines, screen)
    if taken is None:
        return Item(_("Medicines"), _("Some blunt a reaction"), action, end=Badge(_("Ask"), "warn"))
    return Item(_("Medicines"), "; ".join(map(_, taken)) or _("None of those listed"), action)


def ask_medicines(screen: CaseScreen[Any], then: Action | None = None) -> None:
    questions = medicines.PRICK_MEDICINES if isinstance(screen.test, PrickTest) else medicines.PATCH_MEDICINES
    sheet, within = Sheet(_("Medicines")), {question.name: question.within for question in questions}

    def record(taken: tuple[str, ...] | None) -> None:
        screen.save(edit(screen.test, medicines=taken))

    def tick(name: str, ticked: bool = True) -> None:
        """Clearing the last tick leaves the question open, since nobody has said "none"."""
        others = tuple(one for one in screen.test.medicines or () if one != name)
        record((*others, name) if ticked else others or None)
        show()

    def finish() -> None:
        record(screen.test.medicines or ())
        if then:
            then()

    def show() -> None:
        taken = screen.test.medicines or ()
        other = partial(
            ask,
            _("Another medicine"),
            [Field(_("Medicine"))],
            lambda name: tick(one_line(name, _("its name"))),
        )
        sheet.show(
            small(_("Tick what the patient has had, or say none at the end. Don't tell them to stop one.")),
            *(
                tick_box(
                    _(name), name in taken, partial(tick, name, name not in taken), _window(within.get(name))
                )
                for name in dict.fromkeys((*within, *taken))
            ),
            Button(_("Another medicine"), other),
            # At the end of the list, so that no question is passed unseen.
            None if taken else Button(_("None of these"), sheet.closing(finish), "primary"),
            buttons=[Button(_("Done"), sheet.closing(finish), "primary") if taken else sheet.cancel()],
        )

    show()


def _window(within: str | None) -> str:
    if within and within[0].isdigit():
        return _("In the last {time}").format(time=_(within))
    return _(within or "")


def notes_item(screen: CaseScreen[Any]) -> Item:
    test = screen.test

    def save(materials: str, note: str) -> None:
        materials, note = one_line(materials, _("the materials"), False), one_line(note, _("the note"), False)
        screen.save(edit(screen.test, materials=materials, note=note))

    def open_form() -> None:
        fields = [Field(_("Materials and lots"), test.materials), Field(_("Note"), test.note)]
        ask(_("Lots and note"), fields, save, _("Both go on the report. Record any systemic reaction here."))

    return Item(_("Lots and note"), "\n".join(filter(None, (test.materials, test.note))), open_form)


def discard_button(screen: CaseScreen[Any]) -> Button:
    amending = screen.test.version > 1

    def discard() -> None:
        screen.clinic.store.discard(screen.test)
        screen.app.alarms.set(screen.test.id, (), screen.app.now())
        screen.app.start(routes.home(screen.app))

    title = _("Discard this amendment") if amending else _("Discard this test")
    loss = (
        _("The signed version stands again.") if amending else _("Its photos and sizes are erased for good.")
    )
    return Button(title, partial(confirm, title, loss, _("Discard"), discard, "danger"), "danger")
