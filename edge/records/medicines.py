"""Medicines that can blunt a skin test. They are asked about and recorded; nobody is told to stop one."""

from collections.abc import Iterator
from dataclasses import dataclass

from edge.errors import Notice
from edge.records.record import PrickTest, SkinTest


@dataclass(frozen=True)
class Question:
    """A test's `medicines` hold the `name` of each that applies, and any free text."""

    name: str
    within: str
    blunts: bool = True


# The intervals are those of Heinzerling 2013, table 2. Other sources give longer ones.
PRICK_MEDICINES = (
    Question("sedating antihistamine", "2 days"),
    Question("non-sedating antihistamine", "7 days"),
    Question("ketotifen", "5 days"),
    Question("steroid on the test skin", "1 week"),
    Question("calcineurin inhibitor on the test skin", "1 week"),
    Question("systemic steroid", "3 days to 3 weeks, by dose"),
    Question("omalizumab", "4 weeks"),
    Question("tricyclic antidepressant", "7 days"),
    Question("beta-blocker", "now", blunts=False),
)
PATCH_MEDICINES = (
    Question("steroid on the test skin", "recently"),
    Question("systemic steroid or other immunosuppressant", "now"),
    Question("strong sun or UV on the back", "3 weeks"),
)


def medicine_notices(test: SkinTest) -> Iterator[Notice]:
    questions = PRICK_MEDICINES if isinstance(test, PrickTest) else PATCH_MEDICINES
    taken = [question for question in questions if question.name in (test.medicines or ())]
    if blunting := [question.name for question in taken if question.blunts]:
        yield Notice(
            "medicines", f"These can blunt a reaction, so a negative is less sure: {', '.join(blunting)}."
        )
    if any(not question.blunts for question in taken):
        yield Notice("beta-blocker", "A beta-blocker can weaken the response to adrenaline.")
