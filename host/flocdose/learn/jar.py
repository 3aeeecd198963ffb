"""Run the board's jar-test correction over rows of records, and learn its coefficients."""

from collections.abc import Callable, Iterator, Mapping
from itertools import islice, pairwise

import numpy as np

from flocboard.control.jar import COEFFICIENTS, Correction
from flocboard.learning.curve import Curve
from flocboard.learning.fitting import Sample
from flocboard.learning.keeping import MOST_TESTS, first_to_go
from flocboard.learning.scale import KNOTS, KNOTS_NTU
from flocdose.model.sugeno import Floats

_BATCH = 1000  # tests for which the base is worked out at once
_EVERY = 6
_MOST_IMAGINED = 1200
_SHIFT_S = 8 * 3600.0
_LIFE_GAPS, _SHORTEST_LIFE_S = 5, 3 * 86400.0
_TRIED_GAPS = 80  # between tests; the latest ones are tried
_TRIED_ROWS = 6  # in each gap

# Learning starts from the usual `hold`, and keeps to it as if that many tests had shown it.
_USUAL_HOLD, _USUAL_TESTS = 0.8, 25
_HOLDS = (0.0, 0.4, _USUAL_HOLD, 1.0)


def corrected(
    coefficients: Mapping[str, float],
    at_s: Floats,
    model_mg_l: Floats,
    turbidity: Floats | None,
    jar_mg_l: Floats,
) -> Floats:
    """The dose for each row, oldest first. A row's jar test (NaN for none) affects later rows."""
    correction = Correction(dict(coefficients))
    turbidities = [None] * len(at_s) if turbidity is None else turbidity.tolist()
    doses = model_mg_l.tolist()
    rows = zip(at_s.tolist(), model_mg_l.tolist(), turbidities, jar_mg_l.tolist(), strict=True)
    for row, (now_s, model, water, jar) in enumerate(rows):
        if model == model:
            doses[row] = correction.apply(now_s, model, water)
            if jar == jar:
                correction.add(now_s, jar, model, water)
    return np.array(doses, dtype=float)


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


def learn(
    at_s: Floats, model_mg_l: Floats, turbidity: Floats | None, dose_mg_l: Floats
) -> dict[str, float]:
    """The coefficients that best forecast each recorded dose from the doses before it."""
    rows, stride = len(at_s), rows_between_tests(at_s)
    gaps_s = at_s[stride:] - at_s[:-stride]
    gap_s = max(_SHIFT_S, float(np.median(gaps_s)) if len(gaps_s) else 0.0)
    life_s = min(max(_LIFE_GAPS * gap_s, _SHORTEST_LIFE_S), COEFFICIENTS["life_s"][2])
    if rows < 3 * stride:
        return {"hold": _USUAL_HOLD, "life_s": life_s}

    # The latest rows, thinned to a few in each gap, with a test on the first of each gap.
    step = stride // _TRIED_ROWS
    tried = np.arange(max(0, rows - _TRIED_GAPS * stride), rows, step)
    doses = dose_mg_l[tried]
    tests = np.where(np.arange(len(tried)) % (stride // step) == 0, doses, np.nan)
    water = at_s[tried], model_mg_l[tried], None if turbidity is None else turbidity[tried]
    doubt = _USUAL_TESTS / np.count_nonzero(~np.isnan(tests))

    def cost(hold: float) -> float:
        error = np.abs(corrected({"hold": hold, "life_s": life_s}, *water, tests) - doses).mean()
        return float(np.log(error + 1e-12) + doubt * (hold - _USUAL_HOLD) ** 2)

    return {"hold": min(_HOLDS, key=cost), "life_s": life_s}
