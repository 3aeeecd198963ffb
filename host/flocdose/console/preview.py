"""A first look at a file, for a person to choose its columns from."""

import re
from dataclasses import dataclass
from pathlib import Path

from flocboard.quantities import DOSE
from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.records.cells import is_clock, is_time, is_words
from flocdose.records.files import open_sheets
from flocdose.records.files.sheets import Sheet
from flocdose.records.options import ReadOptions
from flocdose.records.tables.headings import Heading, key, own_name
from flocdose.records.tables.layout import Layout, find_layout, holds_values
from flocdose.records.tables.tag_rows import as_columns
from flocdose.records.units import stated_basis

DATE, CLOCK = "time", "clock"  # the keys of `guesses` for a date, and a time of day apart from it
ROWS = 5
MOST_COLUMNS = 300

# How a word of a heading starts, in English and Spanish.
_SIGNS = {
    DOSE: r"dos(e|is|ag|if|ing)|alum\b|alumbre|coag|pacl?\b|ferric|sulfato",
    "turbidity": r"turb|ntu\b|unt\b",
    "ph": r"ph\b",
    "conductivity": r"cond|ec\b",
}
_DATES = ("date", "fecha")
_RAW = r"raw|crud|brut|inlet|influent|intake|river|entrada"
_TREATED = r"settl|filt|final|finish|treat|clarif|dosed|outlet|effluent|sedim|decant|tratad|salida"


@dataclass(frozen=True)
class Preview:
    sheets: list[str]  # of a workbook
    sheet: str
    columns: dict[str, str]  # the name by which `read` finds each, and its whole heading
    rows: list[list[str]]
    guesses: dict[str, str]  # a column by what it seems to hold, only where just one does
    basis: str | None  # that the heading of the guessed dose states


def preview(path: Path, sheet: str = "") -> Preview:
    """Of the named sheet, or else of the one in which most can be guessed."""
    sheets = open_sheets(path, ReadOptions())
    tabs = [each.tab for each in sheets if each.tab]
    found = [
        _preview(tabs, each.tab, layout)
        for each in sheets
        if sheet in ("", each.tab)
        for layout in _layouts(each)
    ]
    if not (tables := [each for each in found if len(each.columns) > 1 and each.rows]):
        raise InputError(
            Message(
                "{0} has no table with a row of column names above rows of numbers. Give a "
                "spreadsheet or a CSV file that has one.",
                path,
            )
        )
    return max(tables, key=lambda each: len(each.guesses))


def _layouts(sheet: Sheet) -> list[Layout]:
    """As it stands, and with its names down the side."""
    if layout := find_layout(sheet, []):
        layout = as_columns(sheet, layout)
    turned = layout and sheet.whole and find_layout(sheet.transposed(layout.separator), [])
    return [each for each in (layout, turned) if each and any(map(is_words, each.names))]


def _preview(tabs: list[str], tab: str, layout: Layout) -> Preview:
    named = (at for at, title in enumerate(layout.names[:MOST_COLUMNS]) if title)
    places = {own_name(layout.headings, at): at for at in named}
    columns = {name: _label(name, layout.headings[at]) for name, at in places.items()}
    cells = {name: [cell for cell in layout.cells(at) if cell] for name, at in places.items()}
    clocks = [n for n, own in cells.items() if own and all(map(is_clock, own))]
    times = [n for n, own in cells.items() if 2 * sum(map(is_time, own)) > len(own)]
    times = times or [name for name in columns if _words(name) in _DATES]  # as serial numbers
    numbers = {
        name: _words(columns[name])
        for name, at in places.items()
        if name not in times and (holds_values(layout.sample, at) or not cells[name])
    }
    options = {DATE: [name for name in times if name not in clocks], CLOCK: clocks}
    options |= {name: _fitting(name, numbers) for name in _SIGNS}
    guesses = {name: found[0] for name, found in options.items() if len(found) == 1}
    rows = [
        [row[at] if at < len(row) else "" for at in places.values()] for row in layout.sample[:ROWS]
    ]
    basis = stated_basis(columns[guesses[DOSE]]) if DOSE in guesses else None
    return Preview(tabs, tab, columns, rows, guesses, basis)


def _label(name: str, heading: Heading) -> str:
    """The name, with whatever else the rows above and below it say."""
    group = heading.group if heading.text else ""
    above, *below = ("" if part in name else part for part in (group, *heading.below))
    return " ".join(filter(None, (above, name, *below)))


def _words(label: str) -> str:
    return " ".join(map(key, re.split(r"[\W_]+", label)))


def _fitting(name: str, labels: dict[str, str]) -> list[str]:
    def having(signs: str, columns: list[str]) -> list[str]:
        return [each for each in columns if re.search(rf"\b({signs})", labels[each])]

    found = having(_SIGNS[name], list(labels))
    if name == DOSE:
        readings = having("|".join(signs for each, signs in _SIGNS.items() if each != DOSE), found)
        return [each for each in found if each not in readings]
    return having(_RAW, found) or [each for each in found if each not in having(_TREATED, found)]
