import pytest

from edge.patch.cautions import angry_back
from edge.patch.features import PHOTO_SOURCE, RELATIVE
from edge.patch.model import load_model, shown
from edge.patch.reading import Place, Visit
from edge.patch.scoring import band, decide


@pytest.mark.parametrize(
    ("score", "printed", "name"),
    [
        (0.5, 0.5, "above-standard"),
        (0.499, 0.49, "above-screening"),
        (0.29, 0.29, "above-screening"),
        (0.289, 0.28, "below-screening"),
    ],
)
def test_a_printed_score_agrees_with_its_band(score, printed, name):
    assert (shown(score), band(score, 0.29)) == (printed, name)


@pytest.mark.parametrize(
    ("scores", "decided", "reasons"),
    [
        ({48: 0.1, 72: None}, None, ()),
        ({48: None, 72: 0.2}, 0.2, ("reading-missing",)),
        ({48: 0.9, 72: 0.2}, 0.2, ("earlier-higher",)),
        ({48: 0.2, 72: 0.9, 168: 0.1}, 0.9, ()),
        ({72: 0.1, 168: 0.8}, 0.8, ()),
        ({72: 0.1, 168: None}, 0.1, ("reading-missing",)),
        ({24: 0.3, 48: 0.2}, 0.2, ()),
    ],
)
def test_which_reading_speaks_for_a_chamber(scores, decided, reasons):
    visits = [
        Visit(hours, "unreadable")
        if score is None
        else Visit(hours, "measured", score=score, band=band(score, 0.3))
        for hours, score in scores.items()
    ]
    site = decide(Place("nickel"), visits)
    assert (site.result.score, site.reasons) == (decided, reasons)


@pytest.mark.parametrize(
    ("places", "warned"),
    [("111 121 132", True), ("111 121 141", False), ("111 121 231", False), ("111 131 151 211 231", True)],
)
def test_many_or_clustered_positives_are_an_angry_back(places, warned):
    assert bool(list(angry_back([Place(place, *map(int, place)) for place in places.split()]))) == warned


def test_the_shipped_forest_says_that_it_is_simulated_and_takes_todays_features():
    model = load_model()
    assert (model.simulated, model.source, tuple(model.single.spec.features)) == (
        True,
        PHOTO_SOURCE,
        RELATIVE,
    )
    assert (len(model.single.trees.roots), list(model.change.spec.hours)) == (200, [48, 72])
