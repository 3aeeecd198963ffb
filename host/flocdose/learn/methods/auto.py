"""The default method, which has nothing to tune.

It fits the plain trend, and then rules for what the trend leaves. Both seek the least absolute
error, so that a typing error counts as one row and no more. Fits of several sizes are averaged, by
how well each forecasts later stretches of the rows from earlier ones. Tuned sets can reach far
from any row, so they are never used for a dose, and for an estimate only if they clearly help.
The average is then put into as few rules as hold it, since each costs time in every evaluation.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from flocdose.learn.folds import forward, thin
from flocdose.learn.options import Fit, Options
from flocdose.learn.rules import clustering, drift, layouts
from flocdose.learn.rules.consequents import Basis, least_absolute, spread_of
from flocdose.learn.rules.layouts import Layout
from flocdose.learn.rules.taming import Tamed
from flocdose.learn.rules.trend import Trend
from flocdose.learn.rules.tuning import Problem, Solved, tune, voted_penalty, votes
from flocdose.model.sugeno import Floats, Rules
from flocdose.progress import Progress, part, silent

RULE_COUNTS = (4, 10, 24)
PENALTIES = (30.0, 3.0, 0.3)

_FEWEST_TO_CHOOSE = 15
_ROWS_PER_RULE = 8
_PLACING_ROWS, _CHOICE_ROWS, _FINAL_ROWS = 600, 4000, 100_000
_OVERLAP = 0.7  # a set's width over the spacing of the rules
_TIE = 0.01  # forecasts whose errors differ by less than this share are as good as each other
_LEAST_SHARE = 0.05  # of the votes, for a fit to be worth making

_FEWER_RULES = (2, 4, 7, 10, 16)
# What fewer rules may add to the error: a share of that error, and in storms a share of their dose.
_MOST_LOSS, _MOST_STORM_LOSS = 0.015, 0.004
_STORM_SHARE, _FEWEST_STORM_ROWS = 0.02, 10

_FEWEST_TO_TUNE = 200
_TUNED_RULES, _TUNED_PENALTY = 10, 8.0
_EPOCHS, _PATIENCE = 25, 4


@dataclass(frozen=True, eq=False)
class _Rows:
    x: Floats
    y: Floats
    weights: Floats
    axis: int | None  # turbidity's

    def take(self, rows: slice | np.ndarray) -> "_Rows":
        weights = self.weights[rows]
        return _Rows(self.x[rows], self.y[rows], weights / weights.mean(), self.axis)

    def error(self, rules: Rules) -> float:
        return float(np.mean(self.weights * np.abs(rules.evaluate(self.x) - self.y)))

    def trend(self) -> Trend:
        return Trend(self.x, self.y, self.weights, self.axis)


@dataclass(frozen=True, eq=False)
class _Surface:
    evaluate: Callable[[Floats], Floats]
    layout: Layout  # fine enough to hold it
    error: float = 0.0  # on the last fold


def fit(x: Floats, y: Floats, options: Options, progress: Progress) -> Fit:
    drifts = options.kind in ("coagulant", "chemical")
    kept = thin(len(y), _FINAL_ROWS)
    x, y = x[kept], y[kept]
    weights = drift.shape_weights(len(y)) if drifts else np.ones(len(y))
    rows = _Rows(x, y, weights, options.turbidity_at)
    trend = rows.trend()
    # Without this, a change of practice is put down to whichever input changed at that time.
    for _ in range(2 if drifts else 0):
        rows = _Rows(x, y - drift.running_level(y - trend(x)), weights, rows.axis)
        trend = rows.trend()

    surface = _averaged(rows, trend, options, part(progress, 0, 0.5))
    may_tune = not drifts and len(y) >= _FEWEST_TO_TUNE
    if may_tune and (tuned := _tuned(rows, surface.error, options, part(progress, 0.5, 0.9))):
        return tuned
    rules = _fewest_rules(Tamed(surface.evaluate, trend, x), surface.layout, rows, options)
    if drifts:
        rules.consequents[:, -1] += drift.latest_level(y - rules.evaluate(x))
    return Fit(rules)


def _fewest_rules(tamed: Tamed, finest: Layout, rows: _Rows, options: Options) -> Rules:
    """The fewest that fit the rows as well as the finest layout does, the storms among them too."""
    best, sample = tamed.rules(finest), rows.take(thin(len(rows.y), _CHOICE_ROWS))
    allowed = [(sample, (1 + _MOST_LOSS) * sample.error(best))]
    if rows.axis is not None:
        count = max(_FEWEST_STORM_ROWS, int(_STORM_SHARE * len(rows.y)))
        storms = rows.take(np.argsort(rows.x[:, rows.axis])[-count:])
        allowed.append((storms, storms.error(best) + _MOST_STORM_LOSS * np.abs(storms.y).mean()))
    counts = [count for count in _FEWER_RULES if count < len(finest)]
    none = layouts.scatter(np.empty((0, rows.x.shape[1])), 1.0, options.shape)
    fewer = map(tamed.rules, chain([none], _place(rows.x, counts, options)))
    return next((r for r in fewer if all(own.error(r) <= most for own, most in allowed)), best)


def _place(x: Floats, counts: list[int], options: Options) -> Iterator[Layout]:
    spread = spread_of(x)
    points = x / spread
    # Storms are rare and matter most, so crowded water counts only once in each small cell.
    cells = np.round(points * 4).astype(np.int64) @ 63 ** (np.arange(x.shape[1]) % 10)
    distinct = points[np.unique(cells, return_index=True)[1]]
    sample = np.vstack([each[thin(len(each), _PLACING_ROWS)] for each in (points, distinct)])
    for count in counts:
        centres = clustering.k_means(sample, count)
        widths = _OVERLAP * clustering.spacing(centres) * spread
        yield layouts.scatter(centres * spread, widths, options.shape)


def _averaged(rows: _Rows, trend: Trend, options: Options, progress: Progress) -> _Surface:
    """The trend, plus each size of fit to what it leaves. The trend alone gets votes too."""
    x, left = rows.x, rows.y - trend(rows.x)
    counts = sorted({min(count, max(2, len(x) // _ROWS_PER_RULE)) for count in RULE_COUNTS})
    # More than ten would only be noise along a single curve.
    candidates = list(_place(x, counts[:2] if x.shape[1] == 1 else counts, options))
    if len(x) < _FEWEST_TO_CHOOSE:
        return _Surface(trend, candidates[0])
    errors = _forecast_errors(candidates, rows.take(thin(len(x), _CHOICE_ROWS)))
    progress(0.7)
    shares = votes(errors.mean(axis=0), _TIE)
    worth = shares.sum(axis=1) >= _LEAST_SHARE
    shares *= worth[:, None] / shares[worth].sum()
    fits, finest = [], candidates[0]
    for layout, own in zip(candidates, shares, strict=False):
        if own.any():
            basis, penalty = Basis.of(x, layout.centres), voted_penalty(PENALTIES, own)
            features = basis.features(x, layout.firing(x))
            solution = least_absolute(features, left, rows.weights, penalty, left, 6)
            fits.append(layout.rules(own.sum() * basis.consequents(solution)))
            finest = layout
    return _Surface(
        lambda points: trend(points) + sum(each.evaluate(points) for each in fits),
        finest,
        float((shares * errors[-1]).sum()),
    )


def _forecast_errors(candidates: list[Layout], rows: _Rows) -> Floats:
    """Mean absolute errors by fold, by layout and then the trend alone, and by penalty."""
    folds, x = forward(len(rows.y)), rows.x
    errors = np.empty((len(folds), len(candidates) + 1, len(PENALTIES)))
    features = [Basis.of(x, each.centres).features(x, each.firing(x)) for each in candidates]
    for k, (first, last) in enumerate(folds):
        earlier = rows.take(slice(first))
        left = rows.y[:last] - earlier.trend()(x[:last])
        errors[k, -1] = np.abs(left[first:]).mean()
        for i, own in enumerate(features):
            missed = left
            for j, penalty in enumerate(PENALTIES):
                known = own[:first], left[:first], earlier.weights
                missed = left - own[:last] @ least_absolute(*known, penalty, missed[:first], 2)
                errors[k, i, j] = np.abs(missed[first:]).mean()
    return errors


def _tuned(rows: _Rows, rival: float, options: Options, progress: Progress) -> Fit | None:
    """Rules with tuned sets, if their error on the latest rows is clearly below `rival`."""
    (layout,) = _place(rows.x, [_TUNED_RULES], options)
    basis = Basis.of(rows.x, layout.centres)
    every = Problem(rows.x, rows.y, basis, _TUNED_PENALTY, rows.weights, absolute=True)
    earlier, check = every.thinned(_CHOICE_ROWS).split()
    best, curve = tune(_start(earlier, layout), "lm", _EPOCHS, progress, check, _PATIENCE)
    luck = 0.5 / np.sqrt(len(check[1]))  # the fewer the rows, the larger a gain can be by chance
    if not curve.best or min(curve.check) >= (1 - luck) * rival:
        return None
    best, _ = tune(_start(every.thinned(_CHOICE_ROWS), layout), "lm", curve.best, silent)
    return Fit(_start(every, best.layout).rules, curve, chosen={"epochs": curve.best})


def _start(problem: Problem, layout: Layout) -> Solved:
    solved = Solved(problem, layout, problem.y - np.median(problem.y))
    for _ in range(3):
        solved = Solved(problem, layout, solved.errors)
    return solved
