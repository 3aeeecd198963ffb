"""The base dose of a plant that has no model: its whiteboard table, or its one usual dose."""

from flocboard.curves import interpolate
from flocboard.learning.scale import doublings

_RISE_PER_DOUBLING = 2**0.25  # assumed beyond the chart's ends


def chart_dose(chart: list, ntu: float) -> float:
    """For [NTU, mg/L] rows with the turbidity rising. Between rows it is a straight line."""
    nearest_ntu = min(max(ntu, chart[0][0]), chart[-1][0])
    beyond = doublings(ntu) - doublings(nearest_ntu)
    return interpolate(chart, ntu) * _RISE_PER_DOUBLING**beyond
