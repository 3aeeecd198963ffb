"""The scale on which waters are compared, and the knots along it at which the curve is held."""

from math import log

_CLEAR_NTU = 5.0  # added to every turbidity, because 1 NTU and 2 NTU are much the same water
_LN_2 = log(2.0)

KNOTS = 21  # two to a doubling, from 0 to 5,115 NTU
KNOTS_NTU = [_CLEAR_NTU * 2 ** (knot / 2) - _CLEAR_NTU for knot in range(KNOTS)]


def doublings(ntu: float) -> float:
    """How many times 5 must be doubled to give the turbidity plus 5."""
    return log(max(ntu, 0.0) / _CLEAR_NTU + 1.0) / _LN_2


def between(position: float, count: int) -> tuple[int, float]:
    """Among `count` points numbered from 0: the one below, and the share of the way to the next."""
    below = min(int(position), count - 2)
    return below, min(position - below, 1.0)
