"""Take the tests in order, and give the dose at each knot. The guarantees are kept here."""

from collections import namedtuple
from math import exp, log

from flocboard.learning.scale import KNOTS, KNOTS_NTU, between, doublings
from flocboard.learning.storm_rule import StormRule
from flocboard.learning.trend import Trend

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

# A jar test. `base_mg_l` is the base for its own water. `level_mg_l` is the base at its turbidity
# with the other readings of the newest test, which are those at which the knots are held.
Sample = namedtuple("Sample", ("at_s", "ntu", "dose_mg_l", "base_mg_l", "level_mg_l"))

LEAST_MG_L = 0.05  # stands in for any smaller dose, so that every ratio exists

# Distances between waters, in doublings.
REACH = 0.6  # the standard deviation of a test's own pull
_VOTES_WITHIN = 1.5
_UNTESTED_STORM = 2.0  # above the most turbid test
_FAR = 2.5  # knots from here on hold the water that is three doublings from a test

_FAR_KEEPS = 0.93  # of its dose, at a test: the 90% that is promised, and room between knots
_OUTVOTED_BY = 1.5  # a ratio of doses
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
        self.trend = Trend()
        self.excess = 1.0  # what the newest test's water gets, over what the test asked for
        self.misses: list[float] = []  # of each test by the dose before it, in standard deviations
        self._guessed = guessed
        self._swings = [swing_of(base, self.bases) for base in self.bases]
        self._most_turbid: Sample | None = None
        self._tested = [0.0] * KNOTS  # a test's dose, until another is made of water like it

    def add(self, sample: Sample) -> None:
        position = doublings(sample.ntu)
        cell, share = between(2 * position, KNOTS)
        ratio = _ratio(sample)
        asked_mg_l = ratio * max(sample.level_mg_l, LEAST_MG_L)
        before = self._with_storm_rules()

        swing = swing_of(sample.base_mg_l, self.bases)
        expected_mg_l = before[cell] + share * (before[cell + 1] - before[cell])
        spread = self.trend.spread(position, swing, sample.at_s)
        self.misses.append(abs(log(asked_mg_l / expected_mg_l)) / spread)
        self.trend.add(position, swing, sample.at_s, log(ratio))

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
            wanted[knot] *= (asked_mg_l / wanted[knot]) ** pull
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
            if knot / 2 > most_turbid + _UNTESTED_STORM:
                doses[knot] = max(doses[knot], self.bases[knot])


def not_outvoted(samples: list[Sample]) -> list[Sample]:
    """Without each test that the next two, of like water, both put far higher or far lower."""
    positions = [doublings(each.ntu) for each in samples]
    ratios = [_ratio(each) for each in samples]

    def vote(test: int, later: int) -> int:
        if later >= len(samples) or abs(positions[later] - positions[test]) > _VOTES_WITHIN:
            return 0
        found = ratios[later] / ratios[test]
        return 1 if found > _OUTVOTED_BY else -1 if found < 1 / _OUTVOTED_BY else 0

    return [each for at, each in enumerate(samples) if abs(vote(at, at + 1) + vote(at, at + 2)) < 2]


def _ratio(sample: Sample) -> float:
    return max(sample.dose_mg_l, LEAST_MG_L) / max(sample.base_mg_l, LEAST_MG_L)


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
