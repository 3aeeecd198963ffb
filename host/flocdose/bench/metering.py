"""What a pump delivers for the signal on its pin, by the site's curve.

The firmware's own feed and totals play no part, so they can be checked against this.
"""

from collections import deque
from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from flocboard.contract.settings import Settings
from flocboard.curves import interpolate

_BURST_TICK_MS = 250
_TICKS_MS = (1000, 500, 250, 200, 125, 100, 50, 25, 10)  # each divides a second
_RATE_STROKES = 33  # a stroke's volume depends on the rate, which is taken over this many
_ROUNDING = 1e-9


class LevelMeter:
    """A pump whose speed follows a PWM duty, directly or through a 4-20 mA converter."""

    def __init__(self, spec: Mapping[str, Any], pins: Mapping[int, float]) -> None:
        self.pin, self.litres = spec["pump_pin"], 0.0
        self._pins = pins
        self._curve = [(0.0, 0.0)] + [(duty, ml_min / 60000) for duty, ml_min in spec["curve"]]
        self._zero, self._full = spec.get("duty_4ma", 0.0), spec.get("duty_20ma", 1.0)
        # A motor on bare PWM is only known to turn from the lowest measured duty up.
        self._stall = spec["curve"][0][0] - _ROUNDING if spec["drive"] == "pwm" else 0.0
        self._level = self._l_s = 0.0

    def run(self, drive: Any, seconds: int) -> None:
        """Time passes with the drive as the last control step left it."""
        pins, pin = self._pins, self.pin
        if not getattr(drive, "pulsing", True):
            self.litres += self._l_s_at(pins[pin]) * seconds
            return
        tick, on_ticks, on_level = drive.tick, 0, 0.0
        for _ in range(seconds * 1000 // _BURST_TICK_MS):
            if (level := pins[pin]) > self._zero:
                on_ticks, on_level = on_ticks + 1, level
            tick(_BURST_TICK_MS)
        if on_ticks:
            self.litres += self._l_s_at(on_level) * on_ticks * _BURST_TICK_MS / 1000

    def _l_s_at(self, level: float) -> float:
        if level != self._level:
            speed = (level - self._zero) / (self._full - self._zero)
            self._level = level
            self._l_s = interpolate(self._curve, speed) if speed >= self._stall else 0.0
        return self._l_s


class StrokeMeter:
    """A pump that makes one stroke for each pulse."""

    def __init__(self, spec: Mapping[str, Any], pins: Mapping[int, float]) -> None:
        self.pin, self.litres = spec["pump_pin"], 0.0
        self._pins = pins
        top, pulse_ms = spec["strokes_per_minute"], spec["pulse_ms"]
        self._curve = [(duty * top, ml_min / 1000) for duty, ml_min in spec["curve"]]
        # The longest tick that still lets the drive reach its top rate.
        self._tick_ms = next(ms for ms in _TICKS_MS if 2 * ms * -(-pulse_ms // ms) * top <= 60000)
        self._now_ms = 0
        self._strokes_ms: deque[int] = deque(maxlen=_RATE_STROKES)
        self._stroke_l = lru_cache(self._litres_a_stroke)

    def run(self, drive: Any, seconds: int) -> None:
        """Time passes with the drive as the last control step left it."""
        if not getattr(drive, "pulsing", True):
            self._strokes_ms.clear()
            return
        pins, pin, tick, tick_ms = self._pins, self.pin, drive.tick, self._tick_ms
        start_ms, times = self._now_ms, self._strokes_ms
        self._now_ms += 1000 * seconds
        for at_ms in range(start_ms, self._now_ms, tick_ms):
            was_high = pins[pin]
            tick(tick_ms)
            if pins[pin] and not was_high:
                times.append(at_ms)
                self.litres += self._stroke_l(len(times) - 1, at_ms - times[0])

    def _litres_a_stroke(self, strokes: int, in_ms: int) -> float:
        a_minute = 60000 * strokes / max(1, in_ms)
        a_minute = min(max(a_minute, self._curve[0][0]), self._curve[-1][0])
        return interpolate(self._curve, a_minute) / a_minute


Meter = LevelMeter | StrokeMeter


def meters(settings: Settings, pins: Mapping[int, float]) -> dict[str, Meter]:
    """One for each pump's pin. A standby pump's is named NAME.standby."""
    specs = dict(settings["pumps"])
    for name, spec in settings["pumps"].items():
        if "standby" in spec:
            specs[f"{name}.standby"] = spec | spec["standby"]
    return {
        name: (StrokeMeter if spec["drive"] == "strokes" else LevelMeter)(spec, pins)
        for name, spec in specs.items()
    }
