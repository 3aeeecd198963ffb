"""Show what answers on the probe bus. The board goes on polling and dosing meanwhile."""

import time
from dataclasses import dataclass

from flocboard.probe_bus import fields
from flocboard.quantities import unit_of
from flocdose.errors import InputError
from flocdose.link.client import Client
from flocdose.link.updating import require_settings
from flocdose.message import Message
from flocdose.progress import Progress, silent
from flocdose.site import modbus_devices, modbus_plan
from flocdose.units import Units

SEARCHED = 8  # addresses, when one of the site's devices is silent. Most are sold with address 1
_ASK_AGAIN_S = 0.1
_PATIENCE_S = 10
_PROBLEMS = {
    fields.SILENT: "No answer. Check its power, its address and its baud rate, or swap A and B.",
    fields.GARBLED: "Its answer is garbled. Check its baud rate and parity, the cable's "
    "termination, and that no other device has its address.",
    fields.EXCEPTION: "It refuses the request, with Modbus exception {0}. Check the device's name "
    "or the registers in the site file.",
    fields.FLAGGED: "It reports a fault of its own, with status 0x{0:04X}. See its manual.",
    fields.INVALID: "It answers, but with no valid reading. Check the probe, data_type and "
    "byte_order.",
}


@dataclass(frozen=True)
class Answer:
    address: int
    device: str | None  # its title, where the site names a preset
    name: str | None  # of the input. None is a device that the site does not have
    text: str  # its reading, or what is wrong
    ok: bool


def survey(client: Client, progress: Progress = silent, last: int | None = None) -> list[Answer]:
    """Each of the site's Modbus inputs, then any other device with an address up to `last`.

    Without `last`, others are looked for only if one of the site's is silent.
    """
    settings = require_settings(client)
    if not (on_bus := modbus_plan.inputs(settings)):
        raise InputError('The site has no probe bus: no input has kind = "modbus".')
    heard, units = _first_round(client, set(on_bus)), Units.of(settings)
    answers = [_own(name, spec, heard.get(name), units) for name, spec in on_bus.items()]
    if last is None:
        last = SEARCHED * any(each["problem"] == fields.SILENT for each in heard.values())
    taken = {answer.address for answer in answers}
    for address in range(1, last + 1):
        if address not in taken and _is_there(client, address):
            found = Message("A device answers here, and the site has no input for it.")
            answers.append(Answer(address, None, None, found, ok=True))
        progress(address / last)
    return sorted(answers, key=lambda answer: answer.address)


def _first_round(client: Client, names: set[str]) -> dict[str, dict]:
    """A board that has only just been configured has yet to ask its devices."""
    give_up = time.monotonic() + _PATIENCE_S
    while set(heard := client.request("probes")) < names and time.monotonic() < give_up:
        time.sleep(_ASK_AGAIN_S)
    return heard


def _own(name: str, spec: dict, heard: dict | None, units: Units) -> Answer:
    title = modbus_devices.load(spec["device"]).title if "device" in spec else None
    problem = heard["problem"] if heard else fields.GARBLED  # the line was never quiet
    if heard and not problem:
        text = units.text(heard["reading"], unit_of(name, spec))
    else:
        text = Message(_PROBLEMS[problem], heard and heard["code"])
    return Answer(spec["address"], title, name, text, ok=not problem)


def _is_there(client: Client, address: int) -> bool:
    """An exception is an answer too. Some devices ignore all but their own registers."""
    return any(_answers(client, request) for request in modbus_plan.usual_requests(address))


def _answers(client: Client, request: list[int]) -> bool:
    give_up = time.monotonic() + _PATIENCE_S
    read = dict(zip(("address", "function", "start", "count"), request, strict=True))
    while (answered := client.request("ask_probe", **read)) is None and time.monotonic() < give_up:
        time.sleep(_ASK_AGAIN_S)
    return bool(answered)
