"""The commented site file that `flocdose init` writes."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from flocboard.quantities import DOSED_PH, SETTLED, unit_of
from flocdose.message import Message
from flocdose.site import meanings, terminals
from flocdose.site.boards import BoardType
from flocdose.site.schema import BLANK, FORMAT, SECTIONS, title_of

Sections = dict[str, Any]  # by dotted path
PROBES = {"turbidity": ""}
_OPENING = """\
# A flocdose site. docs/engineer/settings.md lists every setting.
# Text goes in quotes and numbers do not. Remove the # before a setting or a section to use it,
# and remove the sections of any instrument that the plant lacks.
# `flocdose configure --check` checks this file, and `flocdose wiring` draws it.
"""
_BENCH_OPENING = """\
# A flocdose bench rig, with a switch for the run permissive.
# The doses, the flow and the pump's curve are examples. Never dose drinking water with them.
"""


@dataclass(frozen=True)
class Unused:
    """A setting or a whole section that is shown as a comment."""

    value: Any


@dataclass(frozen=True)
class Blank:
    example: Any


@dataclass(frozen=True)
class Choices:
    """What the installer has said about the plant so far."""

    name: str = ""
    units: str = "metric"
    language: str = "en"
    timezone: str = "UTC"
    drive: str | None = None  # None for the board's usual one
    output: str | None = None  # of the model that the pump follows, if there is one


_DRIVES: dict[str, dict[str, Any]] = {
    "pwm": {"pwm_hz": 1000},
    "current": {"pwm_hz": 1000, "duty_4ma": 0, "duty_20ma": 1},
    "strokes": {"strokes_per_minute": Blank(180), "pulse_ms": 50},
}
# The settings whose names or examples differ between the two systems of units.
_MEASURES: dict[str, dict[str, dict[str, Any]]] = {
    "metric": {
        "flow": {"unit": "m3/h", "at_20ma": Blank(200), "nominal": Blank(80)},
        "curve": {"curve": Blank([[0.1, 20], [1, 200]])},
        "daily": {"daily_max_l": Unused(120)},
        "tank": {"capacity_l": Blank(1000)},
        "basin": {"basin_m3": Blank(160)},
        "temperature": {"at_4ma": Blank(0), "at_20ma": Blank(50)},
    },
    "us": {
        "flow": {"unit": "gpm", "at_20ma": Blank(900), "nominal": Blank(350)},
        "curve": {"curve_gph": Blank([[0.1, 0.3], [1, 3.2]])},
        "daily": {"daily_max_gal": Unused(30)},
        "tank": {"capacity_gal": Blank(275)},
        "basin": {"basin_gal": Blank(42000)},
        "temperature": {"unit": "F", "at_4ma": Blank(32), "at_20ma": Blank(122)},
    },
}
_LIMITS: dict[str, dict[str, Any]] = {
    SETTLED: {"high": Blank(5), "action": "stop"},
    DOSED_PH: {"low": 5.5, "high": 8.5, "action": "call"},
}


def plant_site(
    board: BoardType,
    inputs: Mapping[str, str],
    basis: str | None = None,
    choices: Choices = Choices(),
) -> str:
    blanks = f'# Replace each "{BLANK}": those values have no safe default.\n'
    return _OPENING + blanks + _render(plant(board, inputs, basis, choices), board)


def finished_site(sections: Sections, board: BoardType) -> str:
    """For the sections of `plant`, once their blanks are filled."""
    return _OPENING + _render(sections, board)


def plant(
    board: BoardType, inputs: Mapping[str, str], basis: str | None, choices: Choices
) -> Sections:
    """A plant with 4-20 mA transmitters. `inputs` gives the unit of each, by name.

    The treated water is watched too, as far as the board's analog inputs go.
    """
    measures = _MEASURES[choices.units]
    loops = [each.name for each in board.able("current")]
    channels = iter([name for name in loops if not name.startswith("gpio")])
    sections: Sections = {
        "site": _site(board, choices),
        "flow": {"kind": "current", "channel": next(channels), "shunt_ohm": 100} | measures["flow"],
        "contacts": _contacts(board) | {"healthy_stops_plant": False},
    }
    if bus := _pins(board, "sda", "scl"):
        sections["ads1115"] = bus
    for name in {**inputs, **_LIMITS}:
        if name != "flow" and (channel := next(channels, None)):
            transmitter = _transmitter(name, channel, inputs.get(name, ""))
            in_degrees = measures["temperature"] if name == "temperature" else {}
            sections[f"inputs.{name}"] = transmitter | in_degrees
        elif name != "flow" and name in inputs:
            sections[f"inputs.{name}"] = {"kind": "lab"} | _unit(name, inputs[name])
        if name in _LIMITS and f"inputs.{name}" in sections:
            sections[f"limits.{name}"] = _LIMITS[name]
    sections["pumps.coagulant"] = _coagulant(board, basis, choices)
    return sections | _options(board, measures)


def shortfalls(board: BoardType, inputs: Mapping[str, str]) -> Iterator[str]:
    """What `plant` does about each instrument for which the board has no analog input left."""
    sections = plant(board, inputs, None, Choices())
    names = [name for name in {**inputs, **_LIMITS} if name != "flow"]
    kinds = {name: sections.get(f"inputs.{name}", {}).get("kind") for name in names}
    if as_labs := [name for name in names if kinds[name] == "lab"]:
        yield Message(
            "No analog input is left for {0}, so it takes lab values.", ", ".join(as_labs)
        )
    if left_out := [name for name in names if not kinds[name]]:
        template = "No analog input is left for {0}, so the site has no limit on it."
        yield Message(template, ", ".join(left_out))
    if as_labs or left_out:
        yield Message("Modbus probes need no analog input: see docs/engineer/probe-bus.md.")


def _pins(board: BoardType, *jobs: str) -> dict[str, Any]:
    """The settings for those jobs, where the board has a terminal to suggest."""
    return {f"{job}_pin": board.suggested[job] for job in jobs if job in board.suggested}


def _coagulant(board: BoardType, basis: str | None, choices: Choices) -> dict[str, Any]:
    measures, drive = _MEASURES[choices.units], choices.drive or board.drive
    job = "strokes" if drive == "strokes" else "pwm"
    pin = board.suggested["pump"]
    if not board.terminal(job, pin):
        pin = next(t.name for t in board.able(job) if t.name not in board.suggested.values())
    if choices.output:
        follows: dict[str, Any] = {"follow": "model", "output": choices.output}
    else:
        follows = {"follow": "learned", "dose_chart": Blank([[20, 25]])}
    contacts = _pins(board, "tank_empty", "pump_fault", "chemical_flow")
    return {
        **follows,
        **{"chemical": Unused("alum"), "basis": basis or Blank("dry")},
        **{"min_mg_l": Blank(5), "max_mg_l": Blank(60), "fallback_mg_l": Blank(25)},
        **{"specific_gravity": Blank(1.33), "strength_percent": Blank(48.5)},
        **{"drive": drive, "pump_pin": pin},
        **_DRIVES[drive],
        **measures["curve"],
        **({"storm_curve": Unused([[500, 45], [1000, 60]])} if choices.output else {}),
        **measures["daily"],
        **{key: Unused(value) for key, value in contacts.items()},
    }


def _options(board: BoardType, measures: Mapping[str, dict[str, Any]]) -> Sections:
    options: Sections = {
        "trim": {"target_ntu": Blank(2), **measures["basin"]},
        "pumps.coagulant.tank": measures["tank"] | {"call_days": 3},
    }
    if not board.is_ready_made:
        pins = {"pump_pin": board.suggested["standby"]}
        pins |= {"pump_fault_pin": board.suggested["standby_fault"]}
        options["pumps.coagulant.standby"] = pins | measures["curve"]
        options["clock"] = {}
        buttons = _pins(board, "up", "down", "enter", "back")
        options["panel"] = {"address": 0x27, **buttons, "code": Unused("2580")}
    port = _pins(board, "tx", "rx", "direction")
    options["modbus"] = {"enabled": True, **port, "allow_writes": False}
    options["timing"] = {setting.key: setting.default for setting in SECTIONS["timing"]}
    fitted: Sections = {"clock": {}} if "clock" in board.built_in else {}
    return fitted | {path: Unused(section) for path, section in options.items()}


def bench_rig_site(board: BoardType, choices: Choices) -> str:
    """With DFRobot's probes on a bare board, and with 4-20 mA signals on a ready-made one."""
    sections = _with_examples(board, choices) if board.is_ready_made else _with_dfrobot(board)
    site = _site(board, choices) | {"name": choices.name or "bench rig", "bench": True}
    return _BENCH_OPENING + _render({"site": site} | sections, board)


def _with_examples(board: BoardType, choices: Choices) -> Sections:
    return {
        path: {key: getattr(value, "example", value) for key, value in section.items()}
        for path, section in plant(board, PROBES, None, choices).items()
        if path != "site" and not isinstance(section, Unused)
    }


def _with_dfrobot(board: BoardType) -> Sections:
    return {
        "flow": {"kind": "fixed", "unit": "m3/h", "nominal": 50},
        "contacts": _contacts(board),
        "ads1115": _pins(board, "sda", "scl"),
        "inputs.turbidity": {"kind": "sen0189", "channel": "ads1", "divider": 0.667},
        "inputs.ph": {"kind": "sen0161", "channel": "ads2", "compensate": True},
        "inputs.conductivity": {"kind": "dfr0300", "channel": "ads3", "compensate": True},
        "inputs.temperature": {"kind": "ds18b20", **_pins(board, "onewire")},
        "pumps.coagulant": {
            **{"follow": "model", "min_mg_l": 1, "max_mg_l": 60, "fallback_mg_l": 20},
            **{"specific_gravity": 1.33, "strength_percent": 48.5},
            **{"drive": "pwm", **_pins(board, "pump"), "pwm_hz": 1000},
            "curve": [[0.3, 20], [1, 100]],
        },
    }


def _site(board: BoardType, choices: Choices) -> dict[str, Any]:
    chosen = {key: getattr(choices, key) for key in ("units", "language", "timezone")}
    return {"format": FORMAT, "name": choices.name, "board": board.name} | chosen


def _contacts(board: BoardType) -> dict[str, Any]:
    return _pins(board, "run_permissive", "healthy", "call", "heartbeat")


def _transmitter(name: str, channel: str, unit: str) -> dict[str, Any]:
    top = {"ph": 14, DOSED_PH: 14, "do": 20, "uv254": 1, SETTLED: 10}.get(name, 1000)
    section = {"kind": "current", "channel": channel, "shunt_ohm": 100} | _unit(name, unit)
    return section | {"at_4ma": Blank(0), "at_20ma": Blank(top)}


def _unit(name: str, unit: str) -> dict[str, str]:
    unit = unit_of(name, {"unit": unit})
    return {"unit": unit} if unit else {}


def _render(sections: Sections, board: BoardType) -> str:
    text, explained = "", set()
    for path, section in sections.items():
        title = title_of(path)
        off = "# " if isinstance(section, Unused) else ""
        text += "\n" if title in explained else f"\n## {meanings.SECTIONS[title]}\n"
        explained.add(title)
        text += f"{off}[{path}]\n"
        for key, value in (section.value if off else section).items():
            if not terminals.is_decided_by(board, path, key):
                meaning = meanings.US_KEYS.get(key) or meanings.KEYS[title][key]
                text += _line(off, key, value, meaning)
        if title == "pumps":
            text += _other_drives(section["drive"])
    return text


def _other_drives(chosen: str) -> str:
    return "".join(
        f'## With drive = "{drive}", its own settings are: '
        + ", ".join(f"{key} = {getattr(value, 'example', value)}" for key, value in keys.items())
        + "\n"
        for drive, keys in _DRIVES.items()
        if drive != chosen
    )


def _line(off: str, key: str, value: Any, meaning: str) -> str:
    if isinstance(value, Unused):
        off, value = off + "# ", value.value
    if isinstance(value, Blank):
        meaning, value = f"{meaning}. Such as {json.dumps(value.example)}", BLANK
    return f"{f'{off}{key} = {json.dumps(value, ensure_ascii=False)}':<26}  # {meaning}\n"
