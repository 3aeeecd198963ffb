"""What a sheet's columns hold, by their headings and first cells: times, values, units or zones."""

import re

from flocdose.records.cells import is_clock, is_time, is_value
from flocdose.records.tables import quality
from flocdose.records.tables.headings import key
from flocdose.records.tables.layout import Layout, holds_values
from flocdose.records.units import unit_named

_UNIT = re.compile(r".*(units?|unitcode|unitofmeasure|uom|einheit|unites?|unidad(es)?)|egu?")
_ZONE = ("tzcd", "tz", "timezone", "utcoffset")
_TIME = re.compile(r"time|date|stamp|fecha|zeit", re.I)


def date_columns(layout: Layout) -> list[int]:
    """Those with dates, written out or as a spreadsheet's day numbers or Unix times."""

    def holds_dates(at: int) -> bool:
        cells = [cell for cell in layout.cells(at) if is_value(cell)]
        serial = r"\d{5}([.,]\d+)?|\d{10}|\d{13}" if _TIME.search(layout.names[at]) else "$"
        dates = [c for c in cells if (is_time(c) and not is_clock(c)) or re.fullmatch(serial, c)]
        return 2 * len(dates) > len(cells)

    return [at for at in range(len(layout.headings)) if holds_dates(at)]


def with_clock(layout: Layout, at: int) -> list[int]:
    """A column of dates, and the next one if that has its times of day."""
    return [at, at + 1] if _holds_clocks(layout, at + 1) else [at]


def value_columns(layout: Layout) -> list[int]:
    """Those with numbers that are neither times nor quality codes."""
    dates = date_columns(layout)
    return [
        at
        for at, name in enumerate(layout.names)
        if holds_values(layout.sample, at)
        and not (at in dates or _holds_clocks(layout, at) or quality.is_heading(name))
    ]


def is_unit_column(layout: Layout, at: int) -> bool:
    """By its heading. "Unit" may also number a plant's filters, so its cells have a say too."""
    cells = list(filter(None, layout.cells(at)))
    fits = not cells or any(map(unit_named, cells)) or len(set(cells)) == 1
    return fits and bool(_UNIT.fullmatch(key(layout.names[at])))


def unit_beside(layout: Layout, at: int) -> int | None:
    """The column that gives this one's unit, row by row."""
    fitting = (each for each in _describing(layout, at) if any(map(unit_named, layout.cells(each))))
    return next((each for each in fitting if is_unit_column(layout, each)), None)


def quality_beside(layout: Layout, at: int) -> list[int]:
    """The columns that say which of this one's readings are bad."""
    return [each for each in _describing(layout, at) if quality.is_heading(layout.names[each])]


def zone_beside(layout: Layout, at: int) -> int | None:
    """The next column, if it gives this one's time zone."""
    own, following, *_ = (*map(key, layout.names[at : at + 2]), "")
    return at + 1 if {following, following.removeprefix(own)} & {*_ZONE} else None


def _describing(layout: Layout, at: int) -> list[int]:
    """The next columns, for as long as each is headed like "Unit", or "Raw NTU quality"."""
    found, own = [], key(layout.names[at])
    for after, name in enumerate(layout.names[at + 1 :], at + 1):
        *subject, last = re.split(r"[\W_]+", name.strip("()[] "))
        kind = key(name).removeprefix(own) if key(name).startswith(own) else key(last)
        about_it = key(name).startswith(own) or own.startswith(key("".join(subject)))
        if not (about_it and (_UNIT.fullmatch(kind) or quality.is_heading(kind))):
            break
        found.append(after)
    return found


def _holds_clocks(layout: Layout, at: int) -> bool:
    cells = [cell for cell in layout.cells(at) if is_value(cell)]
    return 2 * sum(map(is_clock, cells)) > len(cells)
