"""Each refusal that the firmware can make has its words, and reaches a program as it always has."""

import ast
import re
from pathlib import Path

import pytest

import flocboard
from flocdose import refusals
from flocdose.bench import rig
from flocdose.errors import InputError, LinkError, NeedsConfirming
from flocdose.message import worded
from flocdose.units import Units
from tests.firmware.plant import Plant

CALLS = [
    node
    for path in (*Path(flocboard.__file__).parent.rglob("*.py"), Path(rig.__file__))
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8")))
    if isinstance(node, ast.Call)
]


def given(names, place):
    """The text at this place among the arguments of the firmware's calls, with the keywords."""
    for call in CALLS:
        if ast.unparse(call.func).rpartition(".")[2] in names and len(call.args) > place:
            argument = call.args[place]
            argument = argument.left if isinstance(argument, ast.BinOp) else argument
            if isinstance(argument, ast.Constant):
                yield argument.value, {each.arg for each in call.keywords}


def test_the_words_are_for_exactly_the_firmwares_codes_and_use_only_its_values():
    raised = list(given({"Refused", "NeedsConfirming", "Unsaved", "confirm"}, 0))
    assert {code for code, _ in raised} == set(refusals.CODES) >= set(refusals.ON_PANEL)
    for code, keys in raised:
        template, *used = refusals.CODES[code]
        assert set(used) <= {*keys, *refusals._DERIVED, "field"}, code
        assert len(set(re.findall(r"\{(\d)", template))) == len(used), code


@pytest.mark.parametrize(
    "key, function, place",
    [
        ("kind", "named", 3),
        ("job", "require_idle", 0),
        ("subject", "require_unmoved", 0),
        ("what", "confirm_ratio", 0),
    ],
)
def test_each_term_has_its_words(key, function, place):
    terms = {term.removesuffix(".") for term, _ in given({function}, place)}
    assert terms and terms <= set(refusals.TERMS[key])


def test_a_program_gets_the_code_and_a_person_the_sites_units_and_language():
    flow = {"kind": "fixed", "unit": "gpm", "nominal": 220}
    client = Plant({"site.units": "us", "flow": flow}).client
    with pytest.raises(NeedsConfirming) as refusal:
        client.request("flow", m3_h=150)
    error = refusal.value
    assert (error.code, error.values["after"]) == ("large_change", 150)
    assert str(error) == "This more than doubles the flow, from 220 gpm to 660.4 gpm."
    assert worded(error, "es") == "Esto aumenta a más del doble el caudal, de 220 gpm a 660.4 gpm."
    with pytest.raises(InputError, match="must be a number from 1 s to 4 h") as refusal:
        client.request("mode", mode="hand", seconds=20000)
    assert refusal.value.field == "seconds"


def test_older_and_newer_firmware_are_still_understood():
    old = refusals.error_of("confirm", "This more than doubles it.\x1b", Units())
    assert type(old) is NeedsConfirming and str(old) == "This more than doubles it. "
    new = refusals.error_of("failed", {"code": "novel", "field": None, "values": {}}, Units())
    assert type(new) is LinkError and new.code == "novel" and "(novel)" in str(new)
