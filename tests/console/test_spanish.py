"""The catalogue has all that the console shows."""

import re

from flocdose.language import catalogue
from tests.console import phrases


def test_every_text_is_translated():
    wanted = phrases.own()
    assert {"Sign out", "Cancelled."} <= wanted
    assert sorted(wanted - set(catalogue("es"))) == []


def test_a_translation_keeps_every_placeholder():
    def names(text):
        return set(re.findall(r"\{\w*\}", text))

    assert [
        text for text, es in catalogue("es").items() if not es or names(text) != names(es)
    ] == []
