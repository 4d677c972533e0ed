"""Which prick sites a person has still to look at."""

from datetime import datetime

from edge.prick.corrections import Correction
from edge.records.prick import correct
from edge.records.record import PrickTest

# These doubts come from the allergen, the skin or the controls, and not from anything seen at the site.
_GENERAL = {"food", "dark-skin", "controls-invalid", "control-doubtful"}


def is_checked(test: PrickTest, index: int) -> bool:
    """Whether a person has settled the site, and no doubt about it has come up since."""
    seen = test.reading.observations[index]
    acted = any(index in correction.sites for correction in test.corrections)
    return acted and (seen.state == "unreadable" or not seen.reasons)


def unconfirmed_flat(test: PrickTest) -> list[int]:
    """The flat sites that can be confirmed together, once they have been felt."""
    return [
        index
        for index, site in enumerate(test.reading.sites)
        if site.state == "flat"
        and _GENERAL.issuperset(site.reasons)
        and index not in test.recheck
        and not is_checked(test, index)
    ]


def unsettled(test: PrickTest) -> list[int]:
    """The flagged sites that need a correction or an `accept` each."""
    together = unconfirmed_flat(test)
    return [
        index
        for index, site in enumerate(test.reading.sites)
        if (site.review or index in test.recheck)
        and test.panel.sites[index].tested
        and index not in together
        and not is_checked(test, index)
    ]


def review_order(test: PrickTest) -> list[int]:
    """Controls, then unsettled sites, then other wheals, then the rest."""
    sites, flagged = test.reading.sites, unsettled(test)
    return sorted(
        range(len(sites)),
        key=lambda i: (not sites[i].control, i not in flagged, sites[i].state != "measured"),
    )


def confirm_flat(test: PrickTest, at: datetime | None = None) -> PrickTest:
    sites = tuple(unconfirmed_flat(test))
    return correct(test, Correction("flat", sites), at) if sites else test


def untyped(test: PrickTest) -> list[int]:
    """In a test with no photo, the sites that still have no size."""
    return [i for i in unsettled(test) if not test.captures and "not-read" in test.reading.sites[i].reasons]
