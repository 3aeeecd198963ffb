"""The learned dose for any water. It follows from the tests and the base, and never from the time.

Between knots the dose is a part that rises with turbidity, plus a part that rises with the base. So
it never falls as turbidity rises, and it follows a model's other inputs, for one evaluation a step.
"""

from array import array
from math import exp

from flocboard.learning.fitting import LEAST_MG_L, Fit, Sample, not_outvoted, swing_of
from flocboard.learning.scale import KNOTS, between, doublings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_CONFLICT = 1.05  # the newest test's water gets this much more than it asked for
_NINE_IN_TEN = 2.06  # times the mean miss, for a normal distribution
_PRESUMED_MISSES = [0.8, 0.8]  # what the trend expects, until the plant has shown its own


class Curve:
    def __init__(
        self,
        samples: list[Sample],
        bases: list[float],
        guessed: bool,
        meanwhile: "Callable[[], None]" = lambda: None,
    ) -> None:
        """At least one test, oldest first. `bases` and `guessed` are as `Fit` takes them.

        A small chip takes seconds over this, so `meanwhile` is called at each test.
        """
        fit = Fit(bases, guessed)
        for sample in not_outvoted(samples):
            meanwhile()
            fit.add(sample)
        self._trend = fit.trend
        misses = _PRESUMED_MISSES + fit.misses
        self._band_spreads = _NINE_IN_TEN * sum(misses) / len(misses)
        self._storm_rules = fit.storm_rules
        self.in_conflict = fit.excess > _CONFLICT
        self._split(fit, bases)

    def _split(self, fit: Fit, bases: list[float]) -> None:
        """Give each rise between knots to the base, as far as the base's own rise explains it.

        That is the span of base doses that is found between those knots and nowhere else.
        """
        self._clearest_mg_l = fit.doses[0]
        self._least_base = max(min(bases), LEAST_MG_L)
        self._bases = array("f", fit.bases)
        self._spans, self._slopes = array("f"), array("f")
        self._by_turbidity = array("f", [0.0])
        for knot in range(KNOTS - 1):
            rise = fit.doses[knot + 1] - fit.doses[knot]
            span = max(min(bases[knot + 1 :]) - fit.bases[knot], 0.0)
            steepest = max(fit.doses[knot] / fit.bases[knot], 1.0)
            slope = min(rise / span, steepest) if span else 0.0
            self._spans.append(span)
            self._slopes.append(slope)
            self._by_turbidity.append(self._by_turbidity[-1] + rise - slope * span)

    def dose(self, ntu: float, base_mg_l: float) -> float:
        """For water of this turbidity, whose base dose is given."""
        base = max(base_mg_l, LEAST_MG_L)
        cell, share = between(2 * doublings(ntu), KNOTS)
        below = self._by_turbidity[cell]
        dose = below + share * (self._by_turbidity[cell + 1] - below) + self._by_base(base)
        for rule in self._storm_rules:
            dose = rule.raised(dose, ntu, base)
        return dose

    def doubt(self, ntu: float, base_mg_l: float, now_s: int) -> float:
        """Nine in ten new tests of this water should fall within this factor of its dose."""
        swing = swing_of(base_mg_l, self._bases)
        return exp(self._band_spreads * self._trend.spread(doublings(ntu), swing, now_s))

    def _by_base(self, base: float) -> float:
        dose = self._clearest_mg_l * min(base / self._least_base, 1.0)
        for start, span, slope in zip(self._bases, self._spans, self._slopes):
            if base <= start:
                return dose
            dose += slope * min(base - start, span)
        return dose + max(base - self._bases[-1], 0.0)
