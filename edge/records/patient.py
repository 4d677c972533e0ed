"""Who was tested."""

from dataclasses import dataclass, field
from datetime import date
from uuid import uuid4

from edge.errors import SkinreadError
from edge.panels.names import words
from edge.tables import plain_text

_MOST_LETTERS = 200
_MOST_YEARS = 124


def new_id() -> str:
    return uuid4().hex


@dataclass(frozen=True)
class Patient:
    """`number` is the clinic's own. `training_key` stands for the patient in training sets alone."""

    name: str = field(repr=False)
    born: date | None = field(default=None, repr=False)
    number: str = field(default="", repr=False)
    id: str = field(default_factory=new_id)
    training_key: str = field(default_factory=new_id, repr=False)

    @property
    def identifiers(self) -> str:
        """What goes beside the name wherever it is shown."""
        known = (self.born and f"born {self.born.isoformat()}", self.number and f"no. {self.number}")
        return ", ".join(part for part in known if part)

    def to_json(self) -> dict[str, object]:
        """Without the training key, which would name the patient in a training set."""
        born = self.born and self.born.isoformat()
        return {"id": self.id, "name": self.name, "born": born, "number": self.number}

    def age_months(self, on: date) -> int | None:
        if self.born is None:
            return None
        return 12 * (on.year - self.born.year) + on.month - self.born.month - (on.day < self.born.day)


def one_line(text: str, what: str, needed: bool = True) -> str:
    """A name or other short text that a person typed."""
    text = " ".join(plain_text(text.encode(errors="replace").decode()).split())
    if len(text) > _MOST_LETTERS or (needed and not text):
        raise SkinreadError("bad-text", f"Give {what}, in up to {_MOST_LETTERS} characters.")
    return text


def check_patient(patient: Patient, today: date) -> None:
    if not (patient.born or patient.number):
        raise SkinreadError(
            "one-identifier",
            "A name alone can be mistaken. Give the date of birth or the patient's number too.",
        )
    if not 0 <= (patient.age_months(today) or 0) <= 12 * _MOST_YEARS:
        raise SkinreadError(
            "bad-birth-date", "That date of birth is not possible. Check it, and today's date."
        )


def search_text(text: str) -> str:
    """Without case, accents or punctuation."""
    return " ".join(words(text))
