"""Numbers, dates and times as people type them."""

import re
from datetime import date, datetime, time

from edge.errors import SkinreadError
from mobile_app.i18n import _


def number(text: str) -> float:
    if not re.fullmatch(r"\d+([.,]\d*)?|[.,]\d+", text.strip()):
        raise SkinreadError("bad-number", _("That is not a number. Type one such as 4.5."))
    return float(text.replace(",", "."))


def millimetres(text: str) -> float:
    return number(text.strip().lower().removesuffix("mm"))


def whole_number(text: str) -> int:
    if not re.fullmatch(r"\d{1,9}", text.strip()):
        raise SkinreadError("bad-number", _("Type one whole number, such as 2."))
    return int(text)


def whole_numbers(text: str) -> tuple[int, ...]:
    if not re.fullmatch(r"[\d\s,;]*\d[\d\s,;]*", text):
        raise SkinreadError("bad-number", _("Type whole numbers, such as 2, 4."))
    return tuple(map(int, re.findall(r"\d+", text)))


def from_and_to(text: str) -> tuple[int, int]:
    if not (found := re.fullmatch(r"(\d{1,9})[\s,;–-]+(\d{1,9})", text.strip())):
        raise SkinreadError("bad-number", _("Type two whole numbers, such as 15, 20."))
    return int(found[1]), int(found[2])


def day(text: str) -> date:
    """The year comes first, since 03/04 is another day in another country."""
    found = re.fullmatch(r"(\d{4})\D(\d\d?)\D(\d\d?)|(\d{4})(\d\d)(\d\d)", text.strip())
    try:
        return date(*(int(part) for part in (found.groups() if found else "000") if part))
    except ValueError:
        raise SkinreadError("bad-date", _("That is not a date. Type it as YYYY-MM-DD.")) from None


def moment(day_text: str, time_text: str) -> datetime:
    """In this device's time zone."""
    found = re.fullmatch(r"([01]?\d|2[0-3])[:.h ]?([0-5]\d)", time_text.strip())
    if not found:
        raise SkinreadError("bad-time", _("That is not a time. Type it as HH:MM, on the 24-hour clock."))
    return datetime.combine(day(day_text), time(int(found[1]), int(found[2]))).astimezone()
