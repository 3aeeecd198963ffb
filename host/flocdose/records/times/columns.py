"""Read a table's time from one column or several, or with the date from the sheet's name."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from flocdose.message import Message, flag
from flocdose.records.options import DateOrder, ReadOptions
from flocdose.records.tables.headings import Heading
from flocdose.records.tables.table import Column
from flocdose.records.tables.titles import date_above, has_date_lines
from flocdose.records.times.day_order import read_days
from flocdose.records.times.figures import bare_numbers, clocks_from, dates_from
from flocdose.records.times.shifts import past_midnight
from flocdose.records.times.spelling import (
    BLANK,
    NO_DATE,
    NO_YEAR,
    YMD,
    Written,
    month_named,
    split,
)
from flocdose.records.times.zones import NO_ZONE, offset_min

_NO_YEAR = Message(
    'a whole date: it has no year. Add one, or give a {0} such as "%m-%d %H:%M"',
    flag("--time-format"),
)
_CLOCK_ONLY = Message(
    "a date. If that is apart, give {0} for each; for elapsed times, {1} time=s",
    flag("--time"),
    flag("--unit"),
)
_DATE_LINES = Message(
    "a date. The dates stand on lines of their own among the rows: give them a column"
)
_NOT_A_DATE = Message(
    "a date such as 2024-01-31 13:30. Check {0} and {1}, or spell it out with {2}. For elapsed "
    "times, give their unit, as in {3} time=s",
    flag("--time"),
    flag("--date-order"),
    flag("--time-format"),
    flag("--unit"),
)


def split_times(columns: Sequence[Column], options: ReadOptions) -> Written:
    form = options.time_format
    if form and (whole := split(_merged(columns, " "), form)).formatted:
        return whole
    if len(columns) > 2:  # year, month, day, and perhaps hour, minute and second
        columns = [_merged(columns[:3], " "), *([_merged(columns[3:], ":")] if columns[3:] else [])]
    written, *clocks = sorted((split(each, form) for each in columns), key=_dated, reverse=True)
    dates_from(written, options.units.get("time"))
    if not clocks and not (written.form >= YMD).any():
        written, *clocks = _dated_by_sheet(written)
    for clock in clocks:
        _add_clock(written, clock)
    heading = " ".join(column.heading.title for column in columns).lower()
    if zone := re.search(r"(?<![a-z])(?:utc|gmt)(?![a-z]) ?([-+]\d\d?:?(\d\d)?)?", heading):
        written.zone_min[written.zone_min == NO_ZONE] = offset_min(zone[0])
    return written


def _merged(columns: Sequence[Column], joint: str) -> Column:
    rows = zip(*(map(str.strip, column.cells) for column in columns), strict=True)
    cells = np.fromiter((joint.join(row) if all(row) else "" for row in rows), object)
    return Column(columns[0].table, Heading(" ".join(c.heading.title for c in columns)), cells)


def _dated(written: Written) -> tuple[bool, float]:
    """How likely a column is to hold the dates. A spreadsheet puts a bare clock in 1899."""
    years = written.parts[written.form >= YMD].max(axis=1, initial=0)
    day_numbers = pd.Series(bare_numbers(written)).between(18_000, 73_100).mean()
    return not np.isin(years, (1899, 1900, 1970)).all(), day_numbers - (
        written.clock_ms >= 0
    ).mean()


def _dated_by_sheet(own: Written) -> list[Written]:
    """The dates, and the times of day, where a sheet is named for its month or its day."""
    table, cells = own.column.table, own.column.cells
    tab, heading = (
        table.sheet.tab.replace("_", "-").strip(" ."),
        Heading(Message("the sheet's name or title")),
    )
    year = next(iter(re.findall(r"\d([-/.])\d", tab)), " ") + str(NO_YEAR)
    if month_named(tab.rstrip("-0123456789 ")) and not re.search(r"(?<!\d)\d\d?$", tab):
        dates, clocks = [cells + f" {tab}", cells + f" {tab}{year}"], []  # the cells are its days
    else:
        names = (tab, date_above(table.layout), tab + year)
        dates, clocks = [np.full(len(cells), name, object) for name in names], [own]
    for each in dates:
        if ((written := split(Column(table, heading, each))).form >= YMD).mean() > 0.75:
            table.notes.append(Message("The date is from {0}.", heading.text))
            written.yearless = each is dates[-1]
            return [written, *clocks]
    return [own]


def _add_clock(written: Written, clock: Written) -> None:
    """Take the times of day from their own column."""
    numbers = bare_numbers(clock)
    clock_ms = np.where(clock.form >= NO_DATE, np.maximum(clock.clock_ms, 0), -1)
    written.clock_ms = clock_ms = np.where(np.isnan(numbers), clock_ms, clocks_from(numbers))
    _refuse_if_mostly(clock, clock_ms < 0, Message("a time of day such as 13:30 or 1330"))
    untimed = (clock_ms < 0) & (written.form >= YMD) & (clock_ms >= 0).any()
    clock.column.note(untimed, Message("gave no time of day, so the row has no time"))
    written.form[untimed] = BLANK
    written.zone_min = np.where(clock.zone_min == NO_ZONE, written.zone_min, clock.zone_min)


def _refuse_if_mostly(written: Written, bad: np.ndarray, expected: str) -> None:
    if (bad := bad & (written.form != BLANK)).sum() > (written.form != BLANK).sum() / 4:
        raise written.column.refusal(
            bad, Message("in {0} is not {1}.", written.column.title, expected), "time"
        )


def read_times(written: Written, order: DateOrder | None) -> np.ndarray:
    """Each row's time on the clock that it was written by; NaT where it has none."""
    column, table, timed = written.column, written.column.table, written.clock_ms >= 0
    if np.isnat(days := read_days(written, order)).all():
        why = _DATE_LINES if has_date_lines(table.layout) else _CLOCK_ONLY
        _refuse_if_mostly(written, written.form == NO_DATE, why)
    bad = np.isnat(days) & ~np.isin(written.form, (BLANK, NO_DATE))
    yearless = re.match(r"\s*\w{1,3}[-/. ]\w{1,3}\.?(\s+\d+:|$)", column.cells[np.argmax(bad)])
    _refuse_if_mostly(written, bad, _NO_YEAR if yearless else _NOT_A_DATE)
    column.note(bad, Message("read as blank, not being a date"))
    undated = np.isnat(days) & ~bad  # people write the date once for each day, or merge its cells
    undated &= timed if timed.any() or undated.mean() < 0.3 else True
    days = days[np.maximum.accumulate(np.where(undated, 0, np.arange(len(days))))]
    table.note(undated & ~np.isnat(days), Message("with no date took the date above"))
    times = days.astype("M8[ms]") + np.maximum(written.clock_ms, 0).astype("m8[ms]")
    moved = past_midnight(days, times)
    table.note(
        moved, Message("after midnight moved to the next date, as the log's day runs past it")
    )
    return np.asarray(times + moved.astype("m8[D]"))
