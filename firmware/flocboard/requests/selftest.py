"""The self-test's measurements, which the host judges. None runs a pump."""

import gc
import sys
import time

from flocboard.clock import ticks_since
from flocboard.compat import const
from flocboard.drivers import devices
from flocboard.errors import Refused
from flocboard.model.unpack import unpack
from flocboard.storage.store import STAGED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.requests.request import Request
    from flocboard.station.station import Station

_FILE = STAGED + "selftest"
_BLOCKS = const(32)
_HANG_S = const(10)  # twice what the watchdog allows


def selftest(request: "Request", check: str, **arguments: "Any") -> "Any":
    request.require_idle("selftest")
    return _CHECKS[check](request.station, **arguments)


def _kernel(station: "Station", crc: str, waters: list) -> list[float]:
    data = station.board.files.read(station.store.staged("file", crc))
    output, answers = unpack(bytearray(data)).outputs[0], []
    for water in waters:
        for i, reading in enumerate(water):
            output.readings[i] = reading
        answers.append(output.evaluate())
    return answers


def _flash(station: "Station") -> dict:
    """How many bytes it tried to write, and how many were the same when they were read back."""
    files, block = station.board.files, bytes(range(256))
    try:
        with files.open(_FILE, "wb") as file:
            for _ in range(_BLOCKS):
                file.write(block)
        with files.open(_FILE) as file:
            same = sum(file.read(len(block)) == block for _ in range(_BLOCKS))
        files.remove(_FILE)
    except OSError:
        same = 0
    return {"bytes": _BLOCKS * len(block), "same": same * len(block)}


def _loop(station: "Station") -> int:
    gc.collect()
    began_ms = station.board.ticks_ms()
    station.step()
    gc.collect()
    return ticks_since(began_ms, station.board.ticks_ms())


def _i2c(station: "Station", sda: int, scl: int) -> list[int]:
    """The addresses that answer."""
    if station.settings and station.settings["ads1115"] != {"sda_pin": sda, "scl_pin": scl}:
        raise Refused("pin_in_use")
    bus, answering = station.board.open(("i2c", sda, scl)), []
    for address in range(0x08, 0x78):
        try:
            bus.writeto(address, b"")
            answering.append(address)
        except OSError:
            pass
    return answering


def _outputs(station: "Station") -> list[int]:
    """The pins of the site's outputs that are stuck. Each is opened afresh afterwards."""
    settings, stuck = station.configured().settings, []
    try:
        for key in devices.outputs(settings).values():
            station.wiring.release(key)
            if not station.board.can_drive(key[1]):
                stuck.append(key[1])
    finally:
        station.connect(settings)
        station.step()
    return stuck


def _hang(station: "Station") -> None:
    """This returns only if the watchdog fails."""
    if station.board.simulated:
        raise Refused("no_watchdog")
    station.recorder.commit({"stop": "self-test"})
    time.sleep(_HANG_S)
    station.recorder.commit({"stop": None})


_CHECKS: dict = {
    "about": lambda station: sys.version,
    "kernel": _kernel,
    "flash": _flash,
    "loop": _loop,
    "signals": lambda station: station.signals(),
    "i2c": _i2c,
    "outputs": _outputs,
    "hang": _hang,
    "reset_by_watchdog": lambda station: station.board.reset_by_watchdog,
}
