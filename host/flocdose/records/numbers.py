"""Turn a column's cells into numbers in the unit that its name is held in."""

import numpy as np
import pandas as pd

from flocboard.quantities import QUANTITIES
from flocdose.errors import InputError
from flocdose.records.cells import Number, is_missing, number, quoted
from flocdose.records.decimals import Decimals
from flocdose.records.options import ReadOptions
from flocdose.records.sheets import cell_starts
from flocdose.records.tables import Column, Table
from flocdose.records.units import HELD_IN, Unit, unit_named

NEGATIVE_CODES = (
    -999,
    -999.9,
    -999.99,
    -6999,
    -7999,
    -9999,
    -9999.9,
    -32767,
    -32768,
    -99999,
    -999999,
)
POSITIVE_CODES = (6999, 7999, 9999, 99999, 999999)
SENSOR_ZERO_NTU = 2.0  # how far below zero a turbidity sensor reads in clean water

# Typical readings that no river gives in the standard unit, and many do in another.
_LOOKS_LIKE = {"conductivity": (0.005, 5, "mS/cm"), "temperature": (40, 110, "F")}

_PLAIN, _UNREADABLE, _BELOW, _ABOVE, _OWN_UNIT = 0, 1, 2, 4, 8


def read_numbers(
    table: Table, column: Column, name: str, decimals: Decimals, options: ReadOptions
) -> tuple[np.ndarray, Unit | None]:
    """The column's values, and the unit that the file has them in."""
    reader = _Reader(table, column, name, decimals, _column_unit(table, column, name, options))
    values, flags = reader.read()
    if np.isnan(values).all() and (flags == _UNREADABLE).any():
        row = int(np.argmax(flags == _UNREADABLE))
        raise InputError(
            f"{table.place(row)}: {quoted(column.heading.title)} holds no numbers, only text such "
            f"as {quoted(column.cell(row))}. Name the column that holds {name}. If the file has "
            "a row for each tag, export it with one column for each tag."
        )
    codes = _fault_codes(values, name)
    values[codes] = np.nan
    table.note(column, codes, "read as blank, being a logger's fault code")
    table.note(column, flags == _UNREADABLE, "read as blank, not being a number")
    table.note(column, flags & _BELOW > 0, "read as half that detection limit")
    table.note(column, flags & _ABOVE > 0, "read as that limit")
    if name in HELD_IN and reader.unit:
        values = convert(values, reader.unit, Unit("", HELD_IN[name]))
    elif name in _LOOKS_LIKE:
        _refuse_if_another_unit(table, column, name, values)
    if name == "turbidity":
        clean = (values < 0) & (values >= -SENSOR_ZERO_NTU)
        values[clean] = 0.0
        table.note(column, clean, "read as 0, being a sensor's offset in clean water")
    return values, reader.unit


def convert(values: np.ndarray, unit: Unit, to: Unit) -> np.ndarray:
    scale, offset = unit.to(to)
    # Rounding makes 0.754 mS/cm exactly 754 uS/cm, and 32 F exactly 0 C.
    return values if (scale, offset) == (1, 0) else np.round(values * scale + offset, 10)


def _column_unit(table: Table, column: Column, name: str, options: ReadOptions) -> Unit | None:
    if given := options.units.get(name):
        unit = unit_named(given, name) or Unit(given, given)
        if name in HELD_IN and unit.kind != HELD_IN[name]:
            raise InputError(f"--unit {name}={given}: {_cannot_convert(given, name)}")
        return unit
    stated = column.heading.unit(name)
    if stated and name in HELD_IN and stated.kind != HELD_IN[name]:
        raise _wrong_kind(table.sheet.name, column, stated, name)
    return stated


def _refuse_if_another_unit(table: Table, column: Column, name: str, values: np.ndarray) -> None:
    low, high, other = _LOOKS_LIKE[name]
    doubtful = (values > low) & (values < high)
    if 2 * doubtful.sum() > np.count_nonzero(~np.isnan(values)):
        raise InputError(
            f"{table.sheet.name}: {quoted(column.heading.title)} states no unit, and readings such "
            f"as {values[doubtful][0]:g} look more like {other} than {HELD_IN[name]}. Give --unit "
            f"{name}={other} or --unit {name}={HELD_IN[name]}."
        )


def _cannot_convert(label: str, name: str) -> str:
    return f"{name} is held in {HELD_IN[name]}, and {label} does not convert to that."


def _wrong_kind(place: str, column: Column, unit: Unit, name: str) -> InputError:
    return InputError(
        f"{place}: {quoted(column.heading.title)} is in {unit.label}, but "
        f"{_cannot_convert(unit.label, name)} Choose a column in {HELD_IN[name]}, or give it "
        f"another name than {name} to use it as a plain number. If the file's unit is wrong, "
        f"state the true one, as in --unit {name}={HELD_IN[name]}."
    )


def _fault_codes(values: np.ndarray, name: str) -> np.ndarray:
    codes = np.isin(values, NEGATIVE_CODES) | (np.abs(values) > 1e29)
    for code in POSITIVE_CODES:
        if (equal := values == code).any():
            # A flow or a counter may really pass through 7999.
            near = (np.abs(values - code) < code / 5) & ~equal
            if (name in QUANTITIES and name != "flow") or not near.any():
                codes |= equal
    return codes


def _plain_numbers(text: str) -> np.ndarray:
    """Cells such as -12.5, a character position at a time. Empty is NaN, anything else infinite.

    Up to 15 digits, both the whole number and its power of ten are exact, and so is their quotient.
    """
    codes, starts = cell_starts(text)
    ends = np.append(starts[1:], len(codes)) - 1
    negative = codes[starts] == ord("-")
    starts = starts + negative
    lengths = ends - starts
    whole = np.zeros(len(starts))
    digits, points, decimals = np.zeros((3, len(starts)), np.int8)
    for offset in range(min(lengths.max(), 15)):
        code = codes[np.minimum(starts + offset, ends)]
        digit = (code >= 48) & (code <= 57)
        whole = np.where(digit, whole * 10 + (code - 48), whole)
        digits += digit
        decimals += digit & (points > 0)
        points += code == ord(".")
    values = np.where(negative, -whole, whole) / (10.0 ** np.arange(16))[decimals]
    values[(digits + points != lengths) | (points > 1) | (digits == 0)] = np.inf
    values[lengths == 0] = np.nan
    return values


class _Reader:
    def __init__(
        self, table: Table, column: Column, name: str, decimals: Decimals, unit: Unit | None
    ) -> None:
        self.table, self.column, self.name, self.decimals = table, column, name, decimals
        self.unit = unit
        self.unit_from_cells = False

    def read(self) -> tuple[np.ndarray, np.ndarray]:
        values = np.empty(len(self.table.lines))
        flags = np.zeros(len(values), np.uint8)
        start = 0
        for piece in self.column.pieces:
            part = _plain_numbers(self._for_float(piece))
            values[start : start + len(part)] = part
            if len(rest := np.flatnonzero(np.isinf(part))):
                cells = np.array(piece.split("\n"), object)[rest]
                values[start + rest], flags[start + rest] = self._each(cells, start + rest)
            start += len(part)
        self._check_cell_units(values, flags)
        values[np.isinf(values)] = np.nan
        return values, flags

    def _for_float(self, text: str) -> str:
        """Cells rewritten so that float() reads each one rightly or refuses it."""
        text = text.replace("_", "?")
        if "." in text and self.decimals.mark(self.column, ".") != "point":
            text = text.replace(".", "?")
        if "," in text and self.decimals.mark(self.column, ",") == "comma":
            text = text.replace(",", ".")
        return text

    def _each(self, cells: np.ndarray, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        codes, distinct = pd.factorize(cells)
        first_rows = rows[np.unique(codes, return_index=True)[1]]
        values, flags = np.empty(len(distinct)), np.zeros(len(distinct), np.uint8)
        for at, ready in enumerate(self._for_float("\n".join(distinct)).split("\n")):
            try:
                values[at] = float(ready)
            except ValueError:
                cell = distinct[at]
                if found := number(cell):
                    values[at], flags[at] = self._value(found, cell, first_rows[at])
                else:
                    values[at], flags[at] = np.nan, _PLAIN if is_missing(cell) else _UNREADABLE
        return values[codes], flags[codes]

    def _value(self, found: Number, cell: str, row: int) -> tuple[float, int]:
        value = found.as_comma if found.as_point is None else found.as_point
        if found.ambiguous:
            mark = self.decimals.mark(self.column, "," if "," in cell else ".")
            if mark is None:
                raise InputError(
                    f"{self.table.place(row)}: {quoted(cell)} in "
                    f"{quoted(self.column.heading.title)} could be {found.as_point:g} or "
                    f"{found.as_comma:g}. Give the decimal mark: --decimal point for the first, "
                    "--decimal comma for the second."
                )
            value = found.as_point if mark == "point" else found.as_comma
        assert value is not None
        flag = {"": _PLAIN, "<": _BELOW, ">": _ABOVE}[found.limit]
        value /= 2 if flag == _BELOW else 1
        if found.unit and (own := unit_named(found.unit, self.name)):
            if own.kind != HELD_IN.get(self.name, (self.unit or own).kind):
                if self.name not in HELD_IN:
                    return np.nan, _UNREADABLE
                place = self.table.place(row)
                raise _wrong_kind(place, self.column, own, self.name)
            if self.unit is None:
                self.unit, self.unit_from_cells = own, True
            scale, offset = own.to(self.unit)
            return value * scale + offset, flag | _OWN_UNIT
        return value, flag

    def _check_cell_units(self, values: np.ndarray, flags: np.ndarray) -> None:
        """Where the cells alone give a unit that needs converting, all of them must give it."""
        bare = ~np.isnan(values) & (flags & _OWN_UNIT == 0) & (values > -999)
        unit = self.unit
        if self.unit_from_cells and unit and unit.label != unit.kind and bare.any():
            row = int(np.argmax(bare))
            raise InputError(
                f"{self.table.place(row)}: {quoted(self.column.cell(row))} has no unit, while "
                f"other cells are in {unit.label}. Give its unit with --unit {self.name}=UNIT."
            )
