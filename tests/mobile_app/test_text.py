import re
import string
from datetime import date

import pytest
from babel.messages import pofile

from edge.errors import Notice, SkinreadError
from edge.patch.features import RELATIVE
from edge.patch.reading import Driver
from mobile_app import i18n, typed
from mobile_app.features import driver_text
from mobile_app.messages import worded
from mobile_app.tools import catalogue


def test_the_template_has_all_of_the_apps_text():
    with catalogue.TEMPLATE.open("rb") as file:
        kept = pofile.read_po(file)
    own = {text for text, package in catalogue.messages() if package == "mobile_app"}
    assert own <= {message.id for message in kept}, "Run make messages."


def test_a_translation_reaches_the_screens_and_the_runtimes_sentences(nurse, tmp_path):
    def shouted(text):
        parts = string.Formatter().parse(text)
        return "".join(plain.upper() + ("" if name is None else f"{{{name}}}") for plain, name, *_ in parts)

    german = catalogue.template()
    german.locale = "de"
    for message in list(german)[1:]:
        message.string = tuple(map(shouted, message.id)) if message.pluralizable else shouted(message.id)
    (path := tmp_path / "de/LC_MESSAGES/skinread.po").parent.mkdir(parents=True)
    with path.open("wb") as file:
        pofile.write_po(file, german)
    catalogue.update(tmp_path)
    i18n.use_language(["de_AT"], tmp_path)
    try:
        nurse.tap("New prick test", "Example Patient", "common-foods", "MEDICINES", "KETOTIFEN", "DONE")
        nurse.tap("START LEFT ARM", "TYPE SIZES", "TYPE 10", "6", "SAVE", "CANCEL")
        nurse.tap("THE REST ARE FLAT", "ALL ARE FLAT")
        assert nurse.sees("10 SITE(S) WERE READ TOO EARLY")
        names = {"Example Patient", *(site.allergen for site in nurse.test.panel.sites)}
        assert not [
            text
            for text in nurse.texts()
            if text not in names and re.search("[a-z]{4}", text.replace("ketotifen", ""))
        ]
    finally:
        i18n.use_language(["en"])


def test_a_warning_names_its_photo_and_no_option():
    warning = Notice("arm-assumed", "photo 2: The arm's edges weren't both found. Give --arm-mm.")
    assert worded(warning).startswith("Photo 2: ") and "--" not in worded(warning)


def test_every_feature_of_a_photo_has_a_name():
    assert not [name for name in RELATIVE if "_" in driver_text(Driver(f"{name}_change", 0, -0.1))]


@pytest.mark.parametrize("text", ["2014-02-03", "20140203", " 2014/2/3 ", "2014.02.03"])
def test_dates(text):
    assert typed.day(text) == date(2014, 2, 3)


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (typed.day, "03/02/2014"),
        (typed.day, "2014-02-30"),
        (typed.number, "nan"),
        (typed.number, "1.2.3"),
        (typed.millimetres, "15 cm"),
        (typed.whole_number, "4,5"),
        (typed.from_and_to, "15,5 20"),
    ],
)
def test_what_could_be_misread_is_refused(parse, text):
    with pytest.raises(SkinreadError):
        parse(text)
