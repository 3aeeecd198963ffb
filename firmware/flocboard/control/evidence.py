"""What the jar tests say about the base and about the probes."""

from flocboard.control.learned import probed
from flocboard.learning.fitting import LEAST_MG_L
from flocboard.learning.scale import doublings
from flocboard.quantities import quantity_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.contract.state import JarTest
    from flocboard.control.base import Base

FAR = 1.4  # a ratio of doses, either way, that scatter does not explain
_DRIFT_TESTS, _DRIFT_S = 3, 132 * 3600  # most of a week, since organics come and go in days
_NEAR_DOUBLINGS = 1.0  # of the base's range, beyond which it is only a guess

# Two instruments disagree by more than a share of the lower reading, plus an amount.
_APART = {"turbidity": (0.5, 1.0), "ph": (0.0, 0.5), "temperature": (0.0, 3.0)}
_OTHERS_APART = 0.3, 0.0


def is_far(ratio: float) -> bool:
    return ratio >= FAR or ratio <= 1 / FAR


def drift(base: "Base", jars: "list[JarTest]") -> float | None:
    """The latest tests over the base, if they have all been far from it on the same side."""
    lowest = doublings(base.turbidity(base.lows)) - _NEAR_DOUBLINGS
    highest = doublings(base.turbidity(base.highs)) + _NEAR_DOUBLINGS
    ratios: list[float] = []
    newest_s = 0
    for jar in reversed(jars):
        water = base.water_of(probed(jar))
        if not (water and lowest <= doublings(base.turbidity(water)) <= highest):
            continue
        ratio = jar["dose"] / max(base.dose(water), LEAST_MG_L)
        if not is_far(ratio) or (ratios and (ratio > 1) != (ratios[0] > 1)):
            return None
        newest_s = newest_s if ratios else jar["at_s"]
        ratios.append(ratio)
        if len(ratios) >= _DRIFT_TESTS and newest_s - jar["at_s"] >= _DRIFT_S:
            return sorted(ratios)[len(ratios) // 2]
    return None


def disagreements(jars: "list[JarTest]") -> "dict[str, JarTest]":
    """By input, the newest test with a reading of its own, if the probe's was far from that."""
    newest = {
        name: jar
        for jar in jars
        for name, probe in jar.get("probes", {}).items()
        if probe is not None
    }
    return {
        name: jar
        for name, jar in newest.items()
        if _disagree(name, jar["readings"][name], probed(jar)[name])
    }


def _disagree(name: str, one: float, other: float) -> bool:
    share, amount = _APART.get(quantity_of(name), _OTHERS_APART)
    return abs(one - other) > share * min(abs(one), abs(other)) + amount
