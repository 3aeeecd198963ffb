"""The Modbus register map. docs/engineer/modbus.md is written from these rows.

A row is (address, struct code, name). Plants' SCADA systems hold these addresses, so they are
fixed here and depend on no list elsewhere. The rows are made as they are read, to spare the heap.
"""

import struct

from flocboard.control.alarms import kind_of
from flocboard.quantities import MODES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Rows = Iterator[tuple[int, str, str]]

INPUT_REGISTERS = 122
HOLDING_REGISTERS = 52
FLAGS = ("healthy", "unacknowledged", "simulated", "calling")
_PUMPS = ("coagulant", "flocculant", "ph_correction")
_RAW = ("turbidity", "ph", "conductivity", "temperature", "colour", "alkalinity", "do", "uv254")
_INPUTS = _RAW + ("settled_turbidity", "dosed_ph")


def _block(address: int, code: str, names: "list[str]") -> "Rows":
    for at, name in enumerate(names):
        yield address + at * (1 if code == "H" else 2), code, name


def _readings() -> list[str]:
    return list(_INPUTS) + [f"other_{n + 1}" for n in range(12)]


def input_rows() -> "Rows":
    yield from _block(0, "H", ["mode", "flags"])
    yield from _block(2, "I", ["alarms", "model", "uptime_s"])
    yield 8, "f", "flow_m3_h"
    for address, pump in zip((10, 20, 30), _PUMPS):
        yield from _block(
            address, "f", [pump + key for key in (".dose_mg_l", ".duty", ".feed_l_h")]
        )
        yield from _block(address + 6, "I", [pump + ".day_ml", pump + ".total_ml"])
    yield from _block(40, "f", _readings())
    yield from _block(84, "f", [f"estimate_{n + 1}" for n in range(6)])
    yield 96, "I", "alarms_2"
    yield from _block(98, "f", ["trim.factor", "coagulant.model_mg_l", "coagulant.fed_mg_l"])
    for address, pump in zip((104, 110, 116), _PUMPS):
        yield from _block(address, "f", [pump + ".litres", pump + ".days_left"])
        yield address + 4, "I", pump + ".standby"


def holding_rows() -> "Rows":
    yield from _block(0, "H", ["mode", "acknowledge", "confirm", "jar_minutes_ago"])
    yield from _block(4, "f", ["jar_mg_l", "flow_m3_h"])
    yield from _block(8, "f", _readings())


def input_names(site_inputs: dict) -> dict[str, str]:
    """The site's input behind each reading's register. Others go in alphabetical order."""
    names = {name: name for name in _INPUTS}
    for n, name in enumerate(sorted([name for name in site_inputs if name not in names])):
        names[f"other_{n + 1}"] = name
    return names


def input_image(status: dict) -> bytes:
    bits = {kind_of(name)[4] for name in status["alarms"]}
    values = {
        "mode": MODES.index(status["mode"]),
        "flags": sum(bool(status[flag]) << bit for bit, flag in enumerate(FLAGS)),
        "alarms": sum(1 << bit for bit in bits if bit < 32),
        "alarms_2": sum(1 << bit - 32 for bit in bits if bit >= 32),
        "model": int(status["model"] or "0", 16),
        "uptime_s": status["uptime_s"],
        "flow_m3_h": status["flow_m3_h"],
        "trim.factor": status["trim"] and status["trim"]["factor"],
    }
    for register, name in input_names(status["readings"]).items():
        values[register] = status["readings"].get(name)
    for n, name in enumerate(sorted(status["estimates"])):
        values[f"estimate_{n + 1}"] = status["estimates"][name]
    image = bytearray(2 * INPUT_REGISTERS)
    for address, code, name in input_rows():
        pump, _, key = name.partition(".")
        part = status["stock" if key in ("litres", "days_left") else "pumps"]
        value = part[pump][key] if pump in part and key else values.get(name)
        if code != "f":
            value = int(value or 0) & 0xFFFFFFFF
        struct.pack_into(">" + code, image, 2 * address, float("nan") if value is None else value)
    return bytes(image)
