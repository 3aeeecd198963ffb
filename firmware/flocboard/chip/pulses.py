"""A flow meter's pulses: a contact, or an open collector."""

import sys
import time

import machine

from flocboard.chip.pins import input_pin
from flocboard.clock import ticks_since
from flocboard.compat import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_ticks_ms: "Callable" = time.ticks_ms  # whose stub hides that it gives an int
_SPIKE_MS = const(2)
_MISSED = const(3)  # this many intervals without a pulse is a stop
_SLOWEST_MS = const(300_000)
_MOST_BOUNCES = const(16)  # more closures than this to one pulse are pulses that came too fast
_COUNT_MASK = const(0xFFFFFF)


class Pulses:
    """Pulses a second, timed from pulse to pulse so that a slow meter still reads smoothly.

    A pulse is a closure that outlasts a spike, after the line has rested open for half of the
    debounce time. Bounce at either edge and a slow edge's chatter never rest for that long.
    """

    def __init__(
        self, number: int, debounce_ms: int, closed_level: int = 0, pull_up: bool = True
    ) -> None:
        self._open_ms = debounce_ms // 2
        self._closed_ms = min(_SPIKE_MS, self._open_ms)
        self._pin = pin = input_pin(number, pull_up)
        self._closed_level = closed_level
        self._closed, self._rested = pin.value() == closed_level, False
        self._edge_ms = self._pulse_ms = _ticks_ms()
        self._pulses = self._counted = self._bounces = 0
        self._from_ms: int | None = None
        self._interval_ms = 0.0
        # A hard interrupt, which an ESP32 lacks, need not wait for a garbage collection.
        hard: dict = {} if sys.platform == "esp32" else {"hard": True}
        pin.irq(self._edge, machine.Pin.IRQ_FALLING | machine.Pin.IRQ_RISING, **hard)

    def _edge(self, pin: machine.Pin) -> None:
        """Judge the level that has just ended. This must allocate nothing."""
        closed, now_ms = pin.value() == self._closed_level, _ticks_ms()
        if closed == self._closed:
            return
        held_ms = ticks_since(self._edge_ms, now_ms)
        if closed:
            self._rested = self._rested or held_ms >= self._open_ms
        elif held_ms >= self._closed_ms and self._rested:
            self._pulses, self._pulse_ms = (self._pulses + 1) & _COUNT_MASK, self._edge_ms
            self._rested, self._bounces = False, 0
        elif held_ms >= self._closed_ms:
            self._bounces = min(self._bounces + 1, _MOST_BOUNCES)
        self._closed, self._edge_ms = closed, now_ms

    def _latest(self) -> tuple[int, int]:
        """The count and the time of its last pulse, which may be one that has not yet ended."""
        while True:
            edge_ms, pulses, pulse_ms = self._edge_ms, self._pulses, self._pulse_ms
            held_ms = ticks_since(edge_ms, _ticks_ms())
            if self._closed and self._rested and held_ms >= self._closed_ms:
                pulses, pulse_ms = pulses + 1, edge_ms
            if edge_ms == self._edge_ms:  # or else an edge came meanwhile
                return pulses, pulse_ms

    def read(self, channel: int) -> float | None:
        """None while the pulses outrun the debounce, which would otherwise pass for still water."""
        pulses, pulse_ms = self._latest()
        new = (pulses - self._counted) & _COUNT_MASK
        if new and pulse_ms != self._from_ms:
            if self._from_ms is not None:
                self._interval_ms = ticks_since(self._from_ms, pulse_ms) / new
            self._counted, self._from_ms = pulses, pulse_ms
        quiet_ms = ticks_since(pulse_ms, _ticks_ms())
        if quiet_ms > (_MISSED * self._interval_ms + 100 if self._interval_ms else _SLOWEST_MS):
            self._interval_ms, self._from_ms = 0.0, None
        if self._bounces == _MOST_BOUNCES and ticks_since(self._edge_ms, _ticks_ms()) < 1000:
            return None
        if not self._interval_ms:
            return 0.0
        # The next pulse is late: the flow can be no more than this.
        return 1000 / max(self._interval_ms, quiet_ms - 100)

    def close(self) -> None:
        self._pin.irq(None)
