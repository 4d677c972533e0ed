import pytest

from edge.errors import SkinreadError
from edge.panels import BUILT_IN_PANELS, PanelSite, load_panel
from edge.panels.names import control_named, is_food


@pytest.fixture
def panel_from(tmp_path):
    def load(text):
        (tmp_path / "ours.csv").write_text(text, "utf-8")
        return load_panel(tmp_path / "ours.csv")

    return load


@pytest.mark.parametrize("name", BUILT_IN_PANELS)
def test_built_in_panels_follow_the_strips_numbers(name):
    sites = load_panel(name).sites
    numbers = [(site.strip - 1) * 10 + (site.column - 1) * 5 + site.row for site in sites]
    assert numbers == list(range(1, len(sites) + 1))
    assert [site.control for site in sites if site.control] == ["histamine", "saline"]


def test_built_in_panels_know_their_foods():
    assert [site.food for site in load_panel("europe-inhalant").sites] == [False] * 20
    assert [site.food for site in load_panel("common-foods").sites] == [False, *[True] * 8, False]


def test_a_users_panel(panel_from):
    panel = panel_from(
        "Allergen;Row;Col;Food;Skip\nPeanut;1;1;;\ncat;2;1;;x\nquorn;8;3;yes;\nrye;1;2;no;no\n"
    )
    assert (panel.name, panel.names_strips) == ("ours", False)
    assert panel.sites == (
        PanelSite("Peanut", 1, 1, food=True),
        PanelSite("cat", 2, 1, tested=False),
        PanelSite("quorn", 8, 3, food=True),
        PanelSite("rye", 1, 2),
    )


def test_two_arms_may_repeat_positions_and_controls(panel_from):
    panel = panel_from("allergen,row,column,strip\nhistamine,1,1,1\nhistamine,1,1,2\n")
    assert panel.names_strips
    assert [site.strip for site in panel.sites] == [1, 2]


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("cat,1,1\ndog,1,1", "line 3: row 1, column 1 is already taken by line 2"),
        ("cat,0,1", 'row "0" is no position'),
        ("cat,1.5,1", 'row "1.5" is no position'),
        ("cat,1,", 'column "" is no position'),
        ("cat,1,1,2\ndog,2,1,", 'strip "" is no position'),
        (",1,1", "no name"),
        ("Control 1,1,1", "either control"),
        ("histamine (negative control),1,1", "either control"),
        ("cat,1,1,1,maybe", 'skip "maybe" is neither yes nor no'),
    ],
)
def test_refused_panels(panel_from, rows, cause):
    with pytest.raises(SkinreadError, match=cause):
        panel_from(f"allergen,row,column,strip,skip\n{rows}\n")


@pytest.mark.parametrize("mark", ["", "-", "x"])
def test_a_site_left_unticked_is_never_taken_as_pricked(panel_from, mark):
    ticked = "allergen,row,column,tested\ncat,1,1,✓\npeanut,2,1,"
    assert [site.tested for site in panel_from(f"{ticked}no").sites] == [True, False]
    with pytest.raises(SkinreadError, match=f'line 3: tested "{mark}" could mean either'):
        panel_from(ticked + mark)


def test_an_unknown_panel_lists_the_built_in_ones():
    with pytest.raises(SkinreadError, match="europe-inhalant or common-foods"):
        load_panel("europe")


@pytest.mark.parametrize(
    ("control", "names"),
    [
        (
            "histamine",
            "HISTAMINE|Histamine - 10 mg/ml|histamine in saline|Histamine (+)|1. Histamin|Istamina",
        ),
        ("histamine", "Positive control|pos. ctrl|Control (+)|+ve control|+|Positivkontrolle|Témoin positif"),
        ("histamine", "Positive control (histamine)|positive|left arm histamine"),
        ("saline", "Saline|0.9% NaCl|normal saline|Glycerol-saline|Diluent|Sérum physiologique|Saline (-)"),
        ("saline", "Glycerinated saline|50% glycerinated saline|Buffered saline|phenolated saline"),
        ("saline", "Negative control|neg|control -|-ve control|Negativkontrolle|Control negativo"),
        (
            None,
            "amoxicillin in saline|antihistamine|Artemia salina|Histoplasma|possum|cat control",
        ),
    ],
)
def test_controls_as_people_type_them(control, names):
    assert {name: control_named(name) for name in names.split("|")} == dict.fromkeys(
        names.split("|"), control
    )


def test_foods_are_told_from_their_pollens():
    foods = ["Peanuts", "cow’s milk", "Egg (white)", "tomatoes", "Erdnuß", "hazelnut", "tree nut mix"]
    others = ["hazel", "walnut pollen", "rye grass", "chicken feathers", "flour mite", "cat"]
    assert [name for name in foods + others if is_food(name)] == foods
