"""Lay quantised models out as a table's bytes, and load those into the firmware's Table."""

import json
import struct
from binascii import crc32
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from flocboard.compat import Memory
from flocboard.model import kernel, table, unpack
from flocdose.compiler.quantise import Quantised
from flocdose.errors import InputError
from flocdose.model.probes import scatter, to_readings
from flocdose.model.sugeno import Model
from flocdose.model.tolerance import error_bound

_UNLIMITED = 1e29


@dataclass(frozen=True)
class Block:
    """One output: its description, its records, and the words of scratch that it needs."""

    about: dict[str, Any]
    data: bytes
    scratch_words: int


def block(model: Model, integers: Quantised) -> Block:
    about = _describe(model, integers)
    data = _records(integers)
    sets = sum(len(axis.gaussians) + len(axis.bells) for axis in integers.axes)
    scratch_words = kernel.FIRST_SET + sets
    _check_room(len(data) + 4 + 4 * scratch_words)
    if scratch_words > kernel.SET_MASK + 1:
        limit = kernel.SET_MASK + 1 - kernel.FIRST_SET
        raise InputError(f"it has {sets} sets and the board holds {limit}. Use fewer rules.")

    try:
        output = unpack.described_output(json.loads(_json(about)))
    except (TypeError, ValueError):
        raise InputError(
            "its range, limits, steps or class limits are not numbers that the board can hold. "
            "Train or import it again."
        ) from None
    unpack.attach(output, Memory(bytearray(data)), memoryview(data), 0)
    for readings in to_readings(model, scatter(model, unpack.VECTORS)[: unpack.VECTORS]):
        for i, value in enumerate(readings):
            output.readings[i] = value
        data += struct.pack(f"<{len(readings)}fi", *readings, output.counts())
    return Block(about, data, scratch_words)


def _records(integers: Quantised) -> bytes:
    inputs, rules = len(integers.axes), len(integers.constants)
    slots = unpack.SLOTS[inputs]
    fields = [inputs, slots, rules, integers.coarse, sum(len(a.bells) for a in integers.axes)]
    for axis in integers.axes:
        scaling = axis.scaling
        fields += [scaling.log, scaling.point, scaling.middle + kernel.BIAS, scaling.half]
        fields += [scaling.up, len(axis.gaussians)]
        for gain, offset in axis.gaussians:
            fields += [gain, offset + kernel.BIAS]
    for i, axis in enumerate(integers.axes):
        for *signed, shift in axis.bells:
            fields += [*(value + kernel.BIAS for value in signed), i << 4 | shift]

    records = np.full((rules, 2 + slots), kernel.SLOPE_BIAS << kernel.SET_BITS)
    records[:, 0] = integers.handicaps
    records[:, 1] = integers.constants + kernel.BIAS
    records[:, 2 : 2 + inputs] += (integers.slopes << kernel.SET_BITS) + integers.premises
    return np.concatenate([fields, records.ravel()]).astype("<i4").tobytes()


def _json(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), default=lambda array: array.tolist())


def _describe(model: Model, integers: Quantised) -> dict[str, Any]:
    output = model.output
    floor = -_UNLIMITED if output.floor is None else output.floor
    ceiling = _UNLIMITED if output.ceiling is None else output.ceiling
    return {
        "name": output.name,
        "unit": output.unit,
        "basis": output.basis,
        "inputs": model.input_names,
        "units": [item.unit for item in model.inputs],
        "lows": [item.low for item in model.inputs],
        "highs": [item.high for item in model.inputs],
        "jar": dict(sorted(model.jar.items())),
        "class_limits": model.made.get("class_limits"),
        "scale": [integers.zero, integers.count, floor, ceiling, error_bound(output)],
        "steps": sorted(output.steps),
    }


def assemble(blocks: Sequence[Block]) -> bytes:
    text = _json([item.about for item in blocks])
    text += " " * (-len(text) % 4)
    if len(text) > unpack.MAX_DESCRIPTION_BYTES:
        raise InputError(
            f"the names, ranges and steps take {len(text):,} bytes and the board holds "
            f"{unpack.MAX_DESCRIPTION_BYTES:,}. Use shorter names or fewer steps."
        )
    body = text.encode() + b"".join(item.data for item in blocks)
    size = unpack.HEADER_BYTES + len(body) + 4
    _check_room(size + 4 * max(item.scratch_words for item in blocks))
    data = struct.pack(unpack.HEADER, unpack.MAGIC, unpack.FORMAT, size, len(text)) + body
    return data + struct.pack("<I", crc32(data))


def _check_room(needed: int) -> None:
    if needed > table.CAPACITY:
        raise InputError(
            f"the table needs {needed:,} bytes and the board holds {table.CAPACITY:,}. "
            "Use fewer rules, inputs or outputs."
        )


def open_table(data: bytes) -> table.Table:
    """The firmware's own view of these bytes. Raises its TableError."""
    return unpack.unpack(bytearray(data))
