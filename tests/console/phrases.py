"""The English that the console can show, found in the source."""

import ast
import itertools
import re
import tomllib
from pathlib import Path

import flocboard
import flocdose
from flocdose.bench.scenario_file import SHIPPED
from flocdose.console.refusals import SENTENCE_BREAK
from flocdose.site import meanings
from flocdose.words.describing import TRIM_STATES

HOST, FIRMWARE = (Path(each.__file__).parent for each in (flocdose, flocboard))
# The jobs that an operator meets every day.
DAILY = [
    *(HOST / f"{name}.py" for name in ("typed", "units")),
    *(HOST / "link" / f"{name}.py" for name in ("operating", "calibrating", "backups", "client")),
    *(FIRMWARE / "requests" / f"{name}.py" for name in ("operations", "entries", "calibration")),
]


def own():
    """The console's own texts, and the tables of words that it shows."""
    sources = (HOST / "console").rglob("*.py")
    calls = (call for path in sources for call in _calls(path, {"_", "later"}))
    found = {call.args[0].value for call in calls if isinstance(call.args[0], ast.Constant)}
    found |= {*meanings.SECTIONS.values(), *TRIM_STATES.values()}
    found |= {text for section in meanings.KEYS.values() for text in section.values()}
    return found | {tomllib.loads(each.read_text())["title"] for each in SHIPPED.glob("*.toml")}


def refusals(paths):
    """Each sentence of the errors that these modules raise, with {0} and so on for its figures."""
    names = {"InputError", "LinkError", "Refused", "Unconfirmed", "confirm"}
    calls = (call for path in paths for call in _calls(path, names))
    return {each for call in calls for each in sentences(call.args[0])}


def sentences(node):
    for part in SENTENCE_BREAK.split(_template(node))[::2]:
        if re.search("[a-z]{2}", part):
            numbers = itertools.count()
            yield re.sub(r"\0+", lambda _, n=numbers: f"{{{next(n)}}}", part)


def _template(node):
    if isinstance(node, ast.Constant):
        return str(node.value)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return _template(node.left) + _template(node.right)
    return "".join(map(_template, node.values)) if isinstance(node, ast.JoinedStr) else "\0"


def _calls(path, names):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") in names and node.args:
            yield node
