"""The Modbus register map. docs/modbus.md is written from these tables.

A row is (name, struct code). Rows follow each other from address 0, high word first, so only ever
add at the end.
"""

import struct

from flocboard.alarms import KINDS, kind_of
from flocboard.control import MODES
from flocboard.quantities import DOSED_PH, MOST_NAMED, PUMPS, SETTLED

_NAMED = ("turbidity", "ph", "conductivity", "temperature", "colour", "alkalinity", "do", "uv254")
_NAMED_INPUTS = _NAMED + (SETTLED, DOSED_PH)
_READINGS = [(name, "f") for name in _NAMED_INPUTS] + [
    (f"other_{n + 1}", "f") for n in range(MOST_NAMED)
]
_PUMP = (("dose_mg_l", "f"), ("duty", "f"), ("feed_l_h", "f"), ("day_ml", "I"), ("total_ml", "I"))
_ESTIMATES = [(f"estimate_{n + 1}", "f") for n in range(6)]

INPUT = (
    [("mode", "H"), ("flags", "H"), ("alarms", "I"), ("model", "I"), ("uptime_s", "I")]
    + [("flow_m3_h", "f")]
    + [(f"{pump}.{key}", code) for pump in PUMPS for key, code in _PUMP]
    + _READINGS
    + _ESTIMATES
)
HOLDING = [
    ("mode", "H"),
    ("acknowledge", "H"),
    ("confirm", "H"),
    ("jar_minutes_ago", "H"),
    ("jar_mg_l", "f"),
    ("flow_m3_h", "f"),
] + _READINGS
FLAGS = ("healthy", "unacknowledged", "simulated")


def layout(rows: list) -> str:
    return ">" + "".join(code for _, code in rows)


def addresses(rows: list) -> list[int]:
    """Where each row starts, and then where the map ends."""
    starts = [0]
    for _, code in rows:
        starts.append(starts[-1] + (1 if code == "H" else 2))
    return starts


def input_names(site_inputs: dict) -> dict[str, str]:
    """The site's input behind each reading's register. Others go in alphabetical order."""
    names = {name: name for name in _NAMED_INPUTS}
    for n, name in enumerate(sorted(name for name in site_inputs if name not in _NAMED_INPUTS)):
        names[f"other_{n + 1}"] = name
    return names


def input_image(status: dict) -> bytes:
    values = {
        "mode": MODES.index(status["mode"]),
        "flags": sum(bool(status[flag]) << bit for bit, flag in enumerate(FLAGS)),
        "alarms": sum({1 << KINDS.index(kind_of(name)) for name in status["alarms"]}),
        "model": int(status["model"] or "0", 16),
        "uptime_s": status["uptime_s"],
        "flow_m3_h": status["flow_m3_h"],
    }
    for name, pump in status["pumps"].items():
        for key, code in _PUMP:
            values[f"{name}.{key}"] = pump[key] & 0xFFFFFFFF if code == "I" else pump[key]
    for register, name in input_names(status["readings"]).items():
        values[register] = status["readings"].get(name)
    for (register, _), name in zip(_ESTIMATES, sorted(status["estimates"])):
        values[register] = status["estimates"][name]
    nan = float("nan")
    found = [(values.get(name), nan if code == "f" else 0) for name, code in INPUT]
    return struct.pack(
        layout(INPUT), *[blank if value is None else value for value, blank in found]
    )
