"""The panel's display and the battery clock, modelled from their data sheets, byte by byte.

The simulator reaches them through `Bus`, and the emulated chip through its pins.
"""

import errno
from collections.abc import Callable
from typing import Protocol

from flocboard.contract.settings import Settings
from flocboard.drivers import ds3231
from flocdose.bench.i2c.clock import Ds3231
from flocdose.bench.i2c.display import Display

_BYTE_S = 9 / 100_000


class Device(Protocol):
    plugged: bool

    def start(self, reading: bool) -> None:
        """It has been addressed."""

    def write(self, byte: int) -> None: ...

    def read(self) -> int: ...


def devices(settings: Settings, now_s: Callable[[], float]) -> dict[int, Display | Ds3231]:
    """Those that a site has, by address."""
    found: dict[int, Display | Ds3231] = {}
    if "clock" in settings:
        found[ds3231.ADDRESS] = Ds3231(now_s)
    if "panel" in settings:
        found[settings["panel"]["address"]] = Display(now_s)
    return found


class Bus:
    """The firmware's I2C interface. `held` is "sda" or "scl" while that line is stuck low."""

    def __init__(self, now_ms: Callable[[], int]) -> None:
        self.devices: dict[int, Display | Ds3231] = {}
        self.held: str | None = None
        self.bytes_sent = 0
        self._now_ms, self._busy_until_s = now_ms, 0.0

    def _now_s(self) -> float:
        return max(self._now_ms() / 1000, self._busy_until_s)

    def fit(self, settings: Settings) -> None:
        wanted = devices(settings, self._now_s)
        self.devices = {at: self.devices.get(at, device) for at, device in wanted.items()}

    @property
    def display(self) -> Display:
        return next(each for each in self.devices.values() if isinstance(each, Display))

    @property
    def clock(self) -> Ds3231:
        return next(each for each in self.devices.values() if isinstance(each, Ds3231))

    def lose_power(self) -> None:
        """The supply has been off, and is back now."""
        for device in self.devices.values():
            device.lose_power()

    def _clock_byte(self) -> None:
        self.bytes_sent += 1
        self._busy_until_s = self._now_s() + _BYTE_S

    def _start(self, address: int, reading: bool) -> Device | None:
        """None if the data line is held low, which looks like an answer to everything."""
        self._clock_byte()
        if self.held == "scl":
            raise OSError(errno.ETIMEDOUT)
        if self.held:
            return None
        device = self.devices.get(address)
        if not (device and device.plugged):
            raise OSError(errno.ENODEV)
        device.start(reading)
        return device

    def writeto(self, address: int, data: bytes | bytearray) -> None:
        if device := self._start(address, reading=False):
            for byte in data:
                self._clock_byte()
                device.write(byte)

    def readfrom_into(self, address: int, into: bytearray) -> None:
        device = self._start(address, reading=True)
        for at in range(len(into)):
            self._clock_byte()
            into[at] = device.read() if device else 0

    def writeto_mem(self, address: int, register: int, data: bytes | bytearray) -> None:
        self.writeto(address, bytes([register, *data]))

    def readfrom_mem_into(self, address: int, register: int, into: bytearray) -> None:
        self.writeto(address, bytes([register]))
        self.readfrom_into(address, into)

    def close(self) -> None:
        """Another device may be using it."""
