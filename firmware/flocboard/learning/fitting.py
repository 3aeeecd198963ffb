"""Take the tests in order, and give the dose at each knot. The guarantees are kept here."""

from collections import namedtuple
from math import exp, log

from flocboard.learning.scale import KNOTS, KNOTS_NTU, between, doublings
from flocboard.learning.storm_rule import StormRule
from flocboard.learning.trend import untested

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# A jar test. `base_mg_l` is the base for its own water. `level_mg_l` is the base at its turbidity
# with the other readings of the newest test, which are those at which the knots are held.
Sample = namedtuple("Sample", ("at_s", "ntu", "dose_mg_l", "base_mg_l", "level_mg_l"))

LEAST_MG_L = 0.05  # stands in for any smaller dose, so that every ratio exists

# Distances between waters, in doublings.
REACH = 0.6  # the standard deviation of a test's own pull
_ALIKE = 2.0  # tests this close can outvote one another
_FAR = 2.5  # knots from here on hold the water that is three doublings from a test

_FAR_KEEPS = 0.93  # of its dose, at a test: the 90% that is promised, and room between knots
_OUTVOTED_BY = 0.3  # as a natural logarithm: a factor of 1.35
_PULLED_KNOTS = 3  # on each side of a test's own two
_MIDDLING_KNOT = 4  # 15 NTU


class Fit:
    """`bases` has the base at each knot.

    Where its slope is only `guessed`, the storm rule holds only beyond the most turbid test.
    """

    def __init__(self, bases: list[float], guessed: bool) -> None:
        self.bases = _rising([max(base, LEAST_MG_L) for base in bases])
        self.doses = self.bases  # before the storm rules
        self.storm_rules: list[StormRule] = []
        self.trend = untested()
        self.excess = 1.0  # what the newest test's water gets, over what the test asked for
        self.misses: list[float] = []  # of each test by the dose before it, in standard deviations
        self._guessed = guessed
        self._swings = [swing_of(base, self.bases) for base in self.bases]
        self._most_turbid: Sample | None = None
        self._tested = [0.0] * KNOTS  # a test's dose, until another is made of water like it
        self._last_two: list[tuple] = []  # each test as the trend took it, and the trend before

    def add(self, sample: Sample) -> None:
        position = doublings(sample.ntu)
        cell, share = between(2 * position, KNOTS)
        ratio = max(sample.dose_mg_l, LEAST_MG_L) / max(sample.base_mg_l, LEAST_MG_L)
        asked_mg_l = ratio * max(sample.level_mg_l, LEAST_MG_L)
        before = self._with_storm_rules()

        water = position, swing_of(sample.base_mg_l, self.bases), sample.at_s
        expected_mg_l = before[cell] + share * (before[cell + 1] - before[cell])
        self.misses.append(abs(log(asked_mg_l / expected_mg_l)) / self.trend.spread(*water))
        self._follow(water + (log(ratio),))

        if not self._most_turbid or sample.ntu >= self._most_turbid.ntu:
            self._most_turbid = sample
        doses = self._wanted(position, cell, asked_mg_l, before)
        self._protect_other_water(doses, before, position, doublings(self._most_turbid.ntu))
        self._tested[cell] = asked_mg_l
        self.doses = _rising(doses)
        self.excess = doses[cell] / asked_mg_l
        starts = [self._most_turbid] if self._guessed else [self._most_turbid, sample]
        self.storm_rules = [
            StormRule(each.ntu, max(each.level_mg_l, LEAST_MG_L), doses[_cell_of(each.ntu)])
            for each in starts
        ]

    def _with_storm_rules(self) -> list[float]:
        doses = list(self.doses)
        for rule in self.storm_rules:
            for knot in range(_cell_of(rule.ntu) + 1, KNOTS):
                doses[knot] = rule.raised(doses[knot], KNOTS_NTU[knot], self.bases[knot])
        return doses

    def _follow(self, test: tuple) -> None:
        """Move the trend. A test that the next two contradict is taken out of it again."""
        earlier = self._last_two
        if len(earlier) == 2:
            (first, before_first), (second, _) = earlier
            if abs(_vote(first, second) + _vote(first, test)) == 2:
                earlier[1] = second, before_first
                self.trend = before_first.after(*second)
        self._last_two = earlier[-1:] + [(test, self.trend)]
        self.trend = self.trend.after(*test)

    def _wanted(
        self, position: float, cell: int, asked_mg_l: float, before: list[float]
    ) -> list[float]:
        """The trend, pulled to the test's dose near its water.

        Clearer water wants no more. Nor is it cut below both the test's dose and the base, since a
        fouled probe makes clear water look turbid.
        """
        means = self.trend.at_knots(self._swings)
        wanted = [base * exp(mean) for base, mean in zip(self.bases, means)]
        for knot in range(max(cell - _PULLED_KNOTS, 0), min(cell + 2 + _PULLED_KNOTS, KNOTS)):
            pull = exp(-0.5 * ((knot / 2 - position) / REACH) ** 2)
            wanted[knot] += pull * (asked_mg_l - wanted[knot])
        wanted[cell] = wanted[cell + 1] = asked_mg_l
        for knot in range(cell - 1, -1, -1):
            least = min(self.bases[knot], before[knot])
            wanted[knot] = min(max(wanted[knot], least), wanted[knot + 1])
        return wanted

    def _protect_other_water(
        self, doses: list[float], before: list[float], position: float, most_turbid: float
    ) -> None:
        for knot in range(KNOTS):
            beyond = knot / 2 - position
            if beyond >= _FAR:
                doses[knot] = max(doses[knot], _FAR_KEEPS * before[knot], self._tested[knot])
            elif beyond <= -_FAR:  # a wrong rise here would hold up all more turbid water too
                most = before[knot] / _FAR_KEEPS
                doses[knot] = min(max(doses[knot], _FAR_KEEPS * before[knot]), most)
            else:
                self._tested[knot] = 0.0
            if knot / 2 > most_turbid + _ALIKE:  # no test speaks for such a storm
                doses[knot] = max(doses[knot], self.bases[knot])


def _cell_of(ntu: float) -> int:
    """The knot below this turbidity. A test sets that one and the next."""
    return between(2 * doublings(ntu), KNOTS)[0]


def swing_of(base_mg_l: float, bases: "Sequence[float]") -> float:
    return log(max(base_mg_l, LEAST_MG_L) / bases[_MIDDLING_KNOT])


def _rising(values: list[float]) -> list[float]:
    """Each value, or the greatest before it."""
    for at in range(1, len(values)):
        if values[at] < values[at - 1]:
            values[at] = values[at - 1]
    return values


def _vote(test: tuple, later: tuple) -> int:
    """1 or -1 if a later test of like water found far more or far less. Otherwise 0."""
    difference = later[-1] - test[-1]
    if abs(later[0] - test[0]) > _ALIKE or abs(difference) < _OUTVOTED_BY:
        return 0
    return 1 if difference > 0 else -1
