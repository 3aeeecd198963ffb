"""Read a table's time from one column or several."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from flocdose.errors import InputError
from flocdose.records.cells import quoted
from flocdose.records.dates import read_days
from flocdose.records.headings import Heading
from flocdose.records.options import DateOrder
from flocdose.records.stamps import (
    BLANK,
    NO_DATE,
    NO_ZONE,
    UNREADABLE,
    YMD,
    heading_zone,
    split_stamps,
)
from flocdose.records.tables import Column, Table
from flocdose.wording import counted, listed

DAY_MS = 86_400_000
ELAPSED_FROM = np.datetime64("2000-01-01", "ms")
_ELAPSED_MS = {
    "ms|milliseconds?": 1,
    "s|secs?|seconds?": 1000,
    "mins?|minutes?": 60_000,
    "h|hrs?|hours?": 3_600_000,
    "days": DAY_MS,
}
# Numbers that are times: (lowest, highest, milliseconds in one, the start, what they are).
_EPOCHS = (
    (18_000, 73_100, DAY_MS, "1899-12-30", "spreadsheet day numbers"),
    (3e8, 2.2e9, 1e3, "1970-01-01", "Unix times, in UTC"),
    (3e11, 2.2e12, 1, "1970-01-01", "Unix times in milliseconds, in UTC"),
    (3e14, 2.2e15, 1e-3, "1970-01-01", "Unix times in microseconds, in UTC"),
    (3e17, 2.2e18, 1e-6, "1970-01-01", "Unix times in nanoseconds, in UTC"),
)


@dataclass
class Written:
    """A table's times as written, before the order of day and month is known."""

    table: Table
    column: Column  # the one with the dates
    stamps: np.ndarray


def split_times(table: Table, columns: Sequence[Column], unit: str | None) -> Written:
    if len(columns) > 2:  # year, month, day, and perhaps hour, minute and second
        clock = [_merged(columns[3:], ":")] if columns[3:] else []
        columns = [_merged(columns[:3], " "), *clock]
    split = [np.concatenate([split_stamps(piece) for piece in each.pieces]) for each in columns]
    numbers = [_numbers(each, stamps) for each, stamps in zip(columns, split, strict=True)]
    at = 0
    if len(columns) == 2:
        at = int(_dated(split[1], numbers[1]) > _dated(split[0], numbers[0]))
    column, stamps = columns[at], split[at]
    if (values := numbers[at]) is not None:
        _from_numbers(table, column, stamps, values, unit)
    if len(columns) == 2:
        _add_clock(table, stamps, columns[1 - at], split[1 - at], numbers[1 - at])
    zone = heading_zone(" ".join(each.heading.title for each in columns))
    stamps["zone_min"][stamps["zone_min"] == NO_ZONE] = zone
    return Written(table, column, stamps)


def _merged(columns: Sequence[Column], joint: str) -> Column:
    pieces = [
        "\n".join(joint.join(row) if all(row) else "" for row in zip(*cells, strict=True))
        for cells in zip(*(column.cells() for column in columns), strict=True)
    ]
    return Column(Heading(" ".join(column.heading.title for column in columns)), pieces)


def _numbers(column: Column, stamps: np.ndarray) -> np.ndarray | None:
    """The value of each cell that is a bare number and not a date, if there are any."""
    undated = np.isin(stamps["form"], (UNREADABLE, NO_DATE))
    clocks = all(piece.count(":") > piece.count("\n") for piece in column.pieces)
    # 1700000000 has the shape of a date and an hour, but it is not one.
    if clocks or not (undated.any() or re.match(r"\d{9,}\b", column.pieces[0].lstrip())):
        return None
    pieces = (np.array(piece.replace(",", ".").split("\n"), object) for piece in column.pieces)
    values = np.concatenate([pd.to_numeric(piece, errors="coerce") for piece in pieces])
    values = np.where(np.isfinite(values), values, np.nan)
    year, month, day = stamps["parts"].T
    compact = (stamps["form"] == YMD) & (year > 1950) & (year < 2100) & (month < 13) & (day < 32)
    if compact.sum() >= 0.9 * (~np.isnan(values) & (values > 1e7)).sum():
        values[compact] = np.nan
    return None if np.isnan(values).all() else values


def _dated(stamps: np.ndarray, numbers: np.ndarray | None) -> int:
    """How likely a column is to hold the dates, and not the time of day."""
    if numbers is not None and np.nanmedian(numbers) > _EPOCHS[0][0]:
        return 2
    years = stamps["parts"][stamps["form"] >= YMD].max(axis=1, initial=0)
    return 0 if not len(years) else 1 if np.isin(years, (1899, 1900, 1970)).all() else 3


def _from_numbers(
    table: Table, column: Column, stamps: np.ndarray, numbers: np.ndarray, unit: str | None
) -> None:
    rows = ~np.isnan(numbers)
    middle = np.nanmedian(numbers)
    words = re.findall(
        "[a-z]+", (unit or " ".join((column.heading.title, *column.heading.below))).lower()
    )
    step = next((ms for form, ms in _ELAPSED_MS.items() for w in words if re.fullmatch(form, w)), 0)
    if unit and not step:
        raise InputError(f"--unit time={unit} is not a unit of time. Use ms, s, min, h or days.")
    epoch = next((each for each in _EPOCHS if each[0] <= middle <= each[1]), None)
    stamps["form"][rows] = UNREADABLE
    if step and middle < 3e8 and not (epoch and step == DAY_MS):
        rows &= np.abs(numbers * step) < 3e12
        times = ELAPSED_FROM + np.round(numbers[rows] * step).astype("m8[ms]")
        table.notes.append("Times are elapsed times, counted here from 2000-01-01.")
    elif epoch:
        low, high, size_ms, start, what = epoch
        rows &= (numbers >= low) & (numbers <= high)
        grain_ms = 1000 if size_ms == DAY_MS else 1  # a fraction of a day is never exact
        elapsed_ms = np.round(numbers[rows] * size_ms / grain_ms) * grain_ms
        times = np.datetime64(start, "ms") + elapsed_ms.astype("m8[ms]")
        stamps["zone_min"][rows] = NO_ZONE if size_ms == DAY_MS else 0
        table.notes.append(f"Times are {what}.")
    else:
        return
    index = pd.DatetimeIndex(times)
    stamps["form"][rows] = YMD
    stamps["parts"][rows] = np.stack([index.year, index.month, index.day], axis=1)
    stamps["clock_ms"][rows] = times.astype(np.int64) % DAY_MS


def _add_clock(
    table: Table, stamps: np.ndarray, column: Column, clocks: np.ndarray, numbers: np.ndarray | None
) -> None:
    """Put the times of day from their own column into `stamps`."""
    clock_ms = np.where(clocks["form"] >= NO_DATE, clocks["clock_ms"], -1)
    clock_ms[(clocks["form"] >= YMD) & (clock_ms < 0)] = 0
    if numbers is not None:
        rows = ~np.isnan(numbers) & (numbers >= 0)
        values = numbers[rows]
        whole = (values == np.round(values)).all()
        if not whole and values.max(initial=0) <= 1:
            seconds = np.round(values * 86400)
        elif whole and np.median(values) <= 24:
            seconds = values * 3600
        else:  # 7.30, 730 or 73000
            values = np.round(values * (1 if whole else 100))
            values = values if np.median(values) > 2400 else values * 100
            minute, second = values // 100 % 100, values % 100
            seconds = values // 10000 * 3600 + minute * 60 + second
            seconds[(minute > 59) | (second > 59)] = np.inf
            if not whole and np.isinf(seconds).any():  # so they are hours with decimals
                seconds = np.round(numbers[rows] * 3600)
        clock_ms[rows] = np.where(seconds < 25 * 3600, seconds * 1000, -1)
    unreadable = (clock_ms < 0) & (clocks["form"] != BLANK)
    _refuse_if_mostly(table, column, unreadable, clocks, "a time of day such as 13:30 or 1330")
    timed = clock_ms >= 0
    untimed = ~timed & (stamps["form"] >= YMD) & timed.any()
    table.note(column, untimed, "gave no time of day, so the row has no time")
    stamps["form"][untimed] = BLANK
    stamps["clock_ms"] = clock_ms
    zoned = clocks["zone_min"] != NO_ZONE
    stamps["zone_min"][zoned] = clocks["zone_min"][zoned]


def _refuse_if_mostly(
    table: Table, column: Column, bad: np.ndarray, stamps: np.ndarray, expected: str
) -> None:
    if bad.sum() > (stamps["form"] != BLANK).sum() / 4:
        row = int(np.argmax(bad))
        raise InputError(
            f"{table.place(row)}: {quoted(column.cell(row))} in {quoted(column.heading.title)} is "
            f"not {expected}."
        )


def read_times(written: Written, order: DateOrder | None) -> np.ndarray:
    """Each row's time on the clock that it was written by; NaT where it has none."""
    table, column, stamps = written.table, written.column, written.stamps
    form, clock_ms = stamps["form"], stamps["clock_ms"]
    days = read_days(table, column, stamps, order)
    if np.isnat(days).all():
        expected = "a date. If date and time are in two columns, give --time for each"
        _refuse_if_mostly(table, column, form == NO_DATE, stamps, expected)
    bad = np.isnat(days) & ~np.isin(form, (BLANK, NO_DATE))
    expected = (
        "a date such as 2024-01-31 13:30. Check --time and --date-order; for elapsed times, give "
        "their unit, as in --unit time=s"
    )
    _refuse_if_mostly(table, column, bad, stamps, expected)
    table.note(column, bad, "read as blank, not being a date")
    # People write the date once for each day, or merge its cells.
    undated = np.isnat(days) & ~bad
    if (clock_ms >= 0).any() or undated.mean() < 0.3:
        undated &= clock_ms >= 0
    if undated.any():
        above = np.maximum.accumulate(np.where(undated, 0, np.arange(len(days))))
        days = days[above]
        _say(table, undated & ~np.isnat(days), "with no date took the date above")
    times = days.astype("M8[ms]") + np.maximum(clock_ms, 0).astype("m8[ms]")
    _roll_past_midnight(table, days, times)
    return times


def _say(table: Table, rows: np.ndarray, what: str) -> None:
    if len(lines := table.lines[rows].tolist()):
        where = listed(table.sheet.row_word, lines)
        table.notes.append(f"{counted(len(lines), 'row')} {what} ({where}).")


def _roll_past_midnight(table: Table, days: np.ndarray, times: np.ndarray) -> None:
    """Where a log's day starts with the morning shift, its small hours fall on the next date."""
    known = np.flatnonzero(~np.isnat(times)).astype(np.int32)
    steps = np.diff(times[known]).view(np.int64) if len(known) > 2 else np.zeros(0)
    if not (steps < 0).any():
        return
    date_steps = np.sign(np.diff(days[known]).astype(int))
    if date_steps.sum() < 0 or (not date_steps.any() and _mostly_falling(times[known])):
        known, date_steps = known[::-1], -date_steps[::-1]
    same_date = date_steps == 0
    steps_ms = np.diff(times[known]).astype(np.int64)
    wraps = np.flatnonzero(same_date & (steps_ms <= -DAY_MS // 2)) + 1
    if not len(wraps) or (same_date & (steps_ms > 0)).sum() < len(wraps):
        return
    edges = np.r_[0, np.flatnonzero(~same_date) + 1, len(known)]
    rolled = times.copy()
    for wrap in wraps:
        run = np.searchsorted(edges, wrap, "right")
        early = known[wrap : edges[run]]
        latest = times[early].max()
        # The log's first day may have been cut, but no day runs on past its own start.
        if latest <= times[known[edges[run - 1]]] and latest - days[early[0]] < np.timedelta64(
            12, "h"
        ):
            rolled[early] = times[early] + np.timedelta64(1, "D")
    still_back = (np.diff(rolled[known]).astype(np.int64) < 0).sum()
    if still_back <= (steps_ms < 0).sum() / 2:
        moved = (rolled != times) & ~np.isnat(times)
        times[:] = rolled
        _say(table, moved, "after midnight moved to the next date, as the log's day runs past it")


def _mostly_falling(times: np.ndarray) -> bool:
    return bool(np.sign(np.diff(times).astype(np.int64)).sum() < 0)
