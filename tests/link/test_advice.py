import re

import pytest

from flocdose.alarms import KINDS
from flocdose.language import LANGUAGES, catalogue
from flocdose.words import describing
from flocdose.words.advice import ADVICE, NAMES, TITLE_LETTERS, UNKNOWN, words


def test_every_kind_of_alarm_has_words():
    assert {row[0] for row in KINDS} <= set(ADVICE)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_words_fit_the_panel_and_name_no_command(language):
    for kind in ADVICE:
        said = words(kind if "." in kind else f"ph.{kind}", language)
        assert 0 < len(said.title) <= TITLE_LETTERS
        assert not re.search(r"[{}`]|flocdose|--", "".join(said))


def test_everything_is_in_spanish_too():
    spanish = catalogue("es")
    for text in [*NAMES.values(), *UNKNOWN, *(text for each in ADVICE.values() for text in each)]:
        assert spanish[text] and spanish[text].count("{}") == text.count("{}")


def test_the_subject_is_named_in_the_language():
    assert words("turbidity.fault", "es").meaning.startswith("La sonda de turbidez ")
    assert words("ph.frozen")[:2] == ("Reading stuck", "pH")
    assert words("trim.frozen")[:2] == ("Trim meter stuck", "")
    assert words("my_probe.offline").subject == "my_probe"
    assert words("from.newer_firmware").title == "Unknown alarm"


def test_a_dose_is_described_before_the_model_has_answered():
    pump = {"model_mg_l": None, "storm_mg_l": None, "jar_mg_l": 20.0, "trim_mg_l": 22.0}
    assert describing.movers(pump) == []
    assert describing.movers(pump | {"model_mg_l": 20.0}) == ["the trim"]
