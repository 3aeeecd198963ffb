"""A pump's pin between control steps: steady or cycled PWM, 4-20 mA, or stroke pulses."""

from flocboard.compat import const
from flocboard.control.pump import CYCLE_MS, SHORTEST_RUN_MS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.control.pump import Pump

_LONGEST_TICK_MS = const(1000)  # what was missed in a longer stall is not made up as a slug


class PwmDrive:
    """Below the lowest measured duty a pump may stall, so it runs at that duty in bursts."""

    def __init__(self, output: "Any") -> None:
        self._output = output
        self.pulsing = False  # so `tick` has work to do
        self._duty = 0.0
        self._share = 1.0
        self._on = False
        self._owed_ms = 0.0
        self._cycle_ms = 0

    def set(self, pump: "Pump") -> None:
        cycling = self.pulsing = pump.duty > 0 and pump.share < 1
        self._on = self._on or not cycling
        if not pump.duty:  # and only then, as a feed may hover about the lowest point
            self._owed_ms, self._cycle_ms = 0.0, 0
        self._duty, self._share = (pump.lowest_duty, pump.share) if cycling else (pump.duty, 1.0)
        self._output.set(self._duty if self._on else 0.0)

    def tick(self, dt_ms: int) -> None:
        if self._share == 1:
            return
        self._owed_ms += (self._share - self._on) * min(dt_ms, _LONGEST_TICK_MS)
        self._cycle_ms += dt_ms
        on = self._on and self._owed_ms > 0
        if self._cycle_ms >= CYCLE_MS:
            self._cycle_ms = 0
            on = on or self._owed_ms >= SHORTEST_RUN_MS
        if on != self._on:
            self._on = on
            self._output.set(self._duty if on else 0.0)


class CurrentDrive:
    """4-20 mA through a PWM converter. A pump that stands has its pin idle, at 4 mA or less."""

    pulsing = False

    def __init__(self, output: "Any") -> None:
        self._output = output

    def set(self, pump: "Pump") -> None:
        low, high = pump.spec["duty_4ma"], pump.spec["duty_20ma"]
        self._output.set(pump.duty if pump.raw or not pump.duty else low + pump.duty * (high - low))

    def tick(self, dt_ms: int) -> None:
        """The current is steady."""


class StrokeDrive:
    """Duty is the share of the pump's top stroke rate. Pulses stop if the firmware does."""

    def __init__(self, output: "Any") -> None:
        self._output = output
        self.pulsing = False
        self._strokes_per_ms = 0.0
        self._pulse_ms = 0
        self._owed = 0.5
        self._high = False
        self._level_ms = 0  # how long the pin has been as it is

    def set(self, pump: "Pump") -> None:
        self._pulse_ms = pump.spec["pulse_ms"]
        self._strokes_per_ms = pump.duty * pump.spec["strokes_per_minute"] / 60000
        self.pulsing = pump.duty > 0
        if not pump.duty:
            self._owed = min(self._owed, 0.5)
            self._set_level(False)

    def tick(self, dt_ms: int) -> None:
        self._owed += self._strokes_per_ms * min(dt_ms, _LONGEST_TICK_MS)
        if self._level_ms < self._pulse_ms:
            self._level_ms += dt_ms
        if self._level_ms < self._pulse_ms:
            return
        if self._high:
            self._set_level(False)
        elif self._owed >= 1:
            self._owed = min(self._owed - 1, 2.0)
            self._set_level(True)

    def _set_level(self, high: bool) -> None:
        if high != self._high:
            self._high, self._level_ms = high, 0
            self._output.set(high)
