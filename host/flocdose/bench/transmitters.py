"""The signal that a site's instruments would give for known water: the firmware's way, reversed."""

import math
from collections.abc import Callable, Mapping
from typing import Any

from flocboard.control.signals import (
    HIGHEST_MA,
    LOWEST_MA,
    SEN0189_CURVE,
    SEN0189_PEAK_V,
    line,
    plausible_range,
    temperature_effect,
)
from flocboard.quantities import FLOW_UNITS_M3_H, quantity_of

Water = Mapping[str, float | bool | None]
Transmitter = Callable[[Water], float | None]


def transmitter(name: str, spec: Mapping[str, Any]) -> Transmitter:
    """From the water to this input's signal. A missing reading gives that of a dead instrument."""
    convert = _converter(name, spec)
    dead = 0.0 if "channel" in spec or "pulse_pin" in spec else None
    compensated = spec.get("compensate")

    def signal(water: Water) -> float | None:
        reading = water.get(name)
        if reading is None or reading != reading:
            return dead
        celsius = water.get("temperature")
        if compensated and celsius is not None and celsius == celsius:
            pivot, factor = temperature_effect(quantity_of(name), celsius)
            reading = pivot + factor * (reading - pivot)
        return convert(reading)

    return signal


def _converter(name: str, spec: Mapping[str, Any]) -> Callable[[float], float]:
    if spec["kind"] == "pulses":
        return lambda m3_h: max(0.0, m3_h) / 3.6 / spec["litres_per_pulse"]
    if spec["kind"] == "sen0189":
        return lambda ntu: _sen0189_volts(ntu) * spec["divider"]
    if "channel" not in spec:
        return float
    low_v, high_v, at_low, at_high = line(spec)
    if name == "flow":
        at_high *= FLOW_UNITS_M3_H[spec["unit"]]
    slope = (high_v - low_v) / (at_high - at_low)
    if spec["kind"] == "current":
        least_v, most_v = (high_v * ma / 20 for ma in (LOWEST_MA, HIGHEST_MA))
    else:
        least_v, most_v = low_v, high_v
    least_real = plausible_range(name, {})[0]

    def volts(reading: float) -> float:
        """It saturates beyond its range. Less than any water gives stands for a failing probe."""
        signal_v = min(low_v + slope * (reading - at_low), most_v)
        return max(signal_v, least_v) if reading >= least_real else signal_v

    return volts


def _sen0189_volts(ntu: float) -> float:
    a, b, c = SEN0189_CURVE
    discriminant = b * b - 4 * a * (c - ntu)
    return (-b - math.sqrt(discriminant)) / (2 * a) if discriminant > 0 else SEN0189_PEAK_V - 0.1
