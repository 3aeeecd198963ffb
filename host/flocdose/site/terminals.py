"""Where each of a site's wires lands: a terminal's name for people, and a pin for the firmware."""

import copy
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from flocboard.contract.settings import Settings
from flocdose.errors import InputError
from flocdose.site import boards
from flocdose.site.boards import BoardType, Terminal
from flocdose.site.faults import UNKNOWN, fault
from flocdose.site.schema import RS485_PORTS, section_at, sections

_JOBS = {
    "tx_pin": "tx",
    "rx_pin": "rx",
    "heartbeat_pin": "heartbeat",
    **dict.fromkeys(("healthy_pin", "call_pin"), "relay"),
    **dict.fromkeys(("direction_pin", "sda_pin", "scl_pin", "onewire_pin"), "line"),
    **dict.fromkeys(("up_pin", "down_pin", "enter_pin", "back_pin"), "button"),
}
_BUILT_IN_PART = {"ads1115": "i2c"} | dict.fromkeys(RS485_PORTS, "rs485")


@dataclass(frozen=True)
class Wire:
    path: str
    key: str
    job: str
    value: int | str
    terminal: Terminal | None  # None if the board has no such terminal for the job

    @property
    def place(self) -> str:
        return f"{self.path}.{self.key}"


def job_of(path: str, key: str, site: Mapping[str, Any]) -> str:
    """What a terminal must be able to do for that setting."""
    if key == "channel":
        return "current" if section_at(site, path).get("kind") == "current" else "voltage"
    if key == "pump_pin":
        pump = section_at(site, path.removesuffix(".standby"))
        return "strokes" if pump.get("drive") == "strokes" else "pwm"
    return _JOBS.get(key, "contact")


def built_in(board: BoardType, path: str) -> dict[str, int]:
    """The pins of that section which are wired inside the board."""
    return board.built_in.get(_BUILT_IN_PART.get(path, ""), {})


def wires(site: Mapping[str, Any], board: BoardType) -> Iterator[Wire]:
    for path, section in sections(site):
        for key, value in section.items():
            is_wire = key == "channel" or key.endswith("_pin")
            if is_wire and type(value) in (int, str) and key not in built_in(board, path):
                job = job_of(path, key, site)
                yield Wire(path, key, job, value, board.terminal(job, value))


def to_pins(given: dict, board: BoardType) -> Iterator[InputError]:
    """Put a pin or a channel in place of each terminal, and add what the board itself decides."""
    for path in _BUILT_IN_PART:
        if (pins := built_in(board, path)) and (path in given or path == "ads1115"):
            given.setdefault(path, {})
            yield from _fix(given, path, pins, board.title)
    for wire in list(wires(given, board)):
        section = section_at(given, wire.path)
        if wire.terminal:
            section[wire.key] = wire.terminal.value
            yield from _fix(given, wire.path, wire.terminal.sets, board.title)
        elif not wire.path.endswith(".standby"):
            # The wrong name is reported later. What it would have decided is not missing too.
            section |= {key: UNKNOWN for each in board.able(wire.job) for key in each.sets}


def _fix(given: dict, path: str, values: dict, board_title: str) -> Iterator[InputError]:
    section = section_at(given, path)
    for key, value in values.items():
        if section.get(key, value) != value:
            yield fault(f"{path}.{key}", "{0} is {1} on the {2}. Remove it.", value, board_title)
        section[key] = value


def named(settings: Settings) -> dict:
    """Checked settings as a person writes them: with names, and less what the board decides."""
    board, site = boards.load(settings["site"]["board"]), copy.deepcopy(dict(settings))
    if not board.is_ready_made:
        return site
    for wire in wires(settings, board):
        section = section_at(site, wire.path)
        if wire.terminal:
            section[wire.key] = wire.terminal.name
            for key in wire.terminal.sets:
                section.pop(key, None)
    for path in _BUILT_IN_PART:
        for key in built_in(board, path):
            section_at(site, path).pop(key, None)
    return site


def needing_proof(settings: Settings, board: BoardType) -> list[str]:
    """The site's terminals whose scale is in doubt."""
    used = (wire.terminal for wire in wires(settings, board))
    return [terminal.name for terminal in used if terminal and terminal.gains]


def is_decided_by(board: BoardType, path: str, key: str) -> bool:
    """Whether the board itself decides that setting, so that a form does not ask for it."""
    by_terminals = (key in facts.get("sets", ()) for facts in board.terminals.values())
    return key in built_in(board, path) or any(by_terminals)
