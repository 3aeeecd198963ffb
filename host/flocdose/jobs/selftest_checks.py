"""The self-test's checks: each asks the board for a measurement, and judges it."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flocboard.contract.settings import Settings
from flocboard.control.signals import Scale
from flocboard.drivers import devices, ds3231
from flocdose.errors import InputError, LinkError
from flocdose.jobs.probes import survey
from flocdose.link.client import Client, reconnect
from flocdose.message import Message, command
from flocdose.site import boards, labels, modbus_plan, terminals
from flocdose.site.heap import CHANGE_KB
from flocdose.site.terminals import Wire

PASS, FAIL, SKIP = "pass", "fail", "skip"
_SLOWEST_PASS_MS = 100  # a tenth of the control period
_KERNEL_TOLERANCE = 0.002  # of the output's range: the compiler's bound, and 32-bit floats
_I2C_ADDRESSES = 112
_OUTPUT_JOBS = ("relay", "strokes", "pwm", "heartbeat")
_SEND_IN = Message(
    "Run {0} and test again. If it still fails, send in the report.", command("install")
)


@dataclass(frozen=True)
class Check:
    name: str
    outcome: str
    found: str
    advice: str = ""

    def __str__(self) -> str:
        return f"{self.outcome.upper()}  {self.name}: {self.found}. {self.advice}".rstrip()


def ask(client: Client, check: str, **arguments: Any) -> Any:
    return client.request("selftest", check=check, **arguments)


def _judged(name: str, good: object, found: str, advice: str) -> Check:
    return Check(name, PASS, found) if good else Check(name, FAIL, found, advice)


def kernel(client: Client) -> Check:
    import numpy as np

    from flocdose.compiler import compile_models
    from flocdose.model.sugeno import FuzzySet, Input, Model, Output, Rules

    # Both shapes of set and both scalings, so that all of the kernel's machine code runs.
    inputs = (Input("turbidity", "NTU", 1, 1000, "log1p"), Input("ph", "pH", 6, 9))
    sets = (
        (FuzzySet("gauss", 1.5, 1.8), FuzzySet("gauss", 6, 1.8)),
        (FuzzySet("bell", 6.5, 1, 2), FuzzySet("bell", 8.5, 1, 2)),
    )
    planes = np.array([[3, 2, -5], [2, -1, 20], [6, 1, -8], [5, 3, -15]], dtype=float)
    rules = Rules(sets, np.array([[0, 0], [0, 1], [1, 0], [1, 1]]), planes, np.ones(4))
    model = Model(inputs, Output("dose", "mg/L", 5, 50), rules)
    waters: list[list[float]]
    waters = [[1, 6], [1000, 9], [0, 14], [12, 8.3], [85, 7.2], [640, 6.4], [5000, 7.7]]
    try:
        crc = client.upload("file", compile_models([model]).data)
        answers = np.array(ask(client, "kernel", crc=crc, waters=waters))
    except (InputError, LinkError) as error:
        return Check("kernel", FAIL, str(error).rstrip("."), _SEND_IN)
    worst = np.abs(answers - model.predict(waters)).max() / (model.output.high - model.output.low)
    found = Message("{0} answers are within {1:.3%} of this computer's", len(waters), worst)
    return _judged("kernel", worst <= _KERNEL_TOLERANCE, found, _SEND_IN)


def flash(client: Client) -> Check:
    tried = ask(client, "flash")
    found = Message("{0} of {1} bytes were written and read back", tried["same"], tried["bytes"])
    advice = Message("Remove any files that are not flocdose's, or else replace the board.")
    return _judged("flash", tried["same"] == tried["bytes"], found, advice)


def heap(client: Client) -> Check:
    free_kb = (client.status()["free_heap"] or 0) // 1000
    found = Message(
        "{0} KB are free, and a change of model or settings takes {1}", free_kb, CHANGE_KB
    )
    advice = Message("Use a smaller model, leave out an optional section, or use a larger board.")
    return _judged("heap", free_kb >= CHANGE_KB, found, advice)


def loop(client: Client) -> Check:
    took_ms = ask(client, "loop")
    found = Message(
        "a step and its garbage collection take {0} ms of {1} allowed", took_ms, _SLOWEST_PASS_MS
    )
    advice = Message("Use a smaller model, and check that no boot.py slows the processor's clock.")
    return _judged("loop", took_ms <= _SLOWEST_PASS_MS, found, advice)


def _wired(settings: Settings) -> Iterator[tuple[Wire, str]]:
    """Each wire, with its terminal's name."""
    for wire in terminals.wires(settings, boards.load(settings["site"]["board"])):
        if wire.terminal:
            yield wire, wire.terminal.name


def probes(client: Client, settings: Settings) -> Iterator[Check]:
    status, signals = client.status(), ask(client, "signals")
    advice = Message("Connect and power it, and check its wiring against the wiring sheet.")
    for wire, terminal in _wired(settings):
        if wire.key not in ("channel", "onewire_pin"):
            continue
        name = wire.path.rpartition(".")[2]
        title = labels.name(name)
        reading = _flow(signals, settings) if name == "flow" else status["readings"][name]
        if name in status["unproven"]:
            awaiting = Message("{0} is not proved with a known current", terminal)
            yield Check(title, SKIP, awaiting, Message("Use {0}.", command("prove", name)))
        elif reading is None:
            yield Check(title, FAIL, Message("{0} has no signal", terminal), advice)
        else:
            yield Check(title, PASS, Message("{0} reads {1:.4g}", terminal, reading))
    for answer in survey(client, last=0) if modbus_plan.inputs(settings) else ():
        title, place = labels.name(answer.name or ""), Message("address {0}", answer.address)
        found = Message("{0} reads {1}", place, answer.text) if answer.ok else place
        yield _judged(title, answer.ok, found, answer.text)


def _flow(signals: dict, settings: Settings) -> float | None:
    """The meter's own reading. The status has the flow that is dosed to, which may be a guess."""
    return Scale(settings["flow"]).read(signals["flow"])


def contacts(client: Client, settings: Settings) -> Iterator[Check]:
    """Only a person can tell whether each reads the right way round."""
    signals = ask(client, "signals")
    by_pin = {
        key[1]: name for name, (key, _) in devices.sources(settings).items() if key[0] == "contact"
    }
    for wire, terminal in _wired(settings):
        if wire.job == "contact" and (name := by_pin.get(wire.value)):
            found = Message("{0} is open", terminal)
            if signals[name]:
                found = Message("{0} is closed", terminal)
            advice = Message("Compare that with the contact itself.")
            yield Check(labels.of_wire(wire), SKIP, found, advice)


def i2c(client: Client, board: boards.BoardType, settings: Settings | None) -> Iterator[Check]:
    suggested = {f"{line}_pin": board.suggested.get(line) for line in ("sda", "scl")}
    bus = settings["ads1115"] if settings else terminals.built_in(board, "ads1115") or suggested
    if (sda := bus.get("sda_pin")) is None:
        yield Check("I2C", SKIP, Message("there is no I2C device"))
        return
    answering = ask(client, "i2c", sda=sda, scl=bus["scl_pin"])
    if board.is_ready_made:
        advice = Message("Check that its modules are joined, and each one's address switch.")
    else:
        advice = Message(
            "Check its 3.3 V, its address pins, SDA on GPIO {0} and SCL on GPIO {1}.",
            *(sda, bus["scl_pin"]),
        )
    if len(answering) == _I2C_ADDRESSES:
        yield Check("I2C", FAIL, Message("SDA is held low"), advice)
    elif settings:
        for address, name in _i2c_devices(settings).items():
            if address in answering:
                yield Check(f"I2C {name}", PASS, Message("it answers at {0:#x}", address))
            else:
                found = Message("nothing answers at {0:#x}", address)
                yield Check(f"I2C {name}", FAIL, found, advice)
    elif answering:
        yield Check("I2C", PASS, Message("devices answer at {0}", ", ".join(map(hex, answering))))
    else:
        yield Check("I2C", SKIP, Message("there is no I2C device"))


def _i2c_devices(settings: Settings) -> dict[int, str]:
    keys = (key for key, _ in devices.sources(settings).values())
    found = {key[3]: "ADS1115" for key in keys if key[0] == "ads1115"}
    if "clock" in settings:
        found[ds3231.ADDRESS] = "clock"
    if "panel" in settings:
        found[settings["panel"]["address"]] = "display"
    return found


def outputs(client: Client, settings: Settings | None) -> Iterator[Check]:
    if not settings:  # anything may be wired to any pin
        yield Check("outputs", SKIP, Message("the board has no settings to name them"))
        return
    stuck = ask(client, "outputs")
    advice = Message("Take its wire off and test again. If it still fails, replace the board.")
    for wire, terminal in _wired(settings):
        if wire.job in _OUTPUT_JOBS:
            title = labels.of_wire(wire)
            if wire.value in stuck:
                yield Check(title, FAIL, Message("{0} is stuck, as by a short", terminal), advice)
            else:
                yield Check(title, PASS, Message("{0} goes high and low", terminal))


def watchdog(client: Client) -> Check:
    with suppress(LinkError):  # it answers only if the watchdog fails
        ask(client, "hang")
        return Check("watchdog", FAIL, Message("a hang did not restart the board"), _SEND_IN)
    client.close()
    with reconnect(client.name) as restarted:
        if ask(restarted, "reset_by_watchdog"):
            return Check("watchdog", PASS, Message("it restarted a hung board"))
    advice = Message("Check the board's power, and test again.")
    return Check("watchdog", FAIL, Message("something else restarted the board"), advice)
