import numpy as np
import pytest

from edge.arrays import rotated
from edge.imaging.unwrap import Grid
from edge.prick.measure import has_pseudopods, measure
from edge.prick.outlines import outlines_of_mask

TURN = np.linspace(0, 2 * np.pi, 180, endpoint=False)


def ellipse(long_mm, short_mm):
    return np.column_stack([np.cos(TURN) * long_mm / 2, np.sin(TURN) * short_mm / 2])


def mask_of(inside, px_per_mm, shape=(480, 640)):
    grid = Grid(np.zeros(2), px_per_mm)
    return inside(grid.to_mm(np.stack(np.meshgrid(np.arange(shape[1]), np.arange(shape[0])), axis=-1))), grid


def test_the_papers_150_regular_shapes_are_measured_better_than_in_the_paper():
    """15 images of 640×480 with 10 circles and ellipses each, at the scale of a photo from 13 cm."""
    rng, errors = np.random.default_rng(0), []
    for _ in range(15):
        shapes = []
        for index in range(10):
            longest_mm = rng.uniform(5, 25)
            axes_mm = np.array([longest_mm, longest_mm * (rng.uniform(0.5, 1) if index % 2 else 1)])
            shapes.append(
                (
                    np.array([16 + 32 * (index % 5), 30 + 60 * (index // 5)]) + rng.random(2),
                    axes_mm,
                    rng.uniform(0, np.pi),
                )
            )

        def inside(points_mm, shapes=shapes):
            return np.any(
                [
                    ((2 * rotated(points_mm - at, angle) / axes) ** 2).sum(axis=-1) <= 1
                    for at, axes, angle in shapes
                ],
                axis=0,
            )

        found = [measure(outline) for outline in outlines_of_mask(*mask_of(inside, 4.0))]
        assert len(found) == 10
        for at_mm, (longest_mm, short_mm), _ in shapes:
            size = min(found, key=lambda m: np.linalg.norm(m.centre_mm - at_mm))
            errors.append(
                [
                    size.longest_mm / longest_mm,
                    size.perpendicular_mm / short_mm,
                    size.area_mm2 / (np.pi * longest_mm * short_mm / 4),
                ]
            )
    percent = 100 * np.abs(np.array(errors) - 1).mean(axis=0)
    assert (percent < [0.375, 0.541, 1.38]).all(), percent


@pytest.mark.parametrize(
    ("outline", "longest_mm", "perpendicular_mm", "area_mm2"),
    [
        (ellipse(6, 4), 6, 4, 6 * np.pi),
        (np.array([[0, 0], [4, 0], [4, 3], [0, 3]]), 5, 3.75, 12),
        (np.array([[0, 0], [10, 0], [2, 3]]), 10, 3, 15),
        # A crescent's longest chord across is 2, though its bounding box is 4 wide.
        (np.array([[0, 0], [5, 4], [10, 0], [5, 2]]), 10, 2, 10),
    ],
)
@pytest.mark.parametrize("angle", [0, 0.7])
def test_diameters_and_area(outline, longest_mm, perpendicular_mm, area_mm2, angle):
    size = measure(rotated(outline.astype(float), angle) + 500)
    assert (size.longest_mm, size.perpendicular_mm, size.area_mm2) == pytest.approx(
        (longest_mm, perpendicular_mm, area_mm2), rel=2e-3
    )
    assert np.diff(size.longest_ends_mm, axis=0)[0] @ np.diff(size.perpendicular_ends_mm, axis=0)[
        0
    ] == pytest.approx(0, abs=1e-6)


def discs(*circles):
    def inside(points_mm):
        return np.any([np.linalg.norm(points_mm - [x, y], axis=-1) <= r for x, y, r in circles], axis=0)

    return outlines_of_mask(*mask_of(inside, 5.0, (200, 200)))


def test_touching_wheals_are_parted():
    sizes_mm = sorted(measure(outline).longest_mm for outline in discs((15, 20, 4), (21.4, 20, 3)))
    assert sizes_mm == pytest.approx([6, 8], abs=0.2)


def test_a_pseudopod_stays_with_its_wheal_and_is_flagged():
    (outline,) = discs((15, 20, 5), *((x, 20, 1) for x in np.arange(19, 25, 0.3)), (25, 20, 1.4))
    assert measure(outline).longest_mm == pytest.approx(16.4, abs=0.2)
    assert has_pseudopods(outline)


@pytest.mark.parametrize("axes_mm", [(3, 3), (12, 7), (25, 12)])
def test_an_oval_has_no_pseudopods(axes_mm):
    assert not has_pseudopods(ellipse(*axes_mm))
