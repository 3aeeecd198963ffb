"""Split cells into a date's three numbers, a time of day and an offset from UTC.

Pandas reads ISO 8601 and a stated format, and Babel knows the names of the months. Any other
date stays as three numbers, since only the whole column can show which is the day.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal
from unicodedata import normalize

import numpy as np
import pandas as pd
from babel.dates import get_month_names

from flocdose.errors import InputError
from flocdose.message import Message, flag
from flocdose.records.cells import by_distinct, is_missing
from flocdose.records.tables.headings import key
from flocdose.records.tables.table import Column
from flocdose.records.times.zones import NO_ZONE, offset_min

DAY_MS = 86_400_000
NO_YEAR = 2000  # stands for the year where a log gives none; it has a 29 February
BLANK, UNREADABLE, NO_DATE, YMD, EITHER, NAMED_DMY = range(6)
_NO_CLOCK, _WRONG_CLOCK = -1, -2
_BATCH = 50_000  # cells split at a time, since their halves take much memory

_LANGUAGES = ("en", "de", "fr", "es", "pt", "it", "nl")
_WIDTHS: tuple[Literal["wide", "abbreviated"], ...] = ("wide", "abbreviated")
_HALF = r"[ap]\.? ?m\b\.?|[\u4e0a\u4e0b]\u5348|\uc624[\uc804\ud6c4]"
_CLOCK = (
    rf"(?:(?P<before>{_HALF}) ?)?(?P<h>\d\d?)(?:[:h.\u6642\u65f6]?(?P<m>\d\d|(?<=:)\d)"
    r"(?:(?:[:.m\u5206]|min|(?<=\d{4}))(?P<s>\d\d?)[s\u79d2]?(?:[.,:](?P<fraction>\d+))?)?)?"
    rf"(?: ?(?:hrs?|h|uhr|\u5206))?(?: ?(?P<after>{_HALF}))?"
    r"(?P<zone>(?: ?\(?(?:z|utc|m[es]{1,2}[zk]|(?!oct|sat|sept)[a-z]{2,3}t)\b)?"
    r"(?: ?\(?[-+]\d\d?:?(?:\d\d)?)?)\)?(?:\[.*\])?"
)
_WHOLE_CLOCK = re.compile(_CLOCK)
# A time of day has a mark of its own, or else follows a whole date.
_MARKED_CLOCK = re.compile(
    rf"(?<!0)(?=(?:(?:{_HALF}) ?)?00?(?:[:h\u6642\u65f6]| ?[ap]\.? ?m\b)){_CLOCK}"
)
_DATE_BEFORE_CLOCK = re.compile(
    r"(?:0{8}[t_ ]?|(?:\D*0+(\W)0+\1+0+|(?=.*[a-z]{3})\D*0+\D+0+)[t_, ]+|(?=0{3,6}$|00?\.00$))"
    rf"(?P<clock>{_CLOCK})"
)
_FIGURES = re.compile(
    r"[^\d]*?(\d{4}(?=\d{4})|\d{1,4}(?=\D))((?:[-/.,]|[\u5e74\ub144])? ?)(\d\d?)"
    r"(?:\2|[\u6708\uc6d4] ?)(\d{4}|\d\d?)\D*"
)
_DIGITS_TO_ZERO = str.maketrans("123456789\n", "000000000 ")


@dataclass
class Written:
    """A column's times as written, before the order of day and month is known."""

    column: Column
    form: np.ndarray  # what each cell's date is
    parts: np.ndarray  # its three numbers, in the order that the form names
    clock_ms: np.ndarray  # negative without a time of day
    zone_min: np.ndarray
    yearless: bool = False
    formatted: bool = False  # read by --time-format

    def put(self, rows: np.ndarray, times: np.ndarray, timed: bool = True) -> None:
        """Set the rows that are marked to these times. NaT leaves one as it was."""
        rows, times = np.flatnonzero(rows)[~np.isnat(times)], times[~np.isnat(times)]
        days = pd.DatetimeIndex(times)
        self.form[rows], self.parts[rows] = YMD, np.stack([days.year, days.month, days.day], 1)
        self.clock_ms[rows] = times.astype(np.int64) % DAY_MS if timed else _NO_CLOCK


def split(column: Column, form: str | None = None) -> Written:
    """By strptime's `form` if any cell fits that, and otherwise by each cell's own spelling."""
    cells, count = column.cells, len(column.cells)
    forms, clocks, zones = (np.full(count, n, np.int32) for n in (UNREADABLE, _NO_CLOCK, NO_ZONE))
    written = Written(column, forms, np.zeros((count, 3), np.int16), clocks, zones)
    if form and _by_format(written, form):
        written.yearless, written.formatted = "%y" not in form.lower(), True
        written.form[(written.form != YMD) & by_distinct(is_missing, cells)] = BLANK
        return written
    if iso := re.fullmatch(r"\d{4}-\d\d-\d\d(?:([ T])\d\d:\d\d(:\d\d)?)?", cells[0]):
        _by_format(
            written, "%Y-%m-%d" + (f"{iso[1]}%H:%M" if iso[1] else "") + ":%S" * bool(iso[2])
        )
    unread = np.flatnonzero(written.form != YMD)
    for rest in (unread[start : start + _BATCH] for start in range(0, len(unread), _BATCH)):
        dates, clocks = _apart(cells[rest])
        date, clock = by_distinct(_date, dates), by_distinct(_clock, clocks)
        forms = np.where((date[:, 0] == BLANK) & (clock[:, 0] >= 0), NO_DATE, date[:, 0])
        written.form[rest] = np.where(clock[:, 0] == _WRONG_CLOCK, UNREADABLE, forms)
        written.parts[rest], (written.clock_ms[rest], written.zone_min[rest]) = date[:, 1:], clock.T
    return written


def _by_format(written: Written, form: str) -> bool:
    if not re.search("%j|%d.*%[mbB]|%[mbB].*%d", form):
        raise InputError(
            Message(
                "{0} {1} needs the day and the month, as in %d/%m/%Y %H:%M.",
                flag("--time-format"),
                form,
            )
        )
    cells, year = written.column.cells, "%y" in form.lower()
    cells, full = (cells, form) if year else (f"{NO_YEAR} " + cells, f"%Y {form}")
    try:
        times = pd.to_datetime(cells, format=full, errors="coerce", utc=True, cache=False)
    except (ValueError, re.error) as error:
        raise InputError(
            Message("{0} {1} cannot be used: {2}.", flag("--time-format"), form, error)
        ) from None
    if "%z" in form.lower():
        written.zone_min[:] = 0
    timed = bool(re.search("%[HI]", form))
    written.put(np.ones(len(cells), bool), times.tz_localize(None).to_numpy("M8[ms]"), timed)
    return bool(times.notna().any())


def _apart(cells: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each cell's date and its time of day. Cells that differ only in digits are split alike."""
    text = normalize("NFKC", "\0".join(cells)).lower()
    text = re.sub(r"\s{2,}", " ", text) if "  " in text else text
    shapes = np.array(text.translate(_DIGITS_TO_ZERO).split("\0"), object)
    spans = zip(text.split("\0"), *by_distinct(_clock_span, shapes).T.tolist(), strict=True)
    halves = [half for c, start, end in spans for half in (c[:start] + c[end:], c[start:end])]
    return np.array(halves[::2], object), np.array(halves[1::2], object)


def _clock_span(shape: str) -> tuple[int, int]:
    bare = shape.lstrip(" '")
    if len(shape) < 80 and (found := _DATE_BEFORE_CLOCK.fullmatch(bare.rstrip())):
        return len(shape) - len(bare) + found.start("clock"), len(shape.rstrip())
    return found.span() if len(shape) < 80 and (found := _MARKED_CLOCK.search(shape)) else (0, 0)


@lru_cache(maxsize=86_400)
def _clock(text: str) -> tuple[int, int]:
    """Milliseconds since midnight, and the offset from UTC in minutes."""
    if not (found := _WHOLE_CLOCK.fullmatch(text)):
        return _WRONG_CLOCK if text else _NO_CLOCK, NO_ZONE
    hour, minute, second = int(found["h"]), int(found["m"] or 0), int(found["s"] or 0)
    if (half := found["before"] or found["after"]) and hour <= 12:
        hour = hour % 12 + 12 * (half[0] in "p\u4e0b" or half.endswith("\ud6c4"))
    ms = ((hour * 60 + minute) * 60 + second) * 1000 + int(f"{found['fraction'] or 0}00"[:3])
    real = hour <= 24 and minute < 60 and second <= 60
    return ms if real else _WRONG_CLOCK, offset_min(found["zone"])


def _date(text: str) -> tuple[int, int, int, int]:
    """Its form and its three numbers."""
    if is_missing(text := text.strip(" '")):
        return BLANK, 0, 0, 0
    if found := _FIGURES.fullmatch(text[:80]):
        first, second, third = found.group(1, 3, 4)
        if (len(first) == 4 or len(third) > 1) and (found[2] or len(first + second + third) == 8):
            return YMD if len(first) == 4 else EITHER, int(first), int(second), int(third)
    # The last such word is the month, since a weekday such as the Spanish "mar." comes first.
    months = list(filter(None, map(month_named, re.findall(r"[^\W\d_]+", text[:80]))))
    numbers = re.findall(r"\d+", text[:80])
    if months and sorted(map(len, numbers)) in ([1, 4], [2, 4]):
        return YMD, int(max(numbers, key=len)), months[-1], int(min(numbers, key=len))
    if months and list(map(len, numbers)) in ([1, 2], [2, 2]):  # 24-Mar-13 may be year first
        return NAMED_DMY, int(numbers[0]), months[-1], int(numbers[1])
    return UNREADABLE, 0, 0, 0


@lru_cache(maxsize=1024)
def month_named(word: str) -> int:
    """The month that `word` names or starts to name, or else 0."""
    names = (get_month_names(width, locale=each) for each in _LANGUAGES for width in _WIDTHS)
    found = {n for each in names for n in range(1, 13) if key(each[n]).startswith(key(word))}
    return found.pop() if len(found) == 1 and len(word) > 2 else 3 * (word == "mrz")
