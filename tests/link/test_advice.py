import re

import pytest

from flocboard.contract.alarms import CALL, KINDS, NOTICE, STATUS
from flocdose.language import LANGUAGES, catalogue
from flocdose.words.advice import ADVICE, TITLE_LETTERS, words
from flocdose.words.alarm_texts import CALLS, NOTICES, STATUSES
from tests.link import phrases


def test_every_kind_of_alarm_has_words_under_a_reason_for_its_urgency():
    groups = {CALL: CALLS, NOTICE: NOTICES, STATUS: STATUSES}
    worded = [(k, urgency) for urgency in groups for ks in groups[urgency].values() for k in ks]
    assert sorted(worded) == sorted((kind.name, kind.urgency) for kind in KINDS)


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_words_fit_the_panel_and_name_no_command(language):
    for kind in ADVICE:
        said = words(kind if "." in kind else f"ph.{kind}", language)
        assert 0 < len(said.title) <= TITLE_LETTERS
        assert not re.search(r"[{}`]|flocdose|--", "".join(said))


def test_everything_is_in_spanish_too():
    wanted, spanish = [*phrases.of_alarms(), *phrases.of_messages()], catalogue("es")
    assert len(wanted) > 300 and [text for text in wanted if not spanish.get(text)] == []
    for text in wanted:
        assert sorted(re.findall(r"\{\d\}", spanish[text])) == re.findall(r"\{\d\}", text)


def test_the_subject_is_named_in_the_language():
    assert words("turbidity.fault", "es").meaning.startswith("La sonda de turbidez ")
    assert words("ph.frozen")[:2] == ("Reading stuck", "pH")
    assert words("trim.frozen")[:2] == ("Trim meter stuck", "")
    assert words("my_probe.offline").subject == "my_probe"
    assert words("from.newer_firmware").title == "Unknown alarm"
