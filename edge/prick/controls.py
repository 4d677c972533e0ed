"""Whether the histamine and saline controls worked, and what to say when they did not."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from edge.errors import Notice
from edge.panels.names import ControlName
from edge.prick.estimate import NO_WHEAL, Estimate, estimate
from edge.prick.rules import THRESHOLD_MM, Diameters, histamine_holds, saline_holds
from edge.prick.site import Control, Controls, ControlStatus, Observation

HOLDS = {"histamine": histamine_holds, "saline": saline_holds}

_ANY_SIZE = (NO_WHEAL, Diameters(1000.0, 1000.0))


@dataclass(frozen=True)
class Reference:
    """A control as the rules use it. `possible` holds the sizes that a second look might give it."""

    verdict: Control
    size: Estimate | None
    possible: tuple[Diameters | None, ...]

    @property
    def best(self) -> Diameters | None:
        return self.size.best if self.size else None


def find_control(name: ControlName, observations: Sequence[Observation]) -> Reference:
    """Of repeated controls the worst one counts: the smallest histamine and the largest saline."""
    pricked = [seen for seen in observations if seen.site.control == name and seen.state != "not-tested"]
    sizes = [size for size in map(estimate, pricked) if size]
    if not sizes:
        return Reference(Control("unread" if pricked else "missing", None, None, False), None, (None,))
    sizes.sort(key=lambda size: (size.best.longest_mm, size.best.mean_mm or 0.0))
    worst = sizes[0 if name == "histamine" else -1]
    possible = [end for size in sizes for end in (size.best, size.low, size.high)]
    if len(sizes) < len(pricked) or any(seen.reasons for seen in pricked):
        possible += _ANY_SIZE
    status: ControlStatus = "valid" if HOLDS[name](worst.best) else "failed"
    doubtful = len(set(map(HOLDS[name], possible))) > 1
    verdict = Control(status, worst.best.longest_mm, worst.best.mean_mm, doubtful)
    return Reference(verdict, worst, tuple(dict.fromkeys(possible)))


def control_warnings(controls: Controls) -> Iterator[Notice]:
    histamine, saline = controls.histamine, controls.saline
    if histamine.status == "failed":
        yield Notice(
            "histamine-failed",
            f"Histamine is {histamine.longest_mm} mm, under {THRESHOLD_MM:g} mm, so no site can be called "
            "negative. Ask about antihistamines and other medicines, and repeat the test.",
        )
    if saline.status == "failed":
        yield Notice(
            "saline-failed",
            f"Saline is {saline.longest_mm} mm, not under {THRESHOLD_MM:g} mm, so any wheal may come from "
            "the prick alone. Compare each wheal with saline's, or repeat the test.",
        )
    for name, control in (("histamine", histamine), ("saline", saline)):
        if control.status == "missing":
            yield Notice(
                f"{name}-missing",
                f'There is no {name} control, which counts as failed. If there was one, name it "{name}".',
            )
        if control.status == "unread":
            yield Notice(
                f"{name}-unread", f"The {name} control was not read, which counts as failed. Read it again."
            )
        if control.doubtful:
            yield Notice(
                f"{name}-doubtful",
                f"The {name} control is flagged, near its {THRESHOLD_MM:g} mm limit or unlike its repeat. "
                "Check it first: the calls that depend on it are marked for review.",
            )
