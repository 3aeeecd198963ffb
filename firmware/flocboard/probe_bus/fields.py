"""One input's reading, from the latest answer to each request."""

import struct

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.probe_bus import Answer, Field

SILENT, GARBLED, EXCEPTION = "silent", "garbled", "exception"
FLAGGED, INVALID = "flagged", "invalid"


def decode(field: "Field", answers: "list[Answer]") -> "float | tuple[str, int | None]":
    """The reading, or else why there is none, with the exception code or the status word."""
    if field["status"]:
        request, at, fault_bits = field["status"]
        registers = answers[request]
        if not isinstance(registers, bytes):
            return _failure(registers)
        word = registers[at] << 8 | registers[at + 1]
        if word & fault_bits:
            return FLAGGED, word
    registers = answers[field["request"]]
    if not isinstance(registers, bytes):
        return _failure(registers)
    big_endian = bytes([registers[field["at"] + place] for place in field["order"]])
    raw = struct.unpack(">" + field["code"], big_endian)[0]
    if not field["raw_low"] <= raw <= field["raw_high"]:  # as is true of NaN
        return INVALID, None
    return float(raw) * field["scale"] + field["offset"]


def _failure(exception_code: int | None) -> tuple[str, int | None]:
    return SILENT if exception_code is None else EXCEPTION, exception_code
