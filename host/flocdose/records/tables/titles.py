"""What the rows around a table say about it: a column's unit, or the day that it covers."""

import re

from flocdose.records.cells import is_time
from flocdose.records.tables.headings import Heading
from flocdose.records.tables.layout import Layout
from flocdose.records.units import HELD_IN, Unit, split_heading, unit_named

_UNIT_LABEL = r"(?:units?|uom|einheit|unit\u00e9s?|unidad(?:es)?)\b"
_RANGE_LABEL = r"(?:(?:measur\w+ )?range|span|scale|(?:mess)?bereich|rango|plage)\b"
_LABEL = rf"(?:{_UNIT_LABEL}|{_RANGE_LABEL})"  # of a line that may give a unit
_RANGE = r"[-+]?[\d.,]+ ?(?:-|\u2013|~|\.{2,3}|to|a|bis) ?[-+]?[\d.,]+"
_DATE_LABEL = r"(?:date|day|datum|fecha|data|d\u00eda|\u65e5\u671f)\b"
_LINES_AFTER_NAME = 3


def unit_above(layout: Layout, heading: Heading, name: str) -> Unit | None:
    """The unit in the column's own cells higher up, or after its name, or in a list of units."""
    kind, rows = HELD_IN.get(name), []
    if heading in layout.headings:  # a tag has no column of its own
        at = layout.headings.index(heading)
        rows = [row for row in layout.titles if sum(map(bool, row)) > 1 and len(row) > at]
    for row in rows:
        labelled = re.match(rf"\W*{_UNIT_LABEL}\W*$", row[0], re.I)
        if labelled and len(row) == len(layout.headings) and (unit := unit_named(row[at], name)):
            return unit
    text = "\n".join("\t".join(row) for row in (*layout.titles, *layout.remarks))
    own = {name, split_heading(heading.title, name)[0].lower()}
    every = own | {split_heading(each.title)[0].lower() for each in layout.headings[:100]}
    names = "|".join(map(re.escape, sorted(filter(None, every), key=len, reverse=True)))
    parts = re.split(rf"(?<![\w/])({names})(?![\w/])", text, flags=re.I)
    for mention, after in zip(parts[1::2], parts[2::2], strict=True):
        if mention.lower() in own:
            line, *below = after.split("\n")[: _LINES_AFTER_NAME + 1]
            lines = [line, *(each for each in below if re.match(rf"\W*{_LABEL}", each, re.I))]
            for unit in _units(" \t".join(lines), name):
                if unit.kind == (kind or unit.kind):
                    return unit
            stated = [each for each in lines[1:] if re.match(rf"\W*{_UNIT_LABEL}", each, re.I)]
            if stated and (other := _units(stated[0], name)):
                return other[0]
    if kind in (None, "mg/L"):  # many columns share these, so a unit must be tied to its own
        return None
    listed = _units("\t".join(re.findall(rf"\b{_LABEL}.*", text, re.I)), name)
    listed += filter(None, (unit_named(row[at], name) for row in rows if len(row[at]) > 1))
    found = {unit.scale: unit for unit in listed if unit.kind == kind}
    return found.popitem()[1] if len(found) == 1 else None


def _units(text: str, name: str) -> list[Unit]:
    """The units among words.

    One after a single number belongs to that number, as in 'capacity 5 MGD'. One after an
    instrument's range, as in '0-80 mS/cm', is that of its readings.
    """
    breaks = rf"{_RANGE}|[\t:=,;()\[\]]|\b(?:in|en|and|is|are|{_UNIT_LABEL})\b"
    phrases = re.split(breaks, text, flags=re.I)
    return [unit for phrase in phrases if (unit := unit_named(phrase, name))]


def date_above(layout: Layout) -> str:
    """The one date that stands above the table, alone or as 'Date: 13/02/2024'."""
    text = "\n".join("\t".join(filter(None, row)) for row in layout.titles)
    form = rf"(?:^|\t){_DATE_LABEL}[ \t:\uff1a]*([^\t\n]+)|^(\d[^\t\n]*)$"
    dates = set(filter(is_time, map("".join, re.findall(form, text, re.I | re.M))))
    return dates.pop() if len(dates) == 1 else ""


def has_date_lines(layout: Layout) -> bool:
    """Whether lines such as 'Date: 051723' stand among the first rows."""
    lines = (" ".join(row) for row in layout.sample)
    return any(re.match(rf"\W*{_DATE_LABEL}.*\d", line, re.I) for line in lines)
