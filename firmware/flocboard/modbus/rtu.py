"""Modbus RTU frames on an RS-485 bus that other units share."""

import struct

from flocboard.clock import ticks_since
from flocboard.compat import const, micropython, ptr8

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.drivers.interface import Serial

BROADCAST = 0
READ_HOLDING, READ_INPUT, WRITE_ONE, WRITE_MANY = 3, 4, 6, 16
_LONGEST = const(256)


@micropython.viper
def crc16(data: ptr8, length: int) -> int:
    """Over a frame with its own CRC on the end, this gives 0."""
    crc = 0xFFFF
    for i in range(length):
        crc ^= data[i]
        for _ in range(8):
            crc = (crc >> 1) ^ 0xA001 if crc & 1 else crc >> 1
    return crc


def sealed(reply: bytes) -> bytes:
    return reply + struct.pack("<H", crc16(reply, len(reply)))


def request_in(heard: bytes, unit_id: int) -> bytes | None:
    """The request for this unit with which the bytes end.

    The loop cannot time the 2 ms between another unit's reply and our request, so both may be here.
    """
    size = len(heard)
    for at in range(size - 3):
        if heard[at] not in (unit_id, BROADCAST):
            continue
        function, length = heard[at + 1], size - at
        if (
            at == 0
            or (function in (READ_HOLDING, READ_INPUT, WRITE_ONE) and length == 8)
            or (function == WRITE_MANY and length > 9 and heard[at + 6] == length - 9)
        ) and not crc16(heard[at:], length):
            return heard[at:]
    return None


class Listener:
    def __init__(self) -> None:
        self.heard = b""
        self._heard_ms = 0

    def poll(self, uart: "Serial", spec: dict, now_ms: int) -> bytes | None:
        """A request for us, once the line has been silent for 3.5 characters, or 2 ms."""
        data = uart.read(2 * _LONGEST)
        if data:
            self.heard, self._heard_ms = (self.heard + data)[-_LONGEST:], now_ms
        elif self.heard and ticks_since(self._heard_ms, now_ms) > max(2, 38500 // spec["baud"] + 1):
            heard, self.heard = self.heard, b""
            return request_in(heard, spec["unit_id"])
        return None
