"""The self-test's measurements. The host chooses the pins and judges what is found."""

import gc
import json
import sys
import time

from flocboard.clock import ticks_since
from flocboard.compat import const
from flocboard.errors import Refused
from flocboard.model.unpack import unpack
from flocboard.storage.store import STAGED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.drivers.interface import Output
    from flocboard.requests.request import Request
    from flocboard.station.station import Station

_FILE = STAGED + "selftest"
_BLOCKS = const(32)
_HANG_S = const(10)  # twice what the watchdog allows
_SETTLE_S = 0.03  # longer than the slowest PWM's period


def selftest(request: "Request", check: str, **arguments: "Any") -> "Any":
    request.require_idle("selftest")
    return _CHECKS[check](request.station, **arguments)


def _about(station: "Station") -> str:
    return sys.version


def _kernel(station: "Station", crc: str, waters: list) -> list[float]:
    output = unpack(bytearray(station.board.files.read(station.store.staged("file", crc)))).outputs[
        0
    ]
    answers = []
    for water in waters:
        for i, reading in enumerate(water):
            output.readings[i] = reading
        answers.append(output.evaluate())
    return answers


def _flash(station: "Station") -> dict:
    files, block, error = station.board.files, bytes(range(256)), None
    try:
        with files.open(_FILE, "wb") as file:
            for _ in range(_BLOCKS):
                file.write(block)
        with files.open(_FILE) as file:
            if any(file.read(256) != block for _ in range(_BLOCKS)):
                error = "what was read back differs from what was written"
        files.remove(_FILE)
    except OSError as failure:
        error = f"it cannot be written ({failure})"
    return {"bytes": 256 * _BLOCKS, "error": error}


def _loop(station: "Station") -> int:
    gc.collect()
    began_ms = station.board.ticks_ms()
    station.step()
    gc.collect()
    return ticks_since(began_ms, station.board.ticks_ms())


def _i2c(station: "Station", sda: int, scl: int) -> list[int]:
    """The addresses that answer."""
    own = station.settings and station.settings["ads1115"]
    if station.settings and own != {"sda_pin": sda, "scl_pin": scl}:
        raise Refused("pin_in_use")
    bus, answering = station.board.open(("i2c", sda, scl)), []
    for address in range(0x08, 0x78):
        try:
            bus.writeto(address, b"")
            answering.append(address)
        except OSError:
            pass
    return answering


def _output(station: "Station", pin: int) -> "Output":
    """A site's own output, which its next step sets right again, or any pin of a bare board."""
    for key, device in station.wiring.devices.items():
        if key[0] in ("output", "pwm") and key[1] == pin:
            return device
    if station.settings:
        raise Refused("not_an_output", pin=pin)
    return station.board.open(("pwm", pin, 1000))


def _high(station: "Station", senses: list[int]) -> list[int]:
    """Those of the pins that nothing pulls low."""
    for key in station.wiring.devices:
        pins = key[1 : {"ads1115": 3, "uart": 4}.get(key[0], 2)]
        if key[0] != "contact" and any(pin in senses for pin in pins):
            raise Refused("pin_in_use")
    contacts = [(pin, station.board.open(("contact", pin))) for pin in senses]
    time.sleep(_SETTLE_S)
    return [pin for pin, contact in contacts if not contact.read(0)]


def _jumper(station: "Station", drive: int, senses: list[int]) -> list[int]:
    """The pins that follow this output."""
    output = _output(station, drive)
    try:
        for level in (0, 1, 0, 1):
            output.set(level)
            high = _high(station, senses)
            senses = [pin for pin in senses if (pin in high) == level]
    finally:
        output.set(0)
    return senses


def _adc(station: "Station", drive: int, sense: int) -> list[float]:
    """What the analog input reads while the output is high, and then low."""
    if station.settings:
        raise Refused("pin_in_use")
    output, volts = _output(station, drive), []
    for level in (1, 0):
        output.set(level)
        time.sleep(_SETTLE_S)
        volts.append(station.board.open(("adc", sense)).read(0))
    return volts


def _hang(station: "Station", drives: list[int], senses: list[int]) -> None:
    """Stop with the outputs on. This returns only if the watchdog fails."""
    if station.board.simulated:
        raise Refused("no_watchdog")
    outputs = [_output(station, pin) for pin in drives]
    _high(station, senses)
    _keep(station, {"senses": senses, "high": None})
    station.recorder.commit({"stop": "self-test", "outputs": station.state["outputs"] or drives})
    try:
        for output in outputs:
            output.set(1)
        time.sleep(_HANG_S)
    finally:
        for output in outputs:
            output.set(0)
    station.recorder.commit({"stop": None})


def look_after_hang(station: "Station") -> None:
    """At the next boot, before the controller sets the outputs again."""
    try:
        senses = json.loads(station.board.files.read(_FILE))["senses"]
        _keep(
            station, {"high": _high(station, senses) if station.board.reset_by_watchdog else None}
        )
    except (OSError, ValueError, KeyError):
        pass  # the host finds no result, and the boot goes on


def _keep(station: "Station", found: dict) -> None:
    with station.board.files.open(_FILE, "wb") as file:
        file.write(json.dumps(found).encode())


def _after_hang(station: "Station") -> list[int] | None:
    """The inputs that were still high, or None if it was not the watchdog that ended the hang."""
    high = json.loads(station.board.files.read(_FILE))["high"]
    station.board.files.remove(_FILE)
    if not station.settings:
        station.recorder.commit({"outputs": []})
    return high


_CHECKS: dict = {
    "about": _about,
    "kernel": _kernel,
    "flash": _flash,
    "loop": _loop,
    "i2c": _i2c,
    "jumper": _jumper,
    "adc": _adc,
    "hang": _hang,
    "after_hang": _after_hang,
}
