import numpy as np
import pytest

from edge.imaging.grid import SiteGrid
from edge.panels import PanelSite
from edge.prick.attribute import Placed, attribute
from edge.prick.finding import Found
from edge.prick.measure import measure
from edge.prick.ruler import ruler_size

# One column of three sites at x = 0, 25 and 50.
GRID = SiteGrid(np.array([[0, 0], [0, 0], [50, 0], [50, 0.0]]), range(1, 4), range(1, 2))


def wheal(x_mm, y_mm=0, long_mm=6, short_mm=None, reasons=()):
    turn = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    outline_mm = np.column_stack(
        [x_mm + long_mm / 2 * np.cos(turn), y_mm + (short_mm or long_mm) / 2 * np.sin(turn)]
    )
    return Found(outline_mm, measure(outline_mm), ruler_size(long_mm, long_mm), reasons, False)


def claims(wheals, skipped=None):
    placed = [Placed(PanelSite(f"site {row}", row, 1, tested=row != skipped), GRID) for row in (1, 2, 3)]
    return [
        (claim.wheal, *dict.fromkeys(claim.reasons))
        for claim in attribute(wheals, placed, [False] * len(wheals))
    ]


NONE, SHIFTED = (None,), "grid-shifted"


@pytest.mark.parametrize(
    ("wheals", "expected"),
    [
        ([wheal(50), wheal(0)], [(1,), NONE, (0,)]),
        ([wheal(29, 4)], [NONE, (0,), NONE]),
        ([wheal(12)], [(0, "between-sites"), (None, "between-sites"), NONE]),
        ([wheal(25, 11)], [NONE, (0, "off-site"), NONE]),
        ([wheal(25, 17)], [NONE, (None, "off-site"), NONE]),
        ([wheal(25, 40)], [NONE, NONE, NONE]),
        ([wheal(22, 0, 3), wheal(28, 0, 5)], [NONE, (1, "several-wheals"), NONE]),
        ([wheal(25, 10, 8), wheal(25)], [NONE, (1, "off-site", "several-wheals"), NONE]),
        ([wheal(25, 10, 8), wheal(25, 0, 2.5)], [NONE, (0, "off-site", "several-wheals"), NONE]),
        ([wheal(25), wheal(34, 0, 1.2)], [NONE, (0,), NONE]),
        ([wheal(12, 0, 34, 10)], [(0, "merged", "between-sites"), (None, "merged", "between-sites"), NONE]),
        ([wheal(25), wheal(75)], [(None, SHIFTED), (0, SHIFTED), (None, SHIFTED)]),
        ([wheal(84)], [(None, SHIFTED)] * 3),
        ([wheal(78, reasons=("low-confidence",))], [(None, SHIFTED)] * 3),
        ([wheal(84, reasons=("low-confidence",))], [NONE] * 3),
    ],
)
def test_wheals_go_by_place_and_doubt_is_flagged(wheals, expected):
    assert claims(wheals) == expected


def test_a_wheal_at_a_skipped_site_means_that_the_nurse_did_not_skip_it():
    assert all(SHIFTED in claim for claim in claims([wheal(25)], skipped=2))
