"""The self-test's measurements. The host chooses the pins and judges what is found."""

import gc
import json
import sys
import time

from flocboard.clock import ticks_since
from flocboard.compat import const
from flocboard.errors import Refused, need
from flocboard.storage.store import STAGED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.app import App
    from flocboard.drivers.interface import Output

_FILE = STAGED + "selftest"
_BLOCKS = const(32)
_HANG_S = const(10)  # twice what the watchdog allows
_SETTLE_S = 0.03  # longer than the slowest PWM's period


def selftest(app: "App", check: str, **arguments: "Any") -> "Any":
    app.require_idle("the self-test")
    return _CHECKS[check](app, **arguments)


def _about(app: "App") -> str:
    return sys.version


def _kernel(app: "App", crc: str, waters: list) -> list[float]:
    from flocboard.model.unpack import unpack

    output = unpack(bytearray(app.board.files.read(app.store.staged("file", crc)))).outputs[0]
    answers = []
    for water in waters:
        for i, reading in enumerate(water):
            output.readings[i] = reading
        answers.append(output.evaluate())
    return answers


def _flash(app: "App") -> dict:
    files, block, error = app.board.files, bytes(range(256)), None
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


def _loop(app: "App") -> int:
    gc.collect()
    began_ms = app.board.ticks_ms()
    app.step()
    gc.collect()
    return ticks_since(began_ms, app.board.ticks_ms())


def _i2c(app: "App", sda: int, scl: int) -> list[int]:
    """The addresses that answer."""
    own = app.settings and app.settings["ads1115"]
    need(not app.settings or own == {"sda_pin": sda, "scl_pin": scl}, "That is not the site's bus.")
    bus, answering = app.board.open(("i2c", sda, scl)), []
    for address in range(0x08, 0x78):
        try:
            bus.writeto(address, b"")
            answering.append(address)
        except OSError:
            pass
    return answering


def _output(app: "App", pin: int) -> "Output":
    """A site's own output, which its next step sets right again, or any pin of a bare board."""
    for key, device in app.wiring.devices.items():
        if key[0] in ("output", "pwm") and key[1] == pin:
            return device
    need(not app.settings, f"GPIO {pin} is not one of the site's outputs.")
    return app.board.open(("pwm", pin, 1000))


def _high(app: "App", senses: list[int]) -> list[int]:
    """Those of the pins that nothing pulls low."""
    for key in app.wiring.devices:
        pins = key[1 : {"ads1115": 3, "uart": 4}.get(key[0], 2)]
        if key[0] != "contact" and any(pin in senses for pin in pins):
            raise Refused("The site has another use for one of those pins.")
    contacts = [(pin, app.board.open(("contact", pin))) for pin in senses]
    time.sleep(_SETTLE_S)
    return [pin for pin, contact in contacts if not contact.read(0)]


def _jumper(app: "App", drive: int, senses: list[int]) -> list[int]:
    """The pins that follow this output."""
    output = _output(app, drive)
    try:
        for level in (0, 1, 0, 1):
            output.set(level)
            high = _high(app, senses)
            senses = [pin for pin in senses if (pin in high) == level]
    finally:
        output.set(0)
    return senses


def _adc(app: "App", drive: int, sense: int) -> list[float]:
    """What the analog input reads while the output is high, and then low."""
    need(not app.settings, "A site's own probes test its analog inputs.")
    output, volts = _output(app, drive), []
    for level in (1, 0):
        output.set(level)
        time.sleep(_SETTLE_S)
        volts.append(app.board.open(("adc", sense)).read(0))
    return volts


def _hang(app: "App", drives: list[int], senses: list[int]) -> None:
    """Stop with the outputs on. This returns only if the watchdog fails."""
    need(not app.board.simulated, "The simulator has no watchdog.")
    outputs = [_output(app, pin) for pin in drives]
    _high(app, senses)
    _keep(app, {"senses": senses, "high": None})
    app.recorder.commit({"stop": "self-test", "outputs": app.state["outputs"] or drives})
    try:
        for output in outputs:
            output.set(1)
        time.sleep(_HANG_S)
    finally:
        for output in outputs:
            output.set(0)
    app.recorder.commit({"stop": None})


def look_after_hang(app: "App") -> None:
    """At the next boot, before the controller sets the outputs again."""
    try:
        senses = json.loads(app.board.files.read(_FILE))["senses"]
        _keep(app, {"high": _high(app, senses) if app.board.reset_by_watchdog else None})
    except (OSError, ValueError, KeyError):
        pass  # the host finds no result, and the boot goes on


def _keep(app: "App", found: dict) -> None:
    with app.board.files.open(_FILE, "wb") as file:
        file.write(json.dumps(found).encode())


def _after_hang(app: "App") -> list[int] | None:
    """The inputs that were still high, or None if it was not the watchdog that ended the hang."""
    high = json.loads(app.board.files.read(_FILE))["high"]
    app.board.files.remove(_FILE)
    if not app.settings:
        app.recorder.commit({"outputs": []})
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
