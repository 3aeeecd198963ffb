"""A historian's word on each reading: whether it is good."""

import re
from collections.abc import Mapping

import numpy as np
import pandas as pd

from flocdose.message import Message
from flocdose.records.cells import by_distinct, quoted
from flocdose.records.tables.headings import key
from flocdose.records.tables.table import Column

# Headings, without case or punctuation, by what a 1 or a True under them means.
_TRUE_IS_GOOD = re.compile(r"(is)?(good|valid|validity|ok|gultig|valido)")
_TRUE_IS_BAD = re.compile(r"(is)?(bad|invalid|questionable)")
_CODED = re.compile(r".*(quality(code|flag)?|statuscode|calidad|qualita?e?t?)")
_WORDED = re.compile(r".*(status(identifier)?|estado)|flag|qual|qualifier|qc(flag)?")

_TRUE, _FALSE = ("1", "-1", "true", "yes", "y"), ("0", "false", "no", "n")
_BAD_WORDS = re.compile(
    r"bad|invalid|uncertain|question|suspect|doubt|reject|fault|fail|error|time ?out|stale|offline"
    r"|no ?data|not ?(good|valid|ok|conn)|out ?of ?serv|\bmal[oa]\b|schlecht|ung.ltig|mauvais",
    re.I,
)
_OPC_GOOD = range(192, 220)  # OPC DA's top two bits are set, whatever its substatus and limits


def is_heading(title: str) -> bool:
    return _kind(title) is not None


def _kind(title: str) -> re.Pattern[str] | None:
    """The form that the heading has, or else its last word."""
    words = key(title), key(re.split(r"[\W_]+", title)[-1])
    forms = _TRUE_IS_GOOD, _TRUE_IS_BAD, _CODED, _WORDED
    return next((form for word in words for form in forms if form.fullmatch(word)), None)


def blank_bad(
    column: Column, title: str, flags: np.ndarray, counts: Mapping[str, int] | None = None
) -> None:
    """Blank the readings whose `flags`, from the column of that title, say that they are bad.

    `counts` is how often each flag occurs in the whole file, if these are only some of its rows.
    """
    counts = counts or pd.Series(flags).value_counts().to_dict()
    bad_flags = _bad_flags(_kind(title), counts)
    bad = by_distinct(bad_flags.__contains__, flags, bool) & (column.cells != "")
    if bad.any():
        why = Message(
            "read as blank, since {0} says {1}", quoted(title), quoted(flags[np.argmax(bad)])
        )
        column.table.note(bad, why, "reading", f"{column.title}: ")
        column.cells = np.where(bad, "", column.cells)


def _bad_flags(kind: re.Pattern[str] | None, counts: Mapping[str, int]) -> set[str]:
    bad = {flag for flag in counts if _BAD_WORDS.search(flag.lower().replace("default", ""))}
    if kind is _TRUE_IS_BAD:
        return bad | {flag for flag in counts if flag.strip().lower() in _TRUE}
    if kind is _TRUE_IS_GOOD:
        return bad | {flag for flag in counts if flag.strip().lower() in _FALSE}
    codes = {flag: code for flag in counts if (code := _code(flag)) is not None}
    if any(code in _OPC_GOOD for code in codes.values()):
        return bad | {flag for flag, code in codes.items() if code % 256 not in _OPC_GOOD}
    usual = codes.get(max(counts, key=counts.__getitem__, default=""))
    if kind is _CODED and usual is not None:
        # Makers disagree on whether 0 is good or bad, but a plant's readings are mostly good.
        return bad | {flag for flag, code in codes.items() if code != usual}
    return bad


def _code(flag: str) -> int | None:
    found = re.fullmatch(r"(-?\d{1,10})(?:[.,]0*)?|0x([\da-f]{1,8})", flag.strip(), re.I)
    return None if not found else int(found[1]) if found[1] else int(found[2], 16)
