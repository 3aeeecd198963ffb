"""What a site needs wired: its connections, the circuit of each, and the parts."""

import tomllib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from flocboard.contract.settings import Settings
from flocdose.message import Message
from flocdose.site import labels, modbus_devices, modbus_plan, terminals
from flocdose.site.boards import BoardType, Terminal
from flocdose.site.schema import RS485_PORTS, section_at
from flocdose.units import Units

RS485 = "RS-485"
_RELAYS = {"relay": "dry_relay", "24 V": "relay_coil", "logic": "relay_module"}
# By the drive and by what the output is. Any other takes the drive's usual circuit.
_PUMPS = {
    ("pwm", "0-10 V"): "pump_volts",
    ("current", "0-10 V"): "pump_volts_to_current",
    ("strokes", "relay"): "pump_contact",
}
_USUAL_PUMPS = {"pwm": "pump_motor", "current": "pump_pwm_to_current", "strokes": "pump_pulses"}
_SIGNALS = {
    "pwm": Message("Sets the pump's speed"),
    "current": Message("To a converter, which gives 4-20 mA"),
    "strokes": Message("A pulse for each stroke"),
}
_CLOSED_WHILE = {
    "run_permissive_pin": Message("Closed while the plant runs"),
    "healthy_pin": Message("Closed while the plant may run"),
    "call_pin": Message("Opens to call someone"),
    "chemical_flow_pin": Message("Closed while chemical moves"),
}


@dataclass(frozen=True)
class Circuit:
    title: str
    lines: Sequence[Sequence[str]] = ()
    bus: Sequence[str] = ()  # what stands across a pair of wires
    parts: Sequence[str] = ()
    once: Sequence[str] = ()
    notes: Sequence[str] = ()
    checks: Sequence[str] = ()

    @property
    def names_its_terminal(self) -> bool:
        return any("{}" in step for line in self.lines for step in line)


@dataclass(frozen=True)
class Connection:
    terminal: str
    what: str
    detail: str
    circuits: Sequence[str]
    is_output: bool


@cache
def catalogue() -> dict:
    return tomllib.loads(Path(__file__).with_name("circuits.toml").read_text(encoding="utf-8"))


def circuit(name: str) -> Circuit:
    """One that is `like` another gives only what differs."""
    own = dict(catalogue()["circuits"][name])
    return Circuit(**catalogue()["circuits"].get(own.pop("like", ""), {}) | own)


def connections(settings: Settings, board: BoardType) -> list[Connection]:
    found = [
        Connection(
            wire.terminal.name,
            labels.of_wire(wire),
            _detail(wire, settings),
            _circuits(wire, wire.terminal, settings, board),
            wire.job not in ("current", "voltage", "contact", "button")
            and wire.key != "onewire_pin",
        )
        for wire in terminals.wires(settings, board)
        if wire.terminal
    ]
    return sorted(found, key=lambda each: _in_order(each.terminal)) + list(_on_rs485(settings))


def terminals_by_circuit(wired: list[Connection], board: BoardType) -> dict[str, list[str]]:
    supply = "ready_made" if board.is_ready_made else board.platform
    found: dict[str, list[str]] = {"power": [], f"power_{supply}": []}
    for connection in wired:
        for name in connection.circuits:
            found.setdefault(name, []).append(connection.terminal)
    return {name: found[name] for name in catalogue()["circuits"] if name in found}


def parts(
    settings: Settings, board: BoardType, wired: list[Connection]
) -> list[tuple[int, list[str]]]:
    """How many of each, with its name, its rating and an example."""
    counts: Counter[str] = Counter(dialler="call_pin" in settings["contacts"])
    for name, used in terminals_by_circuit(wired, board).items():
        counts.update([*circuit(name).once, *list(circuit(name).parts) * len(used)])
    if not board.is_ready_made:
        channels = [int(each.terminal[3:]) for each in wired if each.terminal.startswith("ads")]
        counts.update(ads1115=len({channel // 4 for channel in channels}))
        counts.update(clock="clock" in settings, display="panel" in settings)
    return [
        (int(counts[name]), part) for name, part in catalogue()["parts"].items() if counts[name]
    ]


def _in_order(terminal: str) -> tuple[str, int]:
    letters = terminal.rstrip("0123456789")
    return letters, int(terminal.removeprefix(letters) or 0)


def _detail(wire: terminals.Wire, settings: Settings) -> str:
    spec, units = section_at(settings, wire.path), Units.of(settings)
    if wire.job == "current":
        ends = spec.get("at_4ma", 0), spec["at_20ma"]
        if wire.path.endswith(".temperature"):
            ends = units.shown(ends[0], "C"), units.shown(ends[1], "C")
        unit = labels.unit(wire.path, "at_20ma", units) or spec.get("unit", "")
        return Message("4-20 mA for {0:g} to {1:g} {2}", *ends, unit)
    if wire.key == "pump_pin":
        return _SIGNALS[_drive(wire, settings)]
    if wire.key in ("tank_empty_pin", "pump_fault_pin"):
        closes = spec.get(wire.key.replace("_pin", "_when")) == "closed"
        return Message("Closes at a fault") if closes else Message("Opens at a fault")
    return _CLOSED_WHILE.get(wire.key, "")


def _drive(wire: terminals.Wire, settings: Settings) -> str:
    return section_at(settings, wire.path.removesuffix(".standby"))["drive"]


def _circuits(
    wire: terminals.Wire, terminal: Terminal, settings: Settings, board: BoardType
) -> list[str]:
    if wire.job == "current":
        return ["loop"] if board.is_ready_made else ["loop_to_shunt", "shunt"]
    if wire.job in ("contact", "button"):
        return ["contact_to_24v" if board.is_ready_made else "contact_to_ground"]
    if wire.job == "relay":
        return [_RELAYS[terminal.circuit]]
    if wire.key == "pump_pin":
        drive = _drive(wire, settings)
        return [_PUMPS.get((drive, terminal.circuit), _USUAL_PUMPS[drive])]
    if wire.path in RS485_PORTS:
        return ["transceiver"]
    if wire.path == "ads1115":
        return ["i2c"]
    return ["thermometer" if wire.key == "onewire_pin" else wire.job]


def _on_rs485(settings: Settings) -> Iterator[Connection]:
    def detail(address: int, baud: int) -> str:
        return Message("Address {0}, {1} baud", address, baud)

    for name, spec in modbus_plan.inputs(settings).items():
        what = labels.name(name)
        if "device" in spec:
            what = Message("{0}: {1}", what, modbus_devices.load(spec["device"]).title)
        baud = settings["derived"]["probe_bus"]["baud"]
        yield Connection(RS485, what, detail(spec["address"], baud), ["rs485"], False)
    if (server := settings["modbus"])["enabled"]:
        yield Connection(RS485, "SCADA", detail(server["unit_id"], server["baud"]), ["rs485"], True)
