"""What an input's electrical signal means: volts in, a nominal reading out."""

from flocboard.quantities import QUANTITIES, quantity_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

# NAMUR NE43: at or beyond the outer two is a fault, and a transmitter saturates at the inner two.
FAULT_LOW_MA, LOWEST_MA, HIGHEST_MA, FAULT_HIGH_MA = 3.6, 3.8, 20.5, 21.0
_SATURATED_MA = 20.4
_DEAD_V = 0.02  # an unplugged voltage probe, with its pull-down, gives less than this

MEASURES = {
    "sen0161": "ph",
    "dfr0300": "conductivity",
    "sen0189": "turbidity",
    "ds18b20": "temperature",
}
# The probe's volts, and its readings there: (low_v, high_v, at_low_v, at_high_v).
_PRESETS = {
    "sen0161": (0.2587, 2.7413, 14.0, 0.0),  # 1500 mV at pH 7 and 2032 mV at pH 4
    "dfr0300": (0.0, 3.28, 0.0, 20000.0),  # 164 mV per mS/cm
    "sen0189": (0.5, 4.5, 3000.0, 0.0),
}
SEN0189_CURVE = (-1120.4, 5742.3, -4352.9)
SEN0189_PEAK_V = 2.5626  # the quadratic turns back below this


def parse_channel(channel: object) -> tuple[str, int] | None:
    """("ads", 0 to 7) or ("gpio", pin)."""
    for prefix, count in (("ads", 8), ("gpio", 49)):
        if isinstance(channel, str) and channel.startswith(prefix):
            digits = channel[len(prefix) :]
            if 0 < len(digits) < 3 and not digits.strip("0123456789") and int(digits) < count:
                return prefix, int(digits)
    return None


def line(spec: "Mapping[str, Any]") -> tuple[float, float, float, float]:
    """Two voltages at the ADC, and the readings that they stand for."""
    kind = spec["kind"]
    if kind == "current":
        v_per_ma = spec["shunt_ohm"] / 1000
        return 4 * v_per_ma, 20 * v_per_ma, spec.get("at_4ma", 0.0), spec["at_20ma"]
    low_v, high_v, at_low, at_high = _PRESETS.get(kind) or (
        spec["low_v"],
        spec["high_v"],
        spec["at_low_v"],
        spec["at_high_v"],
    )
    return low_v * spec["divider"], high_v * spec["divider"], at_low, at_high


def span(spec: "Mapping[str, Any]") -> tuple[float, float]:
    """The lowest and highest reading that the input can give."""
    if "channel" not in spec:
        return -1e6, 1e6
    ends = line(spec)[2:]
    return min(ends), max(ends)


def plausible_range(name: str, spec: "Mapping[str, Any]") -> tuple[float, float]:
    _, low, high = QUANTITIES.get(quantity_of(name), ("", -1e9, 1e9))
    return spec.get("plausible_low", low), spec.get("plausible_high", high)


def temperature_effect(quantity: str, celsius: float) -> tuple[float, float]:
    """(pivot, factor): at this temperature a bare probe reads pivot + factor x (true - pivot)."""
    if quantity == "ph":
        return 7.0, (celsius + 273.15) / 298.15
    return 0.0, 1 + 0.02 * (celsius - 25)


class Scale:
    """Turns an analog input's volts into its reading, or None for an open or shorted probe."""

    def __init__(self, spec: "Mapping[str, Any]") -> None:
        low_v, high_v, at_low, at_high = line(spec)
        self.slope = (at_high - at_low) / (high_v - low_v)
        self.offset = at_low - self.slope * low_v
        self.saturated = False  # at the top of its range, so the water may be anything above
        self._quadratic_divider = spec["divider"] if spec["kind"] == "sen0189" else 0
        if spec["kind"] == "current":
            v_per_ma = low_v / 4
            # The margin puts exactly 3.6 and 21 mA on the fault side despite rounding.
            self.least_v = (FAULT_LOW_MA + 0.001) * v_per_ma
            self.most_v = (FAULT_HIGH_MA - 0.001) * v_per_ma
            top_v = (_SATURATED_MA if self.slope > 0 else LOWEST_MA + 0.1) * v_per_ma
        else:
            margin_v = (high_v - low_v) / 50
            dead_v = 0.002 if spec["kind"] == "dfr0300" else _DEAD_V
            self.least_v, self.most_v = max(dead_v, low_v - margin_v), high_v + margin_v
            top_v = high_v - margin_v / 4 if self.slope > 0 else low_v + margin_v / 4
        self._top = self.offset + self.slope * top_v

    def read(self, volts: float | None) -> float | None:
        if volts is None or not self.least_v <= volts <= self.most_v:
            return None
        if self._quadratic_divider:
            volts /= self._quadratic_divider
            self.saturated = volts <= SEN0189_PEAK_V
            volts = max(volts, SEN0189_PEAK_V)
            a, b, c = SEN0189_CURVE
            return max(0.0, (a * volts + b) * volts + c)
        reading = self.offset + self.slope * volts
        self.saturated = reading >= self._top
        return reading
