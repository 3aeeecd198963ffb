"""What one cell holds: a number, a mark for a missing value, or words."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from flocdose.records.units import plain, unit_named

LONGEST = 300  # characters of a heading or a label that are looked at

_MISSING = re.compile(
    r"[-\u2010-\u2015_.*?/x ]*|#[\w/]+[!?]?|[-+]?(nan|inf|infinity)|n[./]?[adrsm]\.?|null|nil|none"
    r"|missing|no (data|sample|value)|err(or)?|fault|fail(ed)?|bad( input)?|off(line)?"
    r"|bdl|nat|<na>",
    re.I,
)
_NUMBER = re.compile(
    r"(?P<limit>[<>\u2264\u2265])?=?\s*(?P<open>\()?(?P<sign>[-+\u2013])?\s*"
    r"(?P<digits>\d{1,3}(?:[ '\u2019]\d{3})+(?:[.,]\d+)?|\d[\d.,]*|[.,]\d+)"
    r"(?P<power>[eE][-+]?\d+)?(?(open)\))(?P<minus>-$)?\s*(?P<unit>.*)"
)
_DATE_OR_CLOCK = re.compile(
    r"\d:\d\d|\d[-/.\u5e74]\d\d?[-/.\u6708]\d|^\d\d?[- ][^\W\d]{3,9}\.?[- ]\d\d"
    r"|^[^\W\d]{3,9}\.? \d\d?, \d{4}"
)
_CLOCK_ONLY = re.compile(r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]\.? ?m\.?)?", re.I)


@dataclass(frozen=True)
class Number:
    as_point: float | None  # its value if the decimal mark is a point
    as_comma: float | None
    limit: str  # "<" or ">" when a laboratory reported only a bound
    unit: str

    def value(self, mark: str | None = "point") -> float:
        """With that decimal mark, unless only the other makes sense."""
        both = (self.as_point, self.as_comma)[:: -1 if mark == "comma" else 1]
        return next(each for each in both if each is not None)

    @property
    def ambiguous(self) -> bool:
        return None not in (self.as_point, self.as_comma) and self.as_point != self.as_comma


def is_missing(cell: str) -> bool:
    return bool(_MISSING.fullmatch(cell.strip()))


@lru_cache(maxsize=1 << 14)
def is_value(cell: str) -> bool:
    """Whether a cell holds a number, a date or a time of day."""
    return bool(number(cell) or is_time(cell))


def is_time(cell: str) -> bool:
    return bool(_DATE_OR_CLOCK.search(cell[:30])) and not number(cell)


def is_clock(cell: str) -> bool:
    """Whether a cell holds a time of day and no date."""
    return bool(_CLOCK_ONLY.fullmatch(cell))


def is_words(cell: str) -> bool:
    return not is_value(cell) and not is_missing(cell)


def number(cell: str) -> Number | None:
    match = _NUMBER.fullmatch(plain(cell).lstrip("'")) if len(cell) < 60 else None
    if not match or (match["unit"] and not unit_named(match["unit"])):
        return None
    negative = match["open"] or match["minus"] or match["sign"] not in (None, "+")
    digits = re.sub(r"[ '\u2019]", "", match["digits"])

    def value(mark: str, group: str) -> float | None:
        whole = rf"[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d*" if not match["power"] else r"\d*"
        if not re.fullmatch(rf"(?:{whole})(?:[{mark}]\d*)?", digits):
            return None
        size = float(digits.replace(group, "").replace(mark, ".") + (match["power"] or ""))
        return -size if negative else size

    as_point, as_comma = value(".", ","), value(",", ".")
    if as_point is None and as_comma is None:
        return None
    limit = {"\u2264": "<", "\u2265": ">"}.get(match["limit"], match["limit"] or "")
    return Number(as_point, as_comma, limit, match["unit"])


def quoted(cell: str) -> str:
    """A cell or heading as a message shows it: short, on one line, with no control codes."""
    text = "".join(c if c.isprintable() else " " for c in cell.strip()[:LONGEST])
    return f"'{text if len(text) <= 60 else text[:57] + '...'}'"


def by_distinct(parse: Callable[[str], Any], cells: np.ndarray, dtype: Any = None) -> np.ndarray:
    """`parse` of each cell, called once for each distinct one."""
    codes, distinct = pd.factorize(cells)
    return np.array([parse(cell) for cell in distinct], dtype)[codes]
