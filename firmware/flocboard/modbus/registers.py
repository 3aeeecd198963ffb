"""The Modbus register map. docs/engineer/modbus.md is written from these rows.

A row is (address, struct code, name). Plants' SCADA systems hold these addresses, so they are
fixed here and depend on no list elsewhere. The rows are made as they are read, to spare the heap.
"""

import struct

from flocboard.contract.alarms import kind_of
from flocboard.quantities import MODES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

    Rows = Iterator[tuple[int, str, str]]

INPUT_REGISTERS = 130
HOLDING_REGISTERS = 52
FLAGS = ("healthy", "unacknowledged", "simulated", "calling", "notices")
OTHERS, ESTIMATES = 12, 6  # registers for inputs with other names, and for estimates
_FIRST_OTHER, _FIRST_ESTIMATE = 60, 84
_PUMPS = ("coagulant", "flocculant", "ph_correction")
_RAW = ("turbidity", "ph", "conductivity", "temperature", "colour", "alkalinity", "do", "uv254")
INPUTS = _RAW + ("settled_turbidity", "dosed_ph")


def _block(address: int, code: str, names: "list[str]") -> "Rows":
    for at, name in enumerate(names):
        yield address + at * (1 if code == "H" else 2), code, name


def _readings() -> list[str]:
    return list(INPUTS) + [f"other_{n + 1}" for n in range(OTHERS)]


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
    yield from _block(_FIRST_ESTIMATE, "f", [f"estimate_{n + 1}" for n in range(ESTIMATES)])
    yield 96, "I", "alarms_2"
    yield from _block(98, "f", ["trim.factor", "coagulant.model_mg_l", "coagulant.fed_mg_l"])
    for address, pump in zip((104, 110, 116), _PUMPS):
        yield from _block(address, "f", [pump + ".litres", pump + ".days_left"])
        yield address + 4, "I", pump + ".standby"
    yield from _block(122, "I", ["alarms_3", "notices", "notices_2", "notices_3"])


def holding_rows() -> "Rows":
    yield from _block(0, "H", ["mode", "acknowledge", "confirm", "jar_minutes_ago"])
    yield from _block(4, "f", ["jar_mg_l", "flow_m3_h"])
    yield from _block(8, "f", _readings())


def allotted(before: list[str], names: list[str], count: int) -> list[str]:
    """Which name each of so many registers holds, when it was as `before`.

    A name keeps its register even after it has gone, so that SCADA never reads one thing for
    another. Only when all have been used does a new name take that of one that has gone.
    """
    held = before[:]
    for name in sorted(names):
        if name not in held and len(held) < count:
            held.append(name)
        elif name not in held:
            held[[old in names for old in held].index(False)] = name
    return held


def names_of(others: list[str], estimates: list[str]) -> dict[str, str]:
    """The input or the estimate behind each register that holds one."""
    names = {name: name for name in INPUTS}
    names.update({f"other_{n + 1}": name for n, name in enumerate(others)})
    names.update({f"estimate_{n + 1}": name for n, name in enumerate(estimates)})
    return names


def addresses_of(others: list[str], estimates: list[str]) -> dict[str, int]:
    addresses = {name: _FIRST_OTHER + 2 * n for n, name in enumerate(others)}
    addresses.update({name: _FIRST_ESTIMATE + 2 * n for n, name in enumerate(estimates)})
    return addresses


def input_image(status: "Any", names: dict[str, str]) -> bytes:
    values = {
        "mode": MODES.index(status["mode"]),
        "flags": sum(bool(status[flag]) << bit for bit, flag in enumerate(FLAGS)),
        "model": int(status["model"] or "0", 16),
        "uptime_s": status["uptime_s"],
        "flow_m3_h": status["flow_m3_h"],
        "trim.factor": status["trim"] and status["trim"]["factor"],
    }
    for key in ("alarms", "notices"):
        bits = {kind_of(name).bit for name in status[key]}
        for word, ending in enumerate(("", "_2", "_3")):
            values[key + ending] = sum(1 << bit % 32 for bit in bits if bit // 32 == word)
    for register, name in names.items():
        values[register] = status["estimates" if "estimate_" in register else "readings"].get(name)
    image = bytearray(2 * INPUT_REGISTERS)
    for address, code, name in input_rows():
        pump, _, key = name.partition(".")
        part = status["stock" if key in ("litres", "days_left") else "pumps"]
        value = part[pump][key] if pump in part and key else values.get(name)
        if code != "f":
            value = int(value or 0) & 0xFFFFFFFF
        struct.pack_into(">" + code, image, 2 * address, float("nan") if value is None else value)
    return bytes(image)
