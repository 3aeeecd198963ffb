"""Settle which number in a date is the day, from evidence alone."""

import re

import numpy as np
import pandas as pd

from flocdose.errors import InputError
from flocdose.message import Message, flag
from flocdose.records.cells import quoted
from flocdose.records.options import DateOrder
from flocdose.records.times.spelling import EITHER, NAMED_DMY, YMD, Written

_NAMES = {"dmy": Message("day first"), "mdy": Message("month first"), "ymd": Message("year first")}
_FORMATS: dict[DateOrder, str] = {
    "mdy": r"\bm+[-/.]d+[-/.]y+\b",
    "dmy": r"\b(d+[-/.]m+[-/.][ya]+|t+\.m+\.j+|j+/m+/a+)\b",
    "ymd": r"\by+[-/.]m+[-/.]d+\b",
}


def _days(parts: np.ndarray, order: str) -> np.ndarray:
    """Dates from rows of three numbers; NaT where there is no such day."""
    year, month, day = (parts[:, order.index(field)].astype(np.int32) for field in "ymd")
    year = np.where(year < 100, year + np.where(year < 70, 2000, 1900), year)
    near = (year >= 1899) & (year < 2200) & (month <= 12) & (day <= 31)
    codes, dates = pd.factorize(np.where(near, year * 10000 + month * 100 + day, 0))
    days = pd.to_datetime(dates.astype(str), format="%Y%m%d", errors="coerce")
    return days.to_numpy().astype("M8[D]")[codes]


def evident_order(written: Written) -> DateOrder | None:
    """The order of dates like 01/02/03, if the dates or a stated format show it."""
    column, rows = written.column, np.flatnonzero(written.form == EITHER)
    if not len(rows := rows[np.diff(written.parts[rows], axis=0, prepend=-1).any(axis=1)]):
        return None
    days = {order: _days(written.parts[rows], order) for order in _FORMATS}
    real = {order: ~np.isnat(days[order]) for order in _FORMATS}
    above = " ".join(" ".join(row) for row in column.table.layout.preamble)
    stated = _stated_order(" ".join(column.heading.texts)) or _stated_order(above)
    if stated and real[stated].all():
        return stated
    # With a two-digit year, 24/03/11 is year first only if that keeps the dates closer together.
    rivals = [np.ptp(days[order]) for order in ("dmy", "mdy") if real[order].all()]
    if real["ymd"].all() and all(np.ptp(days["ymd"]) < spread for spread in rivals):
        return stated or (None if rivals else "ymd")
    day_first, month_first = rows[real["dmy"] & ~real["mdy"]], rows[real["mdy"] & ~real["dmy"]]
    if len(day_first) and len(month_first):
        one, other = day_first[0], month_first[0]
        raise InputError(
            Message(
                "{0} has the day first ({1}), but {2} has the month first ({3}). Correct the wrong "
                "dates, or give {4} dmy or mdy to leave them blank.",
                column.table.place(one),
                quoted(column.cells[one]),
                column.table.place(other),
                quoted(column.cells[other]),
                flag("--date-order"),
            ),
            "date_order",
        )
    return "dmy" if len(day_first) else "mdy" if len(month_first) else stated


def _stated_order(text: str) -> DateOrder | None:
    found = [o for o, form in _FORMATS.items() if re.search(form, text.replace("_", " "), re.I)]
    return found[0] if len(found) == 1 else None


def read_days(written: Written, order: DateOrder | None) -> np.ndarray:
    form, parts, either = written.form, written.parts, written.form == EITHER
    if order is None and (doubt := either & (parts[:, 0] != parts[:, 1])).any():
        short = Message(", or ymd if the year is") if parts[doubt][0, 2] < 100 else ""
        fix = Message(
            "Give {0} dmy if the day is first, mdy if the month is{1}.", flag("--date-order"), short
        )
        why = Message("is ambiguous: no date settles its order. {0}", fix)
        raise written.column.refusal(doubt, why, "date_order")
    days = np.full(len(form), "NaT", "M8[D]")
    named = "ymd" if order == "ymd" and (parts[form == NAMED_DMY, 2] < 100).all() else "dmy"
    for kind, its_order in ((YMD, "ymd"), (NAMED_DMY, named), (EITHER, order or "dmy")):
        days[form == kind] = _days(parts[form == kind], its_order)
    if either.any():
        written.column.table.notes += [Message("Dates are {0}.", _NAMES[order])] if order else []
        # Typed into a spreadsheet that expects the other order, days 1 to 12 become wrong dates
        # and the rest stay text. They are swapped back only if that clearly closes up the series.
        stored, swapped = (form == YMD) & ~np.isnat(days), days.copy()
        swapped[stored] = _days(parts[stored], "ydm")
        if (parts[stored, 2] <= 12).all() and _travel(swapped) < _travel(days) / 2:
            what = Message("had day and month swapped by a spreadsheet; swapped back")
            written.column.note(stored & (swapped != days), what)
            return swapped
    return days


def _travel(days: np.ndarray) -> int:
    return int(np.abs(np.diff(days[~np.isnat(days)]).astype(int)).sum())
