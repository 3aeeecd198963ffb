"""The compiled table: check one, and evaluate its outputs. docs/table-format.md has the layout."""

import json
import struct
from array import array
from binascii import crc32

from flocboard import kernel
from flocboard.compat import Memory, const, micropython, view
from flocboard.compat import ptr32_at as ptr32
from flocboard.kernel import LOOKUP, NO_RESULT, bells, fuzzify, infer

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

CAPACITY = const(32768)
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

_NAN = float("nan")


class TableError(ValueError):
    """The bytes are not a table that this firmware can run."""


def round_up(value: float, steps: "Sequence[float]", slack: float) -> float:
    """The first of the ascending steps that is not more than `slack` below the value.

    The slack keeps a model that rests on a step from jumping to the next by a rounding error.
    A value above every step stays as it is: a dose is never rounded down to the top step.
    """
    least = value - slack
    for step in steps:
        if step >= least:
            return step
    return value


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


@micropython.viper
def _largest_set(at: int, rules: int, slots: int) -> int:
    largest = 0
    while rules:
        p = ptr32(at)
        at += 8 + (slots << 2)
        rules -= 1
        i = slots + 1
        while i > 1:
            if p[i] & 2047 > largest:
                largest = p[i] & 2047
            i -= 1
    return largest


class Output:
    """One model. Fill `readings` in place, in real units, and call `evaluate`."""

    def __init__(self, about: "dict[str, Any]") -> None:
        self.name = _text(about["name"])
        self.unit = _text(about["unit"])
        self.basis = None if about["basis"] is None else _text(about["basis"])
        self.inputs = tuple([_text(name) for name in about["inputs"]])
        self.units = tuple([_text(unit) for unit in about["units"]])
        self.lows = _numbers(about["lows"])
        self.highs = _numbers(about["highs"])
        self.jar = {name: _number(about["jar"][name]) for name in map(_text, about["jar"])}
        self.class_limits = about["class_limits"]
        inputs = len(self.inputs)
        _require(inputs == len(self.units) == len(self.lows) == len(self.highs), "inputs")
        if self.class_limits is not None:
            sizes = [len(_numbers(limits)) for limits in self.class_limits]
            _require(sizes == [5] * inputs, "class limits")
        zero, count, floor, ceiling, slack = _numbers(about["scale"])
        self._scale = (zero, count, floor, ceiling, slack, _numbers(about["steps"]))
        self.readings = array("f", self.lows)
        self._plan: Any = None

    # Native, because the interpreter would put frames of this size on the heap.
    @micropython.native
    def counts(self) -> int:
        """The kernel's integer result, or NO_RESULT. This allocates nothing."""
        plan = self._plan
        if not plan:
            return NO_RESULT
        head, axes, inputs, bell_sets, rules, scratch, readings, lookup, _ = plan
        if not fuzzify(axes, inputs, scratch, readings, lookup):
            return NO_RESULT
        if bell_sets:
            at, count, slot, coarse = bell_sets
            bells(at, count, scratch, slot, coarse, lookup)
        return infer(head, scratch, rules, lookup)

    @micropython.native
    def evaluate(self) -> float:
        """The result in `unit`. NaN if a reading is NaN or the table has since been cleared."""
        counts = self.counts()
        if counts == NO_RESULT:
            return _NAN
        zero, count, floor, ceiling, slack, steps = self._scale
        value = zero + count * counts
        if value < floor:
            value = floor
        elif value > ceiling:
            value = ceiling
        return round_up(value, steps, slack) if steps else value

    def attach(self, memory: Memory, body: memoryview, head: int) -> int:
        """Check and adopt the records at this offset, and return where their rules end."""
        inputs, slots, rules, coarse, bell_count = _words(body, head, 5)
        _require(1 <= inputs <= MAX_INPUTS and inputs == len(self.inputs), "inputs")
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
        _require(_largest_set(base + rules_at, rules, slots) < values, "set index")
        # One attribute, because looking each up would cost as much as a rule does.
        self._plan = (
            base + head,
            base + head + kernel.HEAD_BYTES,
            inputs,
            (base + at, bell_count, first_bell, coarse) if bell_count else None,
            base + rules_at,
            memory.scratch(values),
            view(self.readings, "i"),
            LOOKUP,
            memory,  # whose addresses last only as long as it does
        )
        return end

    def _run_vectors(self, body: memoryview, at: int) -> int:
        inputs = len(self.inputs)
        for _ in range(VECTORS):
            _require(at + 4 * inputs + 4 <= len(body), "size")
            vector = struct.unpack_from("<" + "f" * inputs + "i", body, at)
            at += 4 * inputs + 4
            for i in range(inputs):
                self.readings[i] = vector[i]
            if self.counts() != vector[inputs] or vector[inputs] == NO_RESULT:
                raise TableError("the table fails its test vectors")
        return at


def _words(body: memoryview, at: int, count: int) -> "tuple[int, ...]":
    _require(at + 4 * count <= len(body), "size")
    return struct.unpack_from("<" + "I" * count, body, at)


class Table:
    """The one buffer, and the outputs of the table that it holds.

    Call `clear` before writing to `buffer`: the outputs run straight from it, and use the room
    after the table as their scratch.
    """

    def __init__(self) -> None:
        self.buffer = bytearray(CAPACITY)
        self.outputs: list[Output] = []
        self.clear()

    def clear(self) -> None:
        for output in self.outputs:
            output._plan = None
        self.outputs = []
        self.id = ""

    def load(self, size: int) -> None:
        """Accept `buffer[:size]`, or raise TableError and stay empty."""
        self.clear()
        if not HEADER_BYTES + 4 <= size <= CAPACITY == len(self.buffer):
            raise TableError("not a table: wrong size")
        magic, version, stated, text_bytes = struct.unpack_from(HEADER, self.buffer)
        if magic != MAGIC:
            raise TableError("not a table")
        body = memoryview(self.buffer)[: size - 4]
        crc = crc32(body)
        _require(stated == size and not size & 3, "size")
        _require(crc == struct.unpack_from("<I", self.buffer, size - 4)[0], "checksum")
        if version != FORMAT:
            raise TableError(f"table format {version} needs other firmware: this reads {FORMAT}")
        at = HEADER_BYTES + text_bytes
        _require(text_bytes <= MAX_DESCRIPTION_BYTES and at < size and not at & 3, "size")

        try:
            described = json.loads(str(body[HEADER_BYTES:at], "utf-8"))
            _require(1 <= len(described) <= MAX_OUTPUTS, "outputs")
            outputs = [Output(about) for about in described]
        except (ValueError, TypeError, LookupError, OverflowError, RuntimeError, MemoryError):
            raise TableError("the table is damaged: bad description")
        _require(len({output.name for output in outputs}) == len(outputs), "outputs")
        memory = Memory(self.buffer, size)
        for output in outputs:
            at = output._run_vectors(body, output.attach(memory, body, at))
        _require(at == len(body), "size")
        self.outputs = outputs
        self.id = f"{crc:08x}"
