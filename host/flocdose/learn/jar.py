"""Run the board's learner over rows of records."""

from collections.abc import Callable, Iterator
from itertools import islice, pairwise

import numpy as np

from flocboard.learning.curve import Curve
from flocboard.learning.fitting import Sample
from flocboard.learning.keeping import MOST_TESTS, first_to_go
from flocboard.learning.scale import KNOTS, KNOTS_NTU
from flocdose.model.sugeno import Floats

_BATCH = 1000  # tests for which the base is worked out at once
_EVERY = 6
_MOST_IMAGINED = 1200
_SHIFT_S = 8 * 3600.0


def learned_doses(
    base: Callable[[Floats], Floats],
    readings: Floats,
    turbidity_at: int | None,
    at_s: Floats,
    jar_mg_l: Floats,
    *,
    guessed: bool = False,
) -> Floats:
    """The dose for each row, oldest first. A row's jar test (NaN for none) affects later rows.

    `base` gives the dose before any test for rows of readings, of which none may be missing.
    """
    doses = base(readings)
    bases = doses.tolist()
    ntu = [0.0] * len(bases) if turbidity_at is None else readings[:, turbidity_at].tolist()
    tested = np.flatnonzero(~np.isnan(jar_mg_l)).tolist()
    ends = dict(pairwise([*tested, len(bases) - 1]))
    sets = _kept_after_each(tested, ntu)
    while batch := list(islice(sets, _BATCH)):
        # The newest test's water again, at the turbidity of each knot and of each kept test.
        along = [[*KNOTS_NTU, *(ntu[row] for row in kept)] for kept in batch]
        counts = list(map(len, along))
        waters = np.repeat(readings[[kept[-1] for kept in batch]], counts, axis=0)
        if turbidity_at is not None:
            waters[:, turbidity_at] = np.concatenate(along)
        for kept, levels in zip(batch, np.split(base(waters), np.cumsum(counts)), strict=False):
            samples = [
                Sample(int(at_s[row]), ntu[row], float(jar_mg_l[row]), bases[row], level)
                for row, level in zip(kept, levels[KNOTS:].tolist(), strict=True)
            ]
            curve = Curve(samples, levels[:KNOTS].tolist(), guessed)
            for row in range(kept[-1] + 1, ends[kept[-1]] + 1):
                doses[row] = curve.dose(ntu[row], bases[row])
    return doses


def _kept_after_each(tested: list[int], ntu: list[float]) -> Iterator[list[int]]:
    """The rows whose tests a board would hold, as each is entered."""
    kept: list[int] = []
    for row in tested:
        kept = [*kept, row]
        if len(kept) > MOST_TESTS:
            del kept[first_to_go([ntu[each] for each in kept])]
        yield kept


def rows_between_tests(at_s: Floats) -> int:
    """How far apart to imagine tests: every sixth row, or further in a dense or a long log."""
    per_shift = np.searchsorted(at_s, at_s + _SHIFT_S) - np.arange(len(at_s))
    return max(_EVERY, int(np.median(per_shift)), len(at_s) // _MOST_IMAGINED)
