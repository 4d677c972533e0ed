"""What must hold for any camera, grid, outline and set of sizes. Each case's seed is in its name."""

from itertools import product

import numpy as np
import pytest

from edge.errors import SkinreadError
from edge.imaging.grid import corner_grid
from edge.imaging.skin import Skin
from edge.panels import PanelSite
from edge.prick.measure import measure
from edge.prick.ruler import ruler_observation
from edge.prick.rules import RULES
from edge.prick.scoring import score_sites
from train.simulate.camera import Shot


@pytest.fixture(params=range(25))
def rng(request):
    return np.random.default_rng(request.param)


def any_surface(rng):
    return Shot(
        distance_mm=rng.uniform(150, 350),
        tilt=rng.uniform(0, 30),
        tilt_towards=rng.uniform(0, 360),
        roll=rng.uniform(0, 360),
        radius_mm=rng.uniform(25, 60) if rng.random() < 0.75 else None,
        mirrored=rng.random() < 0.5,
    ).surface


def any_wheal(rng):
    """Lobed, often concave, and 2 to 20 mm across."""
    angle = np.sort(rng.uniform(0, 2 * np.pi, rng.integers(40, 200)))
    lobes = sum(rng.uniform(0, 0.15) * np.cos(n * angle + rng.uniform(0, 7)) for n in range(2, 7))
    return (rng.uniform(1, 6) * (1 + lobes))[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])


def rotation(angle):
    return np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])


def sizes(outline_mm):
    measures = measure(outline_mm)
    return np.array([measures.longest_mm, measures.perpendicular_mm, np.sqrt(measures.area_mm2)])


def test_a_wheal_measures_the_same_through_any_camera(rng):
    surface, wheal_mm = any_surface(rng), any_wheal(rng)
    seen_px = surface.to_px(wheal_mm + rng.uniform(-1, 1, 2) * [60, 6])
    assert sizes(surface.to_mm(seen_px)) == pytest.approx(sizes(wheal_mm), abs=1e-4)


def test_the_quick_projection_of_a_grid_agrees_with_each_points(rng):
    surface, u_mm, v_mm = any_surface(rng), rng.uniform(-80, 80, 7), rng.uniform(-25, 25, (5, 1))
    points_mm = np.stack(np.broadcast_arrays(u_mm, v_mm), axis=-1)
    assert surface.project(u_mm, v_mm) == pytest.approx(surface.to_px(points_mm))


def test_skin_faces_the_camera_exactly_where_a_ray_meets_it_first(rng):
    surface = any_surface(rng)
    half_way_round_mm = np.pi / (surface.curvature_per_mm or 0.03)
    points_mm = rng.uniform(-1, 1, (300, 2)) * [80, half_way_round_mm]
    facing = surface.facing(*points_mm.T)
    met = np.linalg.norm(surface.to_mm(surface.to_px(points_mm)) - points_mm, axis=1) < 1e-3
    assert (met == (facing > 0))[np.abs(facing) > 0.01].all()


def test_four_corners_place_every_site_and_crossed_ones_are_refused(rng):
    skin, (rows, columns) = Skin(any_surface(rng), "flat"), (rng.integers(2, 9), rng.integers(2, 4))
    steps_mm = np.diag(rng.uniform(8, [20, 12])) @ rotation(rng.uniform(-0.1, 0.1))

    def site_mm(row, column):
        return np.array([row - (rows + 1) / 2, column - (columns + 1) / 2]) @ steps_mm

    corners = ((1, 1), (1, columns), (rows, columns), (rows, 1))
    corners_px = skin.surface.to_px(np.array([site_mm(*corner) for corner in corners]))
    spans = range(1, rows + 1), range(1, columns + 1)
    grid = corner_grid(skin, corners_px, *spans)
    for place in product(range(rows + 2), range(columns + 2)):
        assert grid.site_mm(*place) == pytest.approx(site_mm(*place), abs=1e-5)
    assert grid.spacing_mm == pytest.approx(np.linalg.norm(steps_mm, axis=1).min())
    for crossed in ([0, 1, 3, 2], [0, 2, 1, 3]):
        with pytest.raises(SkinreadError, match="out of order"):
            corner_grid(skin, corners_px[crossed], *spans)


def test_sizes_ignore_how_an_outline_is_placed_or_traced_and_grow_with_it(rng):
    wheal_mm, scale = any_wheal(rng), rng.uniform(0.3, 4)
    traced_mm = np.roll(wheal_mm, rng.integers(40), axis=0)[:: rng.choice([1, -1])] * [1, rng.choice([1, -1])]
    moved_mm = scale * traced_mm @ rotation(rng.uniform(0, 7)) + rng.uniform(-400, 400, 2)
    assert sizes(moved_mm) == pytest.approx(scale * sizes(wheal_mm), rel=1e-4)


def test_the_measures_are_those_that_a_plain_search_finds(rng):
    wheal_mm = any_wheal(rng)
    measures, following_mm = measure(wheal_mm), np.roll(wheal_mm, -1, axis=0)
    assert measures.longest_mm == pytest.approx(np.linalg.norm(wheal_mm[:, None] - wheal_mm, axis=2).max())
    shoelace = wheal_mm[:, 0] @ following_mm[:, 1] - wheal_mm[:, 1] @ following_mm[:, 0]
    assert measures.area_mm2 == pytest.approx(abs(shoelace) / 2, rel=1e-4)

    along = np.diff(measures.longest_ends_mm, axis=0)[0] / measures.longest_mm
    assert np.diff(measures.perpendicular_ends_mm, axis=0)[0] @ along == pytest.approx(0, abs=1e-9)
    dense_mm = np.linspace(wheal_mm, following_mm, 200).reshape(-1, 2)
    slices, across_mm = np.rint(dense_mm @ along / 0.01), dense_mm @ [-along[1], along[0]]
    in_order = np.argsort(slices)
    starts = np.unique(slices[in_order], return_index=True)[1]
    low, high = (extreme.reduceat(across_mm[in_order], starts) for extreme in (np.minimum, np.maximum))
    assert measures.perpendicular_mm == pytest.approx((high - low).max(), abs=0.05)


def any_size(rng):
    """Longest and perpendicular in whole tenths of a millimetre, crowded round the thresholds."""
    if rng.random() < 0.25:
        return (0, 0) if rng.random() < 0.6 else None
    longest = int(rng.choice([30, 60, 90]) + rng.integers(-3, 4) * rng.choice([1, 8]))
    return longest, max(1, longest - int(rng.choice([0, 1, rng.integers(longest)])))


def scored(tenths_by_name, rule):
    observations = [
        ruler_observation(PanelSite(name, row, 1), *((n / 10 for n in size) if size else (None, None)))
        for row, (name, size) in enumerate(tenths_by_name, 1)
    ]
    return {site.allergen: site for site in score_sites(observations, rule).sites}


def as_documented(rule, wheal, histamine, saline):
    """The rules in whole numbers, where no rounding error can arise."""

    def mean(size):
        return (sum(size) + 1) // 2

    if wheal is None:
        return None
    if (rule in ("above-control", "half-histamine") and not saline) or (
        rule == "half-histamine" and not histamine
    ):
        return "invalid"
    if {
        "european": lambda: wheal[0] >= 30,
        "mean-diameter": lambda: mean(wheal) >= 30,
        "above-control": lambda: wheal[0] >= saline[0] + 30,
        "half-histamine": lambda: mean(wheal) >= mean(saline) + 30 and 2 * mean(wheal) > mean(histamine),
    }[rule]():
        failed = rule in ("european", "mean-diameter") and (not saline or saline[0] >= 30)
        return "invalid" if failed else "positive"
    return "negative" if histamine and histamine[0] >= 30 else "invalid"


def test_every_call_follows_the_documented_rule_in_any_order_and_company(rng):
    for rule in RULES * 3:
        test = {name: any_size(rng) for name in ("histamine", "saline", "cat", "dog", "birch", "olive")}
        sites = scored(test.items(), rule)
        for name in list(test)[2:]:
            assert sites[name].result == as_documented(rule, test[name], test["histamine"], test["saline"])
            assert sites[name].review or sites[name].result in ("positive", "negative")
        fewer = scored([(name, test[name]) for name in rng.permutation(list(test)[:3]).tolist()], rule)
        assert (fewer["cat"].result, fewer["cat"].reasons) == (sites["cat"].result, sites["cat"].reasons)


def test_a_call_that_half_a_millimetre_would_change_is_marked_for_review(rng):
    for rule in RULES * 3:
        controls, longest = [("histamine", (60, 60)), ("saline", (0, 0))], int(rng.integers(20, 42))
        sites = scored([*controls, *((str(n), (longest + n,) * 2) for n in (-5, 0, 5))], rule)
        calls = [sites[name].result for name in ("-5", "0", "5")]
        assert calls == sorted(calls), "a larger wheal turned negative"
        assert ("near-threshold" in sites["0"].reasons) == (len(set(calls)) > 1)
