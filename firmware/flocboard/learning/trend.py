"""What the tests say on average: a Kalman filter on ln(dose / base), smooth along turbidity.

It is a zero-order Sugeno system of six triangular sets, whose consequents are the filter's first
six states. The seventh scales the base's own swing, which a model or a chart may overstate.
"""

from math import exp, sqrt

from flocboard.learning.scale import KNOTS, between

_SETS = 6
_SET_DOUBLINGS = 2  # from one set to the next
_LIKE_DOUBLINGS = 3.0  # sets this far apart correlate by exp(-1/2)

# Standard deviations, of natural logarithms.
FIRST_SD = 0.4
SWING_SD = 0.6
TEST_SD = 0.15
WANDER_IN_A_DAY = 0.01
WANDER_AT_A_TEST = 0.025  # people test when they suspect a change

_MOST_SURPRISE = 2.0  # in standard deviations: a test further out counts as only this far

_KNOTS_SETS = [between(knot / 2 / _SET_DOUBLINGS, _SETS) for knot in range(KNOTS)]
_CORRELATIONS = [
    [exp(-0.5 * ((a - b) * _SET_DOUBLINGS / _LIKE_DOUBLINGS) ** 2) for b in range(_SETS)] + [0.0]
    for a in range(_SETS)
] + [[0.0] * (_SETS + 1)]


class Trend:
    """A water is its `position` in doublings, and its `swing`: ln(its base / a middling one's)."""

    def __init__(self) -> None:
        self._means = [0.0] * (_SETS + 1)
        self._covariances = [[FIRST_SD**2 * each for each in row] for row in _CORRELATIONS]
        self._covariances[_SETS][_SETS] = SWING_SD**2
        self._at_s: int | None = None  # of the last test

    def at_knots(self, swings: list[float]) -> list[float]:
        return [_for_water(self._means, sets, swing) for sets, swing in zip(_KNOTS_SETS, swings)]

    def spread(self, position: float, swing: float, at_s: int) -> float:
        """The standard deviation of a new test."""
        sets = between(position / _SET_DOUBLINGS, _SETS)
        shared = [_for_water(row, sets, swing) for row in self._covariances]
        return sqrt(_for_water(shared, sets, swing) + self._wander(at_s) + TEST_SD**2)

    def add(self, position: float, swing: float, at_s: int, measured: float) -> None:
        """Take a test that measured this ln(dose / base)."""
        sets, wander = between(position / _SET_DOUBLINGS, _SETS), self._wander(at_s)
        wandered = [
            [each + wander * correlation for each, correlation in zip(row, correlations)]
            for row, correlations in zip(self._covariances, _CORRELATIONS)
        ]
        shared = [_for_water(row, sets, swing) for row in wandered]
        sd = sqrt(_for_water(shared, sets, swing) + TEST_SD**2)
        surprise = (measured - _for_water(self._means, sets, swing)) / sd
        surprise = min(max(surprise, -_MOST_SURPRISE), _MOST_SURPRISE)
        moves = [each / sd for each in shared]  # of each state, for a surprise of 1
        self._means = [mean + move * surprise for mean, move in zip(self._means, moves)]
        self._covariances = [
            [each - move * other for each, other in zip(row, moves)]
            for row, move in zip(wandered, moves)
        ]
        self._at_s = at_s

    def _wander(self, at_s: int) -> float:
        if self._at_s is None:
            return 0.0
        return WANDER_AT_A_TEST**2 + WANDER_IN_A_DAY**2 * max(at_s - self._at_s, 0) / 86400


def _for_water(states: list, sets: tuple[int, float], swing: float) -> float:
    below, share = sets
    return states[below] + share * (states[below + 1] - states[below]) + swing * states[_SETS]
