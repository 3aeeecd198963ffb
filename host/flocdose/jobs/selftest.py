"""Prove a real board: ask it for each measurement, judge that, and say what to do on a failure."""

import platform
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from flocboard import VERSION
from flocboard.drivers import ds3231
from flocboard.drivers.devices import sources
from flocdose.errors import InputError, LinkError
from flocdose.jobs import jumpers
from flocdose.jobs.confirming import Confirm, unconfirmed
from flocdose.link.client import Client, reconnect
from flocdose.link.updating import is_dosing, read_settings
from flocdose.progress import Progress, silent
from flocdose.site import boards, heap

PASS, FAIL, SKIP = "pass", "fail", "skip"
_SLOWEST_PASS_MS = 100  # a tenth of the control period
_KERNEL_TOLERANCE = 0.002  # of the output's range: the compiler's bound, and 32-bit floats
_I2C_ADDRESSES = 112
_SEND_IN = "Run `flocdose install` and test again. If it still fails, send in the report."


@dataclass(frozen=True)
class Check:
    name: str
    outcome: str
    found: str
    advice: str = ""  # for a failure

    def __str__(self) -> str:
        return f"{self.outcome.upper()}  {self.name}: {self.found}. {self.advice}".rstrip()


@dataclass(frozen=True)
class Report:
    about: dict[str, str]
    checks: list[Check]
    simulated: bool

    @property
    def passed(self) -> bool:
        return all(check.outcome != FAIL for check in self.checks)

    @property
    def verdict(self) -> str:
        if failed := [check.name for check in self.checks if check.outcome == FAIL]:
            return f"The self-test failed: {', '.join(failed)}."
        if self.simulated:
            return "The self-test passed on the simulator, which proves no hardware."
        return "The self-test passed. Take the jumpers off before you connect the pumps."

    def text(self) -> str:
        about = [f"{title}: {value}" for title, value in self.about.items()]
        return "\n".join(
            ["flocdose self-test", *about, "", *map(str, self.checks), "", self.verdict, ""]
        )


def run(
    client: Client,
    confirm: Confirm = unconfirmed,
    progress: Progress = silent,
    board_name: str | None = None,
) -> Report:
    """Test the board. A real one restarts at the end, so connect to it again afterwards."""
    status, simulated = client.status(), client.hello["simulated"]
    if is_dosing(status):
        raise InputError(
            "The board is dosing, and the self-test drives its outputs. Stop the plant or dose by "
            "hand, run `flocdose mode off`, and disconnect the pumps."
        )
    if client.hello["firmware"] != VERSION:
        raise InputError(
            f"The board runs firmware {client.hello['firmware']}. Run `flocdose install` first."
        )
    settings = read_settings(client)
    board, python = _board(client, settings, board_name), _ask(client, "about")
    plan = jumpers.plan(board, settings)
    if not simulated:
        confirm(
            "The self-test switches every output on, opens the healthy contact and restarts the "
            f"board. Disconnect the pumps and the relays, and fit these jumpers:\n{plan}\n"
        )

    checks = [_kernel(client), _flash(client)]
    loop = _loop(client)  # its step gives readings to a board that has only just started
    checks += _probes(client.status(), settings)
    progress(0.5)
    if simulated:
        names = ("heap", "loop", "I2C", "outputs", "watchdog")
        checks += [Check(name, SKIP, "the simulator has no hardware") for name in names]
    else:
        checks += [_heap(client), loop, *_i2c(client, board, settings)]
        checks += [*_adc(client, board, plan), *_outputs_and_watchdog(client, plan)]
    progress(1.0)
    facts = {
        "Date": time.strftime("%Y-%m-%d %H:%M %z"),
        "Board": "simulated" if simulated else f"{board.title} ({client.hello['machine']})",
        "Python": python,
        "Firmware": VERSION,
        "Settings": "the site's" if settings else "none, so the suggested pins",
        "Computer": platform.platform(),
    }
    return Report(facts, checks, simulated)


def _ask(client: Client, check: str, **arguments: Any) -> Any:
    return client.request("selftest", check=check, **arguments)


def _judged(name: str, good: object, found: str, advice: str) -> Check:
    return Check(name, PASS, found) if good else Check(name, FAIL, found, advice)


def _board(client: Client, settings: dict | None, name: str | None) -> boards.BoardType:
    machine = client.hello["machine"]
    if settings:
        return boards.load(settings["site"]["board"])
    if board := boards.identify(machine):
        return board
    if name or client.hello["simulated"]:
        return boards.load(name or "pico")
    raise InputError(
        f"The board calls itself {machine}. Say which of these has the same chip and pins: "
        f"{', '.join(boards.names())}.",
        "board",
    )


def _kernel(client: Client) -> Check:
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
        answers = np.array(_ask(client, "kernel", crc=crc, waters=waters))
    except (InputError, LinkError) as error:
        return Check("kernel", FAIL, str(error).rstrip("."), _SEND_IN)
    worst = np.abs(answers - model.predict(waters)).max() / (model.output.high - model.output.low)
    found = f"{len(waters)} answers are within {worst:.3%} of this computer's"
    return _judged("kernel", worst <= _KERNEL_TOLERANCE, found, _SEND_IN)


def _flash(client: Client) -> Check:
    flash = _ask(client, "flash")
    found = flash["error"] or f"{flash['bytes']} bytes were written and read back"
    advice = "Remove any files that are not flocdose's, with mpremote, or else replace the board."
    return _judged("flash", not flash["error"], found, advice)


def _heap(client: Client) -> Check:
    free_kb = client.status()["free_heap"] // 1000
    found = f"{free_kb} KB are free, and a change of model or settings takes {heap.CHANGE_KB}"
    advice = "Use a smaller model, leave out an optional section, or use a larger board."
    return _judged("heap", free_kb >= heap.CHANGE_KB, found, advice)


def _loop(client: Client) -> Check:
    took_ms = _ask(client, "loop")
    found = f"a step and its garbage collection take {took_ms} ms of {_SLOWEST_PASS_MS} allowed"
    advice = "Use a smaller model, and check that no boot.py slows the processor's clock."
    return _judged("loop", took_ms <= _SLOWEST_PASS_MS, found, advice)


def _probes(status: dict, settings: dict | None) -> Iterator[Check]:
    for name, spec in settings["inputs"].items() if settings else ():
        if "channel" in spec or "onewire_pin" in spec:
            place = spec.get("channel") or f"gpio{spec['onewire_pin']}"
            reading = status["readings"][name]
            found = f"{place} " + ("has no signal" if reading is None else f"reads {reading:.4g}")
            advice = "Connect and power the probe, and check its wiring against the site file."
            yield _judged(f"probe {name}", reading is not None, found, advice)


def _i2c(client: Client, board: boards.BoardType, settings: dict | None) -> Iterator[Check]:
    bus = settings["ads1115"] if settings else {}
    if settings and not bus:
        yield Check("I2C", SKIP, "the site has no I2C device")
        return
    sda, scl = (bus.get(f"{line}_pin", board.suggested[line]) for line in ("sda", "scl"))
    answering = _ask(client, "i2c", sda=sda, scl=scl)
    advice = f"Check its 3.3 V, its address pins, SDA on GPIO {sda} and SCL on GPIO {scl}."
    if len(answering) == _I2C_ADDRESSES:
        yield Check("I2C", FAIL, "SDA is held low", f"Look for a short on GPIO {sda}.")
    elif settings:
        for address, name in _i2c_devices(settings).items():
            found = f"{'it' if address in answering else 'nothing'} answers at {address:#x}"
            yield _judged(f"I2C {name}", address in answering, found, advice)
    elif answering:
        yield Check("I2C", PASS, f"devices answer at {', '.join(map(hex, answering))}")
    else:
        yield Check("I2C", SKIP, f"nothing is fitted on GPIO {sda} and {scl}")


def _i2c_devices(settings: dict) -> dict[int, str]:
    devices = {key[3]: "ADS1115" for key, _ in sources(settings).values() if key[0] == "ads1115"}
    if "clock" in settings:
        devices[ds3231.ADDRESS] = "clock"
    if "panel" in settings:
        devices[settings["panel"]["address"]] = "display"
    return devices


def _fit(jumper: jumpers.Jumper) -> str:
    return f"Fit a jumper from {jumper}. If there is one, try another wire, then another board."


def _adc(client: Client, board: boards.BoardType, plan: jumpers.Plan) -> Iterator[Check]:
    if plan.adc:
        high_v, low_v = _ask(client, "adc", drive=plan.adc.drive, sense=plan.adc.sense)
        good = low_v <= board.adc["low_v"] + 0.05 and high_v >= 0.9 * board.adc["high_v"]
        found = f"GPIO {plan.adc.sense} reads {low_v:.2f} V for 0, and {high_v:.2f} V for 3.3"
        yield _judged("ADC", good, found, _fit(plan.adc))


def _outputs_and_watchdog(client: Client, plan: jumpers.Plan) -> Iterator[Check]:
    wired = {}  # the inputs that follow each output, whichever the jumper went to
    for jumper in plan.outputs:
        wired[jumper] = _ask(client, "jumper", drive=jumper.drive, senses=plan.senses)
    for jumper, senses in wired.items():
        name, pin = f"output {jumper.name}", f"GPIO {jumper.drive}"
        joined = [other for other in wired if other != jumper and set(wired[other]) & set(senses)]
        if joined:
            found = f"{pin} is joined to GPIO {joined[0].drive}"
            yield Check(name, FAIL, found, "Give each output a jumper to an input of its own.")
        else:
            found = f"{f'GPIO {senses[0]}' if senses else 'no input'} follows {pin}"
            yield _judged(name, senses, found, _fit(jumper))
    yield _watchdog(client, {jumper: senses[0] for jumper, senses in wired.items() if senses})


def _watchdog(client: Client, senses: dict[jumpers.Jumper, int]) -> Check:
    if not senses:
        return Check("watchdog", FAIL, "no output can be seen", "Fit the jumpers, and test again.")
    with suppress(LinkError):  # it answers only if the watchdog fails
        _ask(client, "hang", drives=[each.drive for each in senses], senses=[*senses.values()])
        return Check("watchdog", FAIL, "a hang did not restart the board", _SEND_IN)
    client.close()
    with reconnect(client.name) as restarted:
        high = _ask(restarted, "after_hang")
    if high is None:
        advice = "Check the board's power, and test again."
        return Check("watchdog", FAIL, "something else restarted the board", advice)
    left_on = [f"GPIO {jumper.drive}" for jumper, sense in senses.items() if sense in high]
    state = f"{', '.join(left_on)} stayed on" if left_on else f"{len(senses)} outputs went idle"
    advice = "Do not dose with this board. Send in the report."
    return _judged("watchdog", not left_on, f"it restarted a hung board, and {state}", advice)
