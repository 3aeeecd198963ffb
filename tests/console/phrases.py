"""The console's own English, found in its source."""

import ast
import tomllib
from pathlib import Path

import flocdose.console
from flocdose.bench.scenario_file import SHIPPED
from flocdose.message import msgids

SOURCE = Path(flocdose.console.__file__).parent


def own():
    """A page's text is translated whole. A message or an error goes a sentence at a time."""
    found = {tomllib.loads(each.read_text())["title"] for each in SHIPPED.glob("*.toml")}
    for path in SOURCE.rglob("*.py"):
        for call in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            name = isinstance(call, ast.Call) and call.args and getattr(call.func, "id", "")
            if name in ("_", "later", "Message") and isinstance(call.args[0], ast.Constant):
                text = call.args[0].value
                found |= set(msgids(text)) if name == "Message" else {text}
    return found
