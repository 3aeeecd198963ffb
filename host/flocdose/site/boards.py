"""The boards that the firmware runs on, each described by one file.

A bare board lists the pins that can do each job. A ready-made one lists its terminals instead.
"""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.paths import BOARDS

_ADS_CHANNELS = 8
# The jobs that a bare board's pins of each kind can do. A "line" is one wire of a bus.
_JOBS_OF_PINS = {
    "output": ("relay", "strokes", "pwm", "heartbeat", "line"),
    "input": ("contact",),
    "button": ("button",),
}


@dataclass(frozen=True)
class Terminal:
    """Something that a wire lands on. It has either a `pin` or an analog `channel`."""

    name: str
    jobs: Sequence[str]
    pin: int | None = None
    channel: str | None = None
    circuit: str = "logic"  # what an output is: logic, relay, 24 V or 0-10 V
    sets: dict[str, float] = field(default_factory=dict)  # the settings that its circuit decides
    gains: Sequence[float] = ()  # where its scale is in doubt, those that a proof may find

    @property
    def value(self) -> int | str | None:
        """As the firmware knows it."""
        return self.channel or self.pin

    @property
    def resource(self) -> str:
        """Terminals that share this cannot both be used."""
        return self.channel or f"gpio{self.pin}"


@dataclass(frozen=True)
class BoardType:
    name: str
    title: str
    platform: str
    machine: Sequence[str]  # patterns for what MicroPython calls it: sys.implementation._machine
    architecture: str
    heap_kb: int
    pins: dict[str, Any]
    suggested: dict[str, Any]
    adc: dict[str, float] = field(default_factory=dict)
    image: str = ""  # MicroPython's name for the board that `flocdose image` builds for
    aliases: Sequence[str] = ()
    drive: str = "pwm"  # the usual one for its pump
    terminals: dict[str, dict] = field(default_factory=dict)
    contacts: dict[str, int] = field(default_factory=dict)  # how they read, if not to ground
    built_in: dict[str, dict[str, int]] = field(default_factory=dict)
    not_established: Sequence[str] = ()

    @property
    def is_ready_made(self) -> bool:
        return bool(self.terminals)

    def able(self, job: str) -> list[Terminal]:
        """The terminals that can do that job."""
        return [terminal for terminal in self._all if job in terminal.jobs]

    def terminal(self, job: str, value: object) -> Terminal | None:
        """The one for that job which has that name, pin or channel."""
        spelt = str(value).upper().replace(" ", "")
        for terminal in self.able(job):
            if spelt in (terminal.name.upper().replace(" ", ""), str(terminal.value).upper()):
                return terminal
        return None

    @cached_property
    def _all(self) -> list[Terminal]:
        if self.is_ready_made:
            return [Terminal(name, **facts) for name, facts in self.terminals.items()]
        groups = [(jobs, self.pins[kind]) for kind, jobs in _JOBS_OF_PINS.items()]
        for line in ("tx", "rx"):
            pins = {pin for uart in self.pins["uarts"] for pin in uart[line]}
            groups.append(((line,), sorted(pins)))
        channels = [f"ads{n}" for n in range(_ADS_CHANNELS)]
        channels += [f"gpio{pin}" for pin in self.pins["adc"]]
        return [Terminal(f"GPIO {pin}", jobs, pin) for jobs, pins in groups for pin in pins] + [
            Terminal(channel, ("current", "voltage"), channel=channel) for channel in channels
        ]


def names() -> list[str]:
    return sorted(path.stem for path in BOARDS.glob("*.toml"))


def every() -> list[BoardType]:
    return [_read(BOARDS / f"{name}.toml") for name in names()]


def load(name: str) -> BoardType:
    """The board that has that name, or that lists it among its aliases."""
    wanted = name.strip().lower().replace("_", "-")
    for board in every():
        if wanted == board.name or wanted in board.aliases:
            return board
    raise InputError(Message("There is no board {0!r}. Choose from {1}.", name, ", ".join(names())))


def identify(machine: str | None) -> BoardType | None:
    """The bare board that MicroPython describes so. Of two that it might be, the smaller."""
    matching = [board for board in every() if _match(board, machine) and not board.is_ready_made]
    return max(matching, key=lambda board: (_match(board, machine), -board.heap_kb), default=None)


def connected(meant: BoardType, machine: str | None) -> BoardType | None:
    """The board that MicroPython describes so, if a site for `meant` may go onto it.

    A ready-made board runs a bare one's MicroPython, so there the site's word is taken.
    """
    found = identify(machine)
    if not found or _match(meant, machine) >= _match(found, machine):
        return meant
    return found if (found.architecture, found.pins) == (meant.architecture, meant.pins) else None


def _match(board: BoardType, machine: str | None) -> int:
    """The length of the board's longest pattern that matches."""
    return max(len(each) * fnmatchcase(machine or "", each) for each in board.machine)


@cache
def _read(path: Path) -> BoardType:
    return BoardType(name=path.stem, **_facts(path))


def _facts(path: Path) -> dict[str, Any]:
    """A file that is `like` another gives only what differs."""
    own = tomllib.loads(path.read_text(encoding="utf-8"))
    facts = _facts(path.with_stem(own.pop("like"))) if "like" in own else {}
    facts.pop("aliases", None)
    for key, value in own.items():
        facts[key] = facts.get(key, {}) | value if isinstance(value, dict) else value
    return facts
