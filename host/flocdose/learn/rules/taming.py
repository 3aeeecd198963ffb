"""Make rules that follow a fit where the rows are, and the plain trend where they are not.

Left alone, the nearest rule has all the say at a point, however far off it is. So some rules are
added that look at turbidity only. They take over where the others fade, and many plants need no
others.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from scipy.spatial.distance import cdist

from flocdose.learn.folds import thin
from flocdose.learn.rules.consequents import Basis, Ridge
from flocdose.learn.rules.layouts import Layout
from flocdose.learn.rules.trend import Trend
from flocdose.model.sugeno import ANY, Floats, FuzzySet, Rules

_REACH = 0.4  # of a row's evidence: the distance in each input, in its standard deviations
_ENOUGH_ROWS = 1.0  # within reach, for the fit and the trend to count equally
_TREND_RULES, _TREND_OVERLAP = 6, 0.6
_TREND_WEIGHT = 0.3  # beside the other rules
_ROWS, _OTHER_POINTS, _OTHER_WEIGHT = 1000, 500, 0.3
_PENALTY = 1e-3


class Tamed:
    """What the rules should give, at some of the rows `x` and over the rest of the box."""

    def __init__(self, fit: Callable[[Floats], Floats], trend: Trend, x: Floats) -> None:
        self._trend, self._x, self._rows = trend, x, x[thin(len(x), _ROWS)]
        self._points = points = np.vstack([self._rows, _other_points(x)])
        squares = cdist(points / trend.spread, self._rows / trend.spread, "sqeuclidean")
        kernels = np.exp(
            np.maximum(squares.astype(np.float32) * (-0.5 / _REACH**2 / x.shape[1]), -30)
        )
        near = kernels.sum(axis=1) * len(x) / len(self._rows)
        plain = trend(points)
        self._wanted = plain + near / (near + _ENOUGH_ROWS) * (fit(points) - plain)

    def rules(self, layout: Layout) -> Rules:
        """The layout's rules and the trend's, solved to give that."""
        rules, anchors = _with_trend_rules(layout, self._trend)
        basis, count = Basis.of(self._x, anchors), len(self._rows)
        roots = np.sqrt(np.repeat([_ROWS / count, _OTHER_WEIGHT], [count, _OTHER_POINTS]))
        features = basis.features(self._points, rules.firing(self._points)) * roots[:, None]
        solution = Ridge(features, _PENALTY).solve(self._wanted * roots)
        return replace(rules, consequents=basis.consequents(solution))


def _other_points(x: Floats) -> Floats:
    """Half are anywhere in the box or on its faces. Half are rows, with some readings moved."""
    random = np.random.default_rng(0)
    points = np.clip(random.uniform(-0.05, 1.05, (_OTHER_POINTS, x.shape[1])), 0, x.max(axis=0))
    kept = random.random(points.shape) < 0.6
    kept[::2] = False
    return np.where(kept, x[random.integers(len(x), size=len(points))], points)


def _with_trend_rules(layout: Layout, trend: Trend) -> tuple[Rules, Floats]:
    """All the rules, with no consequents yet, and the point that each one tilts about."""
    own = layout.rules(np.empty(0))
    axis, sets = trend.axis, list(own.sets)
    count = 1 if axis is None else _TREND_RULES
    premises, anchors = np.full((count, len(sets)), ANY), np.tile(trend.mean, (count, 1))
    if axis is not None:
        anchors[:, axis] = np.linspace(0, 1, count)
        premises[:, axis] = len(sets[axis]) + np.arange(count)
        width = _TREND_OVERLAP / (count - 1)
        sets[axis] += tuple(FuzzySet("gauss", at, width) for at in anchors[:, axis].tolist())
    weights = np.repeat([1.0, _TREND_WEIGHT], [len(layout), count])
    rules = Rules(tuple(sets), np.vstack([own.premises, premises]), own.consequents, weights)
    return rules, np.vstack([layout.centres, anchors])
