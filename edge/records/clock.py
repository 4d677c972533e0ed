"""Times, which always carry their offset from UTC."""

from datetime import datetime, timedelta

from edge.errors import SkinreadError

DRIFT = timedelta(minutes=2)  # what a clock may lose when it is set, or differ by from a camera's


def now() -> datetime:
    return datetime.now().astimezone().replace(microsecond=0)


def or_now(at: datetime | None) -> datetime:
    """A time with no offset is this device's local time."""
    return now() if at is None else at if at.tzinfo else at.astimezone()


def shown_time(at: datetime) -> str:
    return f"{at:%Y-%m-%d %H:%M}"


def check_order(earlier: datetime, first: str, later: datetime, second: str) -> None:
    if later < earlier - DRIFT:
        raise SkinreadError(
            "clock-backwards",
            f"The time of {second} ({shown_time(later)}) is before that of {first} "
            f"({shown_time(earlier.astimezone(later.tzinfo))}). Check the date and time.",
        )
