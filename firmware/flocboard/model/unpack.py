"""Check every size and index of a table, since the kernel checks none, and run its test vectors."""

import json
import struct
from array import array
from binascii import crc32

from flocboard.compat import Memory, const, view, words
from flocboard.model import kernel
from flocboard.model.kernel import LOOKUP, NO_RESULT
from flocboard.model.table import CAPACITY, Output, Table, TableError, largest_set

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

MAGIC = b"FLOC"
FORMAT = const(1)
HEADER = "<4sIII"  # magic, format, bytes in all, bytes of description
HEADER_BYTES = const(16)
MAX_DESCRIPTION_BYTES = const(6144)
MAX_OUTPUTS = const(6)
MAX_INPUTS = const(8)
MAX_COARSE = const(12)
SLOTS = (0, 3, 3, 3, 4, 6, 6, 8, 8)  # the words a rule keeps for its inputs, by their number
VECTORS = const(4)


def unpack(buffer: bytearray) -> Table:
    """The table in the buffer, which must not change from now on."""
    size = len(buffer)
    if not HEADER_BYTES + 4 <= size <= CAPACITY:
        raise TableError("not a table: wrong size")
    magic, version, stated, text_bytes = struct.unpack_from(HEADER, buffer)
    if magic != MAGIC:
        raise TableError("not a table")
    body = memoryview(buffer)[: size - 4]
    crc = crc32(body)
    _require(stated == size and not size & 3, "size")
    _require(crc == struct.unpack_from("<I", buffer, size - 4)[0], "checksum")
    if version != FORMAT:
        raise TableError(f"table format {version} needs other firmware: this reads {FORMAT}")
    at = HEADER_BYTES + text_bytes
    _require(text_bytes <= MAX_DESCRIPTION_BYTES and at < size and not at & 3, "size")

    try:
        described = json.loads(str(body[HEADER_BYTES:at], "utf-8"))
        _require(1 <= len(described) <= MAX_OUTPUTS, "outputs")
        outputs = [described_output(about) for about in described]
    except (ValueError, TypeError, LookupError, OverflowError, RuntimeError, MemoryError):
        raise TableError("the table is damaged: bad description")
    _require(len({output.name for output in outputs}) == len(outputs), "outputs")
    memory = Memory(buffer)
    for output in outputs:
        at = _run_vectors(output, body, attach(output, memory, body, at))
    _require(at == len(body), "size")
    return Table(outputs, f"{crc:08x}")


def _require(condition: object, part: str) -> None:
    if not condition:
        raise TableError("the table is damaged: bad " + part)


def _text(value: "Any") -> str:
    _require(isinstance(value, str), "name")
    return value


def _number(value: "Any") -> float:
    _require(isinstance(value, (int, float)) and -1e30 < value < 1e30, "number")
    return float(value)


def _numbers(values: "Any") -> "tuple[float, ...]":
    return tuple([_number(value) for value in values])


def described_output(about: "dict[str, Any]") -> Output:
    output = Output()
    output.name = _text(about["name"])
    output.unit = _text(about["unit"])
    output.basis = None if about["basis"] is None else _text(about["basis"])
    output.inputs = tuple([_text(name) for name in about["inputs"]])
    output.units = tuple([_text(unit) for unit in about["units"]])
    output.lows = array("f", _numbers(about["lows"]))
    output.highs = array("f", _numbers(about["highs"]))
    output.class_limits = about["class_limits"]
    inputs = len(output.inputs)
    _require(inputs == len(output.units) == len(output.lows) == len(output.highs), "inputs")
    if output.class_limits is not None:
        sizes = [len(_numbers(limits)) for limits in output.class_limits]
        _require(sizes == [5] * inputs, "class limits")
    zero, count, floor, ceiling, slack = _numbers(about["scale"])
    output.scale = (zero, count, floor, ceiling, slack, _numbers(about["steps"]))
    output.readings = array("f", output.lows)
    return output


def attach(output: Output, memory: Memory, body: memoryview, head: int) -> int:
    """Check and adopt the records at this offset, and return where their rules end."""
    inputs, slots, rules, coarse, bell_count = _words(body, head, 5)
    _require(1 <= inputs <= MAX_INPUTS and inputs == len(output.inputs), "inputs")
    _require(slots == SLOTS[inputs] and rules >= 1 and coarse <= MAX_COARSE, "rules")
    at = head + kernel.HEAD_BYTES
    first_bell = kernel.FIRST_SET
    for _ in range(inputs):
        log, point, _, half, up, gaussians = _words(body, at, 6)
        _require(log <= 1 and point <= 254 and up <= 29 and half << up < 1 << 29, "scaling")
        at += kernel.INPUT_BYTES + gaussians * kernel.GAUSS_BYTES
        first_bell += gaussians
    rules_at = at + bell_count * kernel.BELL_BYTES
    end = rules_at + rules * (8 + 4 * slots)
    values = first_bell + bell_count
    _require(end <= len(body) and len(body) + 4 + 4 * values <= CAPACITY, "size")
    base = memory.address
    _require(largest_set(base + rules_at, rules, slots) < values, "set index")
    output.plan = (
        base + head,
        base + head + kernel.HEAD_BYTES,
        inputs,
        (base + at, bell_count, first_bell, coarse) if bell_count else None,
        base + rules_at,
        words(values),
        view(output.readings),
        LOOKUP,
        memory,  # whose addresses last only as long as it does
    )
    return end


def _run_vectors(output: Output, body: memoryview, at: int) -> int:
    inputs = len(output.inputs)
    for _ in range(VECTORS):
        _require(at + 4 * inputs + 4 <= len(body), "size")
        vector = struct.unpack_from("<" + "f" * inputs + "i", body, at)
        at += 4 * inputs + 4
        for i in range(inputs):
            output.readings[i] = vector[i]
        if output.counts() != vector[inputs] or vector[inputs] == NO_RESULT:
            raise TableError("the table fails its test vectors")
    return at


def _words(body: memoryview, at: int, count: int) -> "tuple[int, ...]":
    _require(at + 4 * count <= len(body), "size")
    return struct.unpack_from("<" + "I" * count, body, at)
