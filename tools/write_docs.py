"""Rewrite the tables that the docs take from the code: python -m tools.write_docs [PAGE...]"""

import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

from flocboard.contract.alarms import KINDS
from flocboard.control import alarms
from flocboard.modbus import registers
from flocboard.quantities import MODES
from flocdose.words.advice import ADVICE, words
from tools import settings_tables

DOCS = Path(__file__).parents[1] / "docs"
MARK = "<!-- tools/write_docs.py writes the rest of this page. -->\n"
_TYPES = {"H": "uint16", "I": "uint32", "f": "float32"}
_CONTACT = {
    alarms.OPENS: "Opens",
    alarms.OPENS_UNANSWERED: "Opens if unanswered",
    alarms.OPENS | alarms.LATCHED: "Opens, latched",
}


def _table(headings: str, rows: Iterable[Iterable[object]]) -> str:
    lines = [headings.split(", "), ["---"] * len(headings.split(", ")), *rows]
    return "".join(f"| {' | '.join(map(str, line))} |\n" for line in lines)


def settings() -> Iterator[str]:
    return (part if isinstance(part, str) else _table(*part) for part in settings_tables.settings())


def alarm_table() -> Iterator[str]:
    rows = []
    for row in sorted(KINDS, key=lambda row: row[4]):
        kind, severity, flags, delay, bit = row
        name = {"storm": "turbidity.storm", "stopped": "ph_correction.stopped"}.get(kind, kind)
        name = f"NAME.{kind}" if "{0}" in "".join(ADVICE[kind]) else name
        wait = f"{delay} s" if isinstance(delay, int) else f"`{delay}`"
        wait = "its `delay_s`" if kind in ("limit", "settled_turbidity.limit") else wait
        contact = _CONTACT.get(flags & ~alarms.CALLS, "")
        if kind in ("fault", "expired", "erratic"):
            contact = "For turbidity, opens if unanswered"
        said, calls = words(name), "Yes" * alarms.calls(row)
        rows.append([f"`{name}`", bit, severity, wait, calls, contact, said.meaning, said.action])
    yield _table("Alarm, Bit, Class, After, Calls, Contact, Meaning, What to do", rows)


def register_map() -> Iterator[str]:
    modes = ", ".join(f"{number} {mode}" for number, mode in enumerate(MODES))
    flags = ", ".join(f"bit {bit} {flag}" for bit, flag in enumerate(registers.FLAGS))
    yield f"`mode` is {modes}. `flags` has {flags}.\n"
    for title, rows in (("Input", registers.input_rows()), ("Holding", registers.holding_rows())):
        yield f"## {title} registers\n"
        found = ([at, _TYPES[code], f"`{name}`"] for at, code, name in rows)
        yield _table("Address, Type, Value", found)


def pages() -> dict[Path, str]:
    """Each page as it should be."""
    found = {}
    for name, parts in (
        ("engineer/settings", settings),
        ("operator/alarms", alarm_table),
        ("engineer/modbus", register_map),
    ):
        path = DOCS / f"{name}.md"
        opening = path.read_text(encoding="utf-8").partition(MARK)[0]
        found[path] = "\n".join([opening + MARK, *parts()])
    return found


if __name__ == "__main__":
    for path, text in pages().items():
        if path.stem in (sys.argv[1:] or [path.stem]):
            path.write_text(text, encoding="utf-8", newline="\n")
