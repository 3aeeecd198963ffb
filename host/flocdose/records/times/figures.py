"""Times that are bare numbers: day numbers, Unix times, elapsed times, and clocks such as 730."""

import re

import numpy as np
import pandas as pd

from flocdose.errors import InputError
from flocdose.message import Message, flag
from flocdose.records.times.spelling import BLANK, DAY_MS, NO_YEAR, UNREADABLE, YMD, Written
from flocdose.records.times.zones import NO_ZONE

_ELAPSED_MS = {
    "ms|milliseconds?": 1,
    "s|secs?|seconds?": 1000,
    "mins?|minutes?": 60_000,
    "h|hrs?|hours?": 3_600_000,
    "days": DAY_MS,
}
# Numbers that are times: (lowest, highest, milliseconds in one, the start, what they are).
_EPOCHS = (
    (18_000, 73_100, DAY_MS, "1899-12-30", Message("spreadsheet day numbers")),
    (3e8, 2.2e9, 1e3, "1970-01-01", Message("Unix times, in UTC")),
    (3e11, 2.2e12, 1, "1970-01-01", Message("Unix times in milliseconds, in UTC")),
    (3e14, 2.2e15, 1e-3, "1970-01-01", Message("Unix times in microseconds, in UTC")),
    (3e17, 2.2e18, 1e-6, "1970-01-01", Message("Unix times in nanoseconds, in UTC")),
)


def bare_numbers(written: Written) -> np.ndarray:
    """The value of each cell that is a number and not a date; NaN for the others."""
    cells, (year, month, day) = written.column.cells, written.parts.T
    dated = (written.form >= YMD) & (year > 1950) & (year < 2100) & (month < 13) & (day < 32)
    # 2012010100 is a date and an hour among its like, and a Unix time among other numbers.
    rows = (written.form != BLANK) & ~(dated & (dated.mean() > 0.5))
    rows[rows] = [":" not in cell for cell in cells[rows]]
    values, texts = np.full(len(cells), np.nan), [cell.replace(",", ".") for cell in cells[rows]]
    values[rows] = pd.to_numeric(np.array(texts, object), errors="coerce")
    return np.where(np.isfinite(values), values, np.nan)


def dates_from(written: Written, unit: str | None) -> None:
    """Give the cells that are numbers the times that they stand for."""
    column, numbers = written.column, bare_numbers(written)
    if written.formatted or np.isnan(numbers).all():
        return
    words = re.findall("[a-z]+", (unit or " ".join(column.heading.texts)).lower())
    step = next((ms for form, ms in _ELAPSED_MS.items() for w in words if re.fullmatch(form, w)), 0)
    if unit and not step:
        raise InputError(
            Message(
                "{0} time={1} is not a unit of time. Use ms, s, min, h or days.",
                flag("--unit"),
                unit,
            )
        )
    middle = np.nanmedian(numbers)
    padded = any(cell.startswith("0") for cell in column.cells[numbers >= 1])  # 060000 is a clock
    scale = next((each for each in _EPOCHS if each[0] <= middle <= each[1] and not padded), None)
    if step and middle < 3e8 and not (scale and step == DAY_MS):
        start = f"{NO_YEAR}-01-01"
        scale = (
            -3e12 / step,
            3e12 / step,
            step,
            start,
            Message("elapsed times, counted from {0}", start),
        )
    if scale:
        low, high, size_ms, start, what = scale
        grain_ms = 1000 if size_ms == DAY_MS else 1  # a fraction of a day is never exact
        written.form[~np.isnan(numbers)], rows = UNREADABLE, (numbers >= low) & (numbers <= high)
        elapsed_ms = np.round(numbers[rows] * size_ms / grain_ms) * grain_ms
        written.put(rows, np.datetime64(start, "ms") + elapsed_ms.astype("m8[ms]"))
        written.zone_min[rows] = 0 if "UTC" in what else NO_ZONE
        column.table.notes.append(Message("Times are {0}.", what))


def clocks_from(numbers: np.ndarray) -> np.ndarray:
    """Milliseconds since midnight, or -1, by the notation that most of the numbers are in."""
    known = numbers[numbers >= 0]
    middle, whole = np.median(known) if len(known) else 0, numbers == np.round(numbers)
    if middle > 24:  # 730 or 73000
        seconds = _packed(np.where(whole, numbers * (1 if middle > 2400 else 100), np.nan))
    elif (known % 1).any() and (known <= 1).mean() > 0.75:  # fractions of a day
        seconds = np.round(numbers * 86400)
    else:  # 7 or 7.30, unless they can only be hours with decimals
        seconds = _packed(np.round(numbers * 100) * 100)
        if (np.isnan(seconds) & (numbers <= 24)).mean() > 0.1:
            seconds = np.round(numbers * 3600)
    return np.where((seconds >= 0) & (seconds < 25 * 3600), seconds * 1000, -1)


def _packed(hhmmss: np.ndarray) -> np.ndarray:
    minute, second = hhmmss // 100 % 100, hhmmss % 100
    seconds = hhmmss // 10000 * 3600 + minute * 60 + second
    return np.where((minute < 60) & (second < 60), seconds, np.nan)
