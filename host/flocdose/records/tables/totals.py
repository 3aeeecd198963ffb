"""Find totals by their arithmetic, where their labels do not give them away or they have none."""

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd

from flocdose.records.cells import number

_MOST_ROWS = 8
_FEWEST_SAMPLES = 5
_DIGITS_FOR_EACH, _DIGITS_IN_ALL = 3, 5  # in a row of one number or of more, not to fit by chance
_NOT_A_SAMPLE = {"sum", "mean", "count", "std"}  # a sample may well be the least or the greatest
_FIGURES: dict[str, Callable[[np.ndarray], float]] = {
    "sum": np.sum,
    "mean": np.mean,
    "count": len,
    "std": lambda values: np.std(values, ddof=1),
    "min": np.min,
    "max": np.max,
    "median": np.median,
}


class Totals:
    """Over the cells of the wanted columns of numbers. Each method marks the rows that it finds."""

    def __init__(self, readings: Sequence[np.ndarray], rows: int) -> None:
        self._readings, self._rows = readings, rows
        self._values: list[np.ndarray] = []

    def without_times(self, blank: np.ndarray) -> np.ndarray:
        """In a dated table, rows with no time that sum up the stretch above them, or all of it."""
        found, start = np.zeros(self._rows, bool), 0
        edges = np.flatnonzero(np.diff(blank, prepend=False, append=False))
        for first, end in edges.reshape(-1, 2).tolist():
            if end - first <= _MOST_ROWS and first - start >= _FEWEST_SAMPLES:
                stretches = [np.arange(start, first)]
                stretches += [np.flatnonzero(~blank)] if end == self._rows and start else []
                fits = self._fits(stretches, range(first, end))
                both_ends = end - first > 1 and fits >= {"min", "max"}
                found[first:end] = bool(fits & _NOT_A_SAMPLE) or both_ends
            start = end
        return found

    def oddly_labelled(self, labels: np.ndarray) -> np.ndarray:
        """Last rows that sum up those above. Each has a label that no sample has."""
        count = 0
        while count < _MOST_ROWS and count < self._rows and len(self._readings) > 1:
            label = labels[-count - 1]
            if any(map(str.isdigit, label)) or label in labels[:-_MOST_ROWS] or label == labels[0]:
                break
            count += 1
        return self._last(range(count, 0, -1), _NOT_A_SAMPLE)

    def unmarked(self, lines: np.ndarray) -> np.ndarray:
        """The same in a table of numbers alone. A mean must stand apart, below an empty row."""
        apart = [
            rows for rows, step in enumerate(-np.diff(lines[::-1][:_MOST_ROWS]), 1) if step > 1
        ]
        found = self._last(apart[::-1], _NOT_A_SAMPLE)
        if found.any() or len(self._readings) < 2:
            return found
        return self._last(range(min(_MOST_ROWS, self._rows // 2), 0, -1), {"sum"})

    def _last(self, counts: Sequence[int], telling: set[str]) -> np.ndarray:
        """The last rows, by the first of `counts` at which they all fit and one is telling."""
        rows = np.arange(self._rows)
        for first in (self._rows - count for count in counts):
            if first >= _FEWEST_SAMPLES and self._fits([rows[:first]], rows[first:]) & telling:
                return rows >= first
        return rows < 0

    def _fits(self, stretches: list[np.ndarray], rows: range | np.ndarray) -> set[str]:
        """Which figures of a stretch these rows are. None, if any row is not such a figure."""
        self._values = self._values or list(map(_numbers, self._readings))
        found = set[str]()
        for row in rows:
            if not (own := {name for each in stretches for name in self._fitting(each, row)}):
                return set()
            found |= own
        return found

    def _fitting(self, stretch: np.ndarray, row: int) -> set[str]:
        """The figures that every number in a row equals, to the places that it is written to."""
        names, varies, written = set(_FIGURES), False, list[str]()
        for cells, values in zip(self._readings, self._values, strict=True):
            above = values[stretch][~np.isnan(values[stretch])]
            if not np.isnan(values[row]) and len(above) > 1:
                slack = 0.51 * 0.1 ** len(cells[row].replace(",", ".").partition(".")[2])
                names = {n for n in names if abs(_FIGURES[n](above) - values[row]) <= slack}
                varies, written = varies or np.ptp(above) > 0, [*written, cells[row]]
        digits = sum(map(str.isdigit, "".join(written)))
        if digits < min(_DIGITS_FOR_EACH * len(written), _DIGITS_IN_ALL):
            names -= {"mean", "std"}
        return names if varies else set()


def _numbers(cells: np.ndarray) -> np.ndarray:
    codes, distinct = pd.factorize(cells)
    values = np.array(pd.to_numeric(distinct, errors="coerce"), float)
    for at in np.flatnonzero(~np.isfinite(values)):
        values[at] = found.value() if (found := number(distinct[at])) else np.nan
    return values[codes]
