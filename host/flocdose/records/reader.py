"""The one reader behind every command."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from unicodedata import normalize

import numpy as np
import pandas as pd

from flocdose.errors import InputError
from flocdose.records import clocks
from flocdose.records.cells import quoted, unmarked
from flocdose.records.dates import evident_order
from flocdose.records.decimals import Decimals
from flocdose.records.files import open_sheets
from flocdose.records.headings import Wanted
from flocdose.records.layout import Layout, find_layout
from flocdose.records.numbers import convert, read_numbers
from flocdose.records.options import ReadOptions
from flocdose.records.rows import Origin, Records
from flocdose.records.stamps import NO_ZONE
from flocdose.records.tables import Column, Table, gather
from flocdose.records.times import read_times, split_times
from flocdose.records.units import HELD_IN, Unit
from flocdose.wording import counted


@dataclass
class _Read:
    values: np.ndarray
    heading: str
    unit: Unit | None = None


def read(
    paths: Sequence[Path],
    columns: Mapping[str, str | Sequence[str]],
    *,
    time: Sequence[str] = (),
    optional: Collection[str] = (),
    text: Collection[str] = (),
    options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
) -> Records:
    """Read files as one series: one row per data row, in file order.

    `columns` maps each name to a heading, or to several tried in order. A name in `optional`
    that no file has is absent from the result; "time" there does the same for `time`. Names in
    `text` are read as strings ("" when blank), all others as numbers (NaN when blank).
    """
    named = [
        Wanted(
            name,
            (given,) if isinstance(given, str) else tuple(given),
            "text" if name in text else "number",
            name in optional,
        )
        for name, given in columns.items()
    ]
    timed = [Wanted("time", (given,), "time", "time" in optional) for given in dict.fromkeys(time)]
    _check_request([Path(path) for path in paths], columns, options)
    skipped: list[str] = []
    tables = [t for path in paths for t in _tables(Path(path), named + timed, options, skipped)]
    summary: list[str] = []
    times = _times(tables, timed, options, summary)
    parts = [_values(table, named, options) for table in tables]
    values, units, headings = {}, {}, {}
    for name in columns:
        if found := [part[name] for part in parts if name in part]:
            units[name] = _common_unit(name, found)
            headings[name] = found[0].heading
            blank = np.array("", object) if name in text else np.nan
            series = [
                part.pop(name).values if name in part else np.full(len(table.lines), blank)
                for table, part in zip(tables, parts, strict=True)
            ]
            values[name] = series[0] if len(series) == 1 else np.concatenate(series)
    count = sum(len(table.lines) for table in tables)
    return Records(
        pd.DataFrame(values, pd.RangeIndex(count), copy=False),
        None if times is None else pd.Series(times, name="time", copy=False),
        units,
        headings,
        [*(note for table in tables for note in _notes(table)), *skipped, *summary],
        tuple(Origin(table.sheet.name, table.sheet.row_word, table.lines) for table in tables),
    )


def _check_request(paths: list[Path], names: Collection[str], options: ReadOptions) -> None:
    if not paths:
        raise InputError("Give at least one file to read.")
    resolved = [path.resolve() for path in paths]
    for at, path in enumerate(resolved):
        if path in resolved[:at]:
            raise InputError(f"{paths[at]} is given twice. Give each file once.")
    for name in options.units:
        if name not in (*names, "time"):
            raise InputError(f"--unit names {name}, which is not read. Use {', '.join(names)}.")


def _tables(
    path: Path, wanted: list[Wanted], options: ReadOptions, skipped: list[str]
) -> Iterator[Table]:
    """The sheets of a file that have the columns, and rows under them."""
    problems: list[tuple[int, str]] = []
    any_read = False
    for sheet in open_sheets(path, options):
        if not (layout := find_layout(sheet, wanted)):
            continue
        present = sum(map(bool, layout.found.values()))
        problem = layout.problem() or (None if present else "has none of the columns.")
        if not problem:
            if len((table := gather(sheet, layout)).lines):
                any_read = True
                yield table
                continue
            problem = "has no rows of data under its headings."
        elif options.sheets or any(len(found) > 1 for found in layout.found.values()):
            raise InputError(f"{sheet.name} {problem}")
        problems.append((present, f"{sheet.name} {problem}"))
    if not any_read:
        empty = (0, f"{path} is empty. Export or save it again.")
        raise InputError(max(problems, key=lambda each: each[0], default=empty)[1])
    skipped += [f"Not read: {problem.split('. ')[0].rstrip('.')}." for _, problem in problems]


def _column(table: Table, wanted: Wanted) -> Column | None:
    found = table.layout.found[wanted]
    return table.columns[found[0]] if found else None


def _times(
    tables: list[Table], timed: list[Wanted], options: ReadOptions, notes: list[str]
) -> np.ndarray | None:
    by_table = [[_column(table, wanted) for wanted in timed] for table in tables]
    if not timed or not all(map(all, by_table)):
        return None
    written = [
        split_times(table, list(filter(None, columns)), options.units.get("time"))
        for table, columns in zip(tables, by_table, strict=True)
    ]
    orders = [options.date_order or evident_order(w.table, w.column, w.stamps) for w in written]
    times, zones = [], []
    for each, order in zip(written, orders, strict=True):
        # Exports with the same headings come from one program, so one can speak for another.
        alike = {
            other_order
            for other, other_order in zip(tables, orders, strict=True)
            if other_order and _titles(other.layout) == _titles(each.table.layout)
        }
        times.append(read_times(each, order or (alike.pop() if len(alike) == 1 else None)))
        zones.append(each.stamps["zone_min"].copy())
        if options.time_zone:
            local = zones[-1] == NO_ZONE
            zones[-1][local] = clocks.zone_offsets(times[-1][local], options.time_zone)
    del written, each
    series = clocks.steady(np.concatenate(times), np.concatenate(zones), notes)
    notes += clocks.describe(series)
    return series.astype("M8[ns]")


def _titles(layout: Layout) -> list[str]:
    return [heading.title for heading in layout.headings]


def _values(table: Table, named: list[Wanted], options: ReadOptions) -> dict[str, _Read]:
    columns = {wanted: column for wanted in named if (column := _column(table, wanted))}
    numeric = [column for wanted, column in columns.items() if wanted.role == "number"]
    decimals = Decimals(table, numeric, options.decimal)
    part, sources = {}, []
    for wanted, column in columns.items():
        name, title = wanted.name, column.heading.title
        if wanted.role == "text":
            part[name] = _Read(_texts(column), title)
        else:
            values, unit = read_numbers(table, column, name, decimals, options)
            part[name] = _Read(values, title, unit)
        sources.append(_source(name, part[name], wanted.role))
    if sources:
        table.notes.insert(0, "; ".join(sources) + ".")
    table.columns.clear()
    return part


def _texts(column: Column) -> np.ndarray:
    cells = np.array([cell for piece in column.cells() for cell in piece], object)
    codes, distinct = pd.factorize(cells)
    return np.array([normalize("NFC", unmarked(cell)) for cell in distinct], object)[codes]


def _source(name: str, column: _Read, role: str) -> str:
    """Where a name's values came from, and in what unit."""
    said = f"{name} from {quoted(column.heading)}"
    held = HELD_IN.get(name)
    if role == "text" or name == "ph" or not (held or column.unit):
        return said
    if column.unit:
        converted = f" converted to {held}" if held and held != column.unit.label else ""
        return f"{said} ({column.unit.label}{converted})"
    return f"{said} (taken as {held})"


def _common_unit(name: str, found: list[_Read]) -> str:
    """The unit of a name's series. Files that differ are converted to the first one's."""
    if name in HELD_IN:
        return HELD_IN[name]
    stated = [(each, each.unit) for each in found if each.unit]
    for each, unit in stated[1:]:
        first = stated[0][1]
        if unit.kind != first.kind:
            raise InputError(
                f"{name} is in {first.label} in one file and in {unit.label} in another. Convert "
                f"one of them, or if they are the same, give --unit {name}={first.label}."
            )
        each.values = convert(each.values, unit, first)
    return stated[0][1].label if stated else ""


def _notes(table: Table) -> list[str]:
    sheet, layout = table.sheet, table.layout
    where = f", under the headings on {sheet.row_word} {layout.line}" if layout.line > 1 else ""
    opening = f"Read {counted(len(table.lines), 'row')} from {sheet.name}{where}."
    return [opening, *(f"  {note}" for note in table.notes)]
