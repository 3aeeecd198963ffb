"""Fit a probe to its standards, within the limits that a sound probe meets."""

from flocboard.compat import const
from flocboard.control.signals import span, temperature_effect
from flocboard.errors import Refused, bounded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.control.probes import Probe

PH_MV_PER_UNIT = 59.16
_PH_SLOPE_PERCENT = (90, 105)
_PH_ZERO_MV = const(30)
_GAIN = (0.75, 1.33)
_ZERO_SHARE = 0.02  # of the probe's span


def fit_probe(probe: "Probe", points: list) -> list[float]:
    """[gain, offset] from points of [nominal reading, standard's value, its degrees C or None]."""
    is_ph = probe.quantity == "ph"
    bounded(len(points), 2 if is_ph else 1, 3, "standards")
    pairs = []
    for nominal, standard, celsius in points:
        bounded(nominal, -1e6, 1e6, "nominal")
        bounded(standard, 0, 1e6, "standard")
        if probe.thermometer:
            pivot, factor = temperature_effect(
                probe.quantity, bounded(celsius, 0, 45, "celsius", "C")
            )
            standard = pivot + factor * (standard - pivot)
        pairs.append((nominal, standard))
    gain, offset = _line(pairs)
    low, high = span(probe.spec)
    if is_ph:
        _accept_electrode(pairs, gain, offset)
    elif not _GAIN[0] <= gain <= _GAIN[1]:
        raise Refused("probe_gain", "points", percent=100 / gain, low=75, high=133)
    elif abs(offset) > _ZERO_SHARE * (high - low):
        raise Refused("probe_zero", "points", offset=offset, percent=100 * _ZERO_SHARE)
    for nominal, standard in pairs:
        if abs(gain * nominal + offset - standard) > (
            0.1 if is_ph else 0.05 * max(pairs)[1] + 0.01
        ):
            raise Refused("standards_not_in_line", "points")
    return [gain, offset]


def _line(pairs: list[tuple[float, float]]) -> tuple[float, float]:
    if len(pairs) == 1:
        nominal, standard = pairs[0]
        if not standard:
            return 1.0, -nominal
        pairs = pairs + [(0.0, 0.0)]
    mean_x = sum(x for x, _ in pairs) / len(pairs)
    mean_y = sum(y for _, y in pairs) / len(pairs)
    together = sum((x - mean_x) * (y - mean_y) for x, y in pairs)
    if together <= 0:
        raise Refused("readings_not_rising", "points")
    gain = together / sum((x - mean_x) ** 2 for x, _ in pairs)
    return gain, mean_y - gain * mean_x


def electrode(gain: float, offset: float) -> tuple[float, float]:
    """A pH calibration as the electrode's slope in percent and its mV at pH 7."""
    return 100 / gain, (7 - (7 - offset) / gain) * PH_MV_PER_UNIT


def _accept_electrode(pairs: list[tuple[float, float]], gain: float, offset: float) -> None:
    if max(y for _, y in pairs) - min(y for _, y in pairs) < 2:
        raise Refused("buffers_too_close", "points")
    slope, zero_mv = electrode(gain, offset)
    if not _PH_SLOPE_PERCENT[0] <= slope <= _PH_SLOPE_PERCENT[1]:
        low, high = _PH_SLOPE_PERCENT
        raise Refused("electrode_slope", "points", percent=slope, low=low, high=high)
    if abs(zero_mv) > _PH_ZERO_MV:
        raise Refused("electrode_zero", "points", mv=zero_mv, most=_PH_ZERO_MV)
