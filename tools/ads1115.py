"""An ADS1115 on two pins of the emulated chip, answering I2C bit by bit as its data sheet says."""

from collections.abc import Generator
from typing import Any

from rp2040py.gpio_pin import GPIOPinState

_FULL_SCALE_V = (6.144, 4.096, 2.048, 1.024, 0.512, 0.256, 0.256, 0.256)
_SAMPLES_PER_S = (8, 16, 32, 64, 128, 250, 475, 860)


class Ads1115:
    def __init__(self, mcu: Any, sda: int, scl: int, address: int = 0x48) -> None:
        self.volts = [0.0] * 4
        self.plugged = True
        self._clock, self._address = mcu.clock, address
        self._sda, self._scl = mcu.gpio[sda], mcu.gpio[scl]
        self._registers, self._pointer, self._ready_ns = [0, 0x8583], 0, 0.0
        self._data_high = self._clock_high = self._released = True
        self._bit: bool | None = None
        self._transfer: Generator[bool, bool, None] | None = None
        for pin in (self._sda, self._scl):
            pin.set_input_value(True)
            pin.add_listener(self._changed)

    def _changed(self, *_: object) -> None:
        data, clock = (pin.value != GPIOPinState.LOW for pin in (self._sda, self._scl))
        if clock and self._clock_high and data != self._data_high:  # a start, or a stop
            self._transfer = self._serve() if self.plugged and not data else None
            self._released, self._bit = next(self._transfer) if self._transfer else True, None
        elif clock and not self._clock_high:
            self._bit = data
        elif not clock and self._transfer and self._bit is not None:
            self._released, self._bit = self._transfer.send(self._bit), None
        self._data_high, self._clock_high = data, clock
        self._sda.set_input_value(data and self._released)
        self._scl.set_input_value(clock)

    def _serve(self) -> Generator[bool, bool, None]:
        """Yields what it leaves on the data line for each clock, and is sent the master's bit."""
        address = yield from self._take()
        if address >> 1 == self._address:
            yield False
            yield from self._send() if address & 1 else self._receive()
        while True:
            yield True

    def _take(self) -> Generator[bool, bool, int]:
        byte = 0
        for _ in range(8):
            byte = byte << 1 | (yield True)
        return byte

    def _send(self) -> Generator[bool, bool, None]:
        busy = self._pointer and self._clock.nanos < self._ready_ns
        word = self._registers[self._pointer] & (0x7FFF if busy else 0xFFFF)
        for bit in reversed(range(16)):
            yield bool(word >> bit & 1)
            if not bit % 8:
                yield True

    def _receive(self) -> Generator[bool, bool, None]:
        self._pointer = (yield from self._take()) & 1
        yield False
        config = (yield from self._take()) << 8
        yield False
        config |= yield from self._take()
        if self._pointer and config & 0xC100 == 0xC100:  # one conversion, against ground
            share = self.volts[config >> 12 & 3] / _FULL_SCALE_V[config >> 9 & 7]
            self._registers = [min(32767, round(32768 * share)) & 0xFFFF, config]
            self._ready_ns = self._clock.nanos + 1.1e9 / _SAMPLES_PER_S[config >> 5 & 7]
        yield False
