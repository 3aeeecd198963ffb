"""Split dates and times of day into their numbers, whatever their spelling.

Cells that differ only in their digits share a shape. Each shape is matched once, and the digits of
all its cells are then picked out together, so any spelling is as fast as any other.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from flocdose.records.cells import is_missing
from flocdose.records.sheets import cell_starts

NO_ZONE = 9999
# What a cell's date is: its numbers are in STAMP's `parts`, in the order named.
BLANK, UNREADABLE, NO_DATE, YMD, EITHER, NAMED_DMY = range(6)
STAMP = np.dtype(
    [("form", "i1"), ("parts", "i2", 3), ("clock_ms", "i4"), ("zone_min", "i2")]
)  # clock_ms is -1 without a time of day

_MONTHS = (  # how they start in English, German, French, Spanish, Portuguese, Italian and Dutch
    "jan|ene|gen", "feb|fev", "mar|mrz|maa|mrt|maer", "apr|avr|abr", "may|mai|mei|mag",
    "jun|juin|giu", "jul|juil|lug", "aug|aou|ago", "sep|set", "oct|okt|out|ott", "nov",
    "dec|dez|dic",
)  # fmt: skip
_ZONES_H = {
    "z utc gmt wet": 0, "bst cet mez west": 1, "cest mesz eet sast": 2, "eest msk eat": 3,
    "ict": 7, "hkt sgt awst": 8, "jst kst": 9, "acst": 9.5, "aest": 10, "acdt": 10.5, "aedt": 11,
    "nzst": 12, "nzdt": 13, "ndt": -2.5, "adt": -3, "nst": -3.5, "ast edt": -4, "est cdt": -5,
    "cst mdt": -6, "mst pdt": -7, "pst akdt": -8, "akst": -9, "hst": -10,
}  # fmt: skip
_ZONES_MIN = {name: int(h * 60) for names, h in _ZONES_H.items() for name in names.split()}

_NAME = r"(?P<month>[^\W\d_]{3,10})\.?"
_GAP = r"(?:[-/., \u5e74\u6708\ub144\uc6d4]+(?:de |of )?)"
_DAY = r"(?P<c>00?)(?:st|nd|rd|th|er)?"
_DATES = (
    (YMD, rf"(?P<a>0000){_GAP}(?:(?P<b>00?)|{_NAME}){_GAP}(?P<c>00?)[.\u65e5\uc77c]?"),
    (EITHER, rf"(?P<a>00?){_GAP}(?P<b>00?){_GAP}(?P<c>0000|00)\.?"),
    (NAMED_DMY, rf"{_DAY.replace('<c>', '<a>')}{_GAP}?{_NAME}{_GAP}?(?P<c>0000|00)"),
    (YMD, rf"{_NAME}{_GAP}?{_DAY}{_GAP}(?P<a>0000|00)"),
    (YMD, r"(?P<a>0000)(?P<b>00)(?P<c>00)"),
)
_HALF = r"[ap]\.? ?m\.?|\u4e0a\u5348|\u4e0b\u5348|\uc624\uc804|\uc624\ud6c4"
_CLOCK = (
    rf"(?:(?P<before>{_HALF}) ?)?(?P<h>00?)"
    r"(?:(?:[:h.]?(?P<m>00)|:(?P<m1>0))(?:(?:[:.]|min|m|(?<=0000))(?P<s>00?)s?(?:[.,:](?P<ms>0{1,3})0*)?)?)?"
    rf" ?(?:h|hrs?|uhr)? ?(?P<after>{_HALF})?"
)
_ZONE = r" ?\(?(?P<zone>[a-z]{1,4})? ?(?:(?P<sign>[-+])(?P<zh>00?):?(?P<zm>00)?)?\)?(?:\[.*\])?"
_WEEKDAY = r"'?(?:[^\W\d_]{2,10}\.?,? )??"
_PATTERNS = [
    (form, re.compile(pattern))
    for form, date in _DATES
    for pattern in (
        rf"{_WEEKDAY}{date}(?:(?:t|[ ,_:-]+(?:at )?|(?<=0{{8}})){_CLOCK})?{_ZONE}",
        rf"(?=00?:){_CLOCK}[ ,]+{date}{_ZONE}",
    )
] + [
    (YMD, re.compile(rf"{_WEEKDAY}{_NAME} {_DAY} {_CLOCK}{_ZONE} (?P<a>0000)")),  # C's ctime
    (NO_DATE, re.compile(rf"(?=.*(?:[:hm]|\u5348)|0{{3,6}}$|00?\.00$){_CLOCK}{_ZONE}")),
]
_DIGITS_TO_ZERO = str.maketrans("123456789", "000000000")


@dataclass(frozen=True)
class _Shape:
    form: int
    match: re.Match[str] | None = None
    month: int = 0


@lru_cache(maxsize=4096)
def _shape(text: str) -> _Shape:
    if is_missing(text):
        return _Shape(BLANK)
    lower = "".join(c.lower()[0] for c in text) if len(text) < 80 else ""
    for form, pattern in _PATTERNS:
        if match := pattern.fullmatch(lower):
            name = match.groupdict().get("month")
            month = _month(name) if name else 0
            if (month or not name) and match["zone"] in (None, *_ZONES_MIN):
                return _Shape(form, match, month)
    return _Shape(UNREADABLE)


def _month(name: str) -> int:
    bare = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
    return next((n for n, starts in enumerate(_MONTHS, 1) if re.match(starts, bare)), 0)


def split_stamps(piece: str) -> np.ndarray:
    """One STAMP for each line of `piece`."""
    if not piece.isascii():
        piece = unicodedata.normalize("NFKC", piece)
    piece = re.sub(" {2,}", " ", piece) if "  " in piece else piece
    codes, starts = cell_starts(piece)
    stamps = np.zeros(len(starts), STAMP)
    stamps["clock_ms"], stamps["zone_min"] = -1, NO_ZONE
    shaped = piece.translate(_DIGITS_TO_ZERO) + "\n"
    first = shaped[: shaped.index("\n") + 1]
    if len(first) * len(starts) == len(shaped) and first * len(starts) == shaped:
        _fill(stamps, slice(None), _shape(first[:-1]), codes, starts)
        return stamps
    groups, shapes = pd.factorize(np.array(shaped[:-1].split("\n"), object))
    by_shape = np.split(np.argsort(groups, kind="stable"), np.cumsum(np.bincount(groups))[:-1])
    for shape, rows in zip(shapes, by_shape, strict=True):
        _fill(stamps, rows, _shape(shape), codes, starts[rows])
    return stamps


def _fill(
    stamps: np.ndarray, rows: np.ndarray | slice, shape: _Shape, codes: np.ndarray, at: np.ndarray
) -> None:
    stamps["form"][rows] = shape.form
    if not (match := shape.match):
        return

    def digits(group: str) -> np.ndarray:
        value = np.zeros(len(at), np.int32)
        for offset in range(*match.span(group)):
            value = value * 10 + (codes[at + offset] - 48)
        return value

    if shape.form != NO_DATE:
        month = np.full(len(at), shape.month) if shape.month else digits("b")
        stamps["parts"][rows] = np.stack([digits("a"), month, digits("c")], axis=1)
    if match["h"]:
        hour, minute, second = digits("h"), digits("m") + digits("m1"), digits("s")
        if half := match["before"] or match["after"]:
            afternoon = half[0] in "p\u4e0b" or half.endswith("\ud6c4")
            hour = np.where(hour > 12, hour, hour % 12 + 12 * afternoon)
        clock_ms = ((hour * 60 + minute) * 60 + second) * 1000
        clock_ms += digits("ms") * 10 ** (3 - len(match["ms"] or ""))
        stamps["clock_ms"][rows] = clock_ms
        wrong = (minute > 59) | (second > 60) | (hour > 24)
        stamps["form"][rows] = np.where(wrong, UNREADABLE, shape.form)
    if match["sign"]:
        minutes = digits("zh") * 60 + digits("zm")
        stamps["zone_min"][rows] = -minutes if match["sign"] == "-" else minutes
    elif match["zone"]:
        stamps["zone_min"][rows] = _ZONES_MIN[match["zone"]]


def heading_zone(heading: str) -> int:
    """The offset in minutes that a heading states, as in 'Date Time, GMT-05:00'."""
    text = heading.lower()
    if found := re.search(r"(?:gmt|utc) ?([-+])(\d\d?):?(\d\d)?", text):
        return int(f"{found[1]}1") * (int(found[2]) * 60 + int(found[3] or 0))
    words = [word for word in re.findall("[a-z]{3,4}", text) if word in ("utc", "gmt")]
    return 0 if words else NO_ZONE
