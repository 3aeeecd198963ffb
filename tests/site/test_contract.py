"""The firmware's types for the settings, beside the host's schema."""

from typing import get_args, get_type_hints, is_typeddict

import pytest

from flocboard.contract.settings import Points, PumpSpec, Settings
from flocdose.site.schema import DERIVED, NAMED, SECTIONS, UNDER_PUMP

TYPE_OF_KIND = {"number": float, "whole": int, "pin": int, "flag": bool, "points": Points}
TYPE_OF_KIND |= {"text": str, "channel": str}


def test_they_have_the_same_sections():
    assert {*get_type_hints(Settings), *UNDER_PUMP} == {*SECTIONS, DERIVED}


@pytest.mark.parametrize("title", SECTIONS)
def test_each_section_has_the_same_keys_of_the_same_types(title):
    typed = get_type_hints(PumpSpec if title in UNDER_PUMP else Settings)[title]
    typed = get_args(typed)[1] if title in NAMED else typed
    hints = get_type_hints(typed) if is_typeddict(typed) else {}
    assert {key: hint for key, hint in hints.items() if key not in UNDER_PUMP} == {
        each.key: type(each.bounds[0]) if each.kind == "choice" else TYPE_OF_KIND[each.kind]
        for each in SECTIONS[title]
    }
