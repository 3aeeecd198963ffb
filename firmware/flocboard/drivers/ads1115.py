"""The ADS1115, which converts its four inputs in turn while the main loop does other things.

It runs at its slowest rate. A conversion is then the mean of 125 ms, which leaves under 6% of
any hum at 50 Hz or above, however the conversions fall against the mains.
"""

from flocboard.compat import const
from flocboard.drivers.average import Average

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.drivers.interface import I2C

_CONVERSION = const(0)
_CONFIG = const(1)
_START = const(0xC3)  # start, input n against ground (add n << 4), 4.096 V, single-shot
_RATE = const(0x03)  # 8 a second, comparator off
_CONVERSION_MS = const(140)  # its oscillator may run 10% slow
_SILENT_MS = const(500)


class Ads1115:
    def __init__(self, i2c: "I2C", address: int) -> None:
        self._i2c, self._address = i2c, address
        self._word = bytearray(2)
        self._averages = [Average() for _ in range(4)]
        self._channel = 0
        self._started = False
        self._waited_ms = 0
        self._silent_ms = 0

    def sample(self, dt_ms: int) -> None:
        self._waited_ms += dt_ms
        if self._waited_ms < _CONVERSION_MS:
            return
        try:
            collected = self._started and self._collect()
            self._word[0], self._word[1] = _START | self._channel << 4, _RATE
            self._i2c.writeto_mem(self._address, _CONFIG, self._word)
            self._started = True
        except OSError:
            collected = self._started = False
        self._silent_ms = 0 if collected else self._silent_ms + self._waited_ms
        self._waited_ms = 0
        if self._silent_ms > _SILENT_MS:  # old values must not pass for measurements
            self._silent_ms = 0
            self._averages = [Average() for _ in range(4)]

    def _collect(self) -> bool:
        word = self._word
        self._i2c.readfrom_mem_into(self._address, _CONFIG, word)
        # The top bit is clear while it converts. The rest shows up a chip that has lost power.
        if word[0] != _START | self._channel << 4:
            return False
        self._i2c.readfrom_mem_into(self._address, _CONVERSION, word)
        counts = word[0] << 8 | word[1]
        self._averages[self._channel].add(counts - 0x10000 if counts & 0x8000 else counts, 1)
        self._channel = (self._channel + 1) % 4
        return True

    def read(self, channel: int) -> float | None:
        counts = self._averages[channel].take()
        return None if counts is None else counts * 0.000125

    def close(self) -> None:
        """It powers down by itself after a single-shot conversion."""
