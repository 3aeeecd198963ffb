"""A 20x4 HD44780 display behind a PCF8574 port, written a few letters at a time.

The display is never read and never waited for: a byte on the bus outlasts a usual instruction,
and the pause between two transfers outlasts a slow one.
"""

from flocboard.clock import ticks_since
from flocboard.compat import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.drivers.interface import I2C

ROWS, COLUMNS = 4, 20
_CELLS = const(80)
_ROW_ADDRESSES = b"\x00\x40\x14\x54"

# The port's bits. P4 to P7 carry half a byte.
_DATA = const(0x01)  # RS
_ENABLE = const(0x04)
_LIGHT = const(0x08)
_CONTROL_BITS = const(0x07)

_MOST_LETTERS = const(8)  # in a transfer, which then has 39 bytes
_PAUSE_MS = const(10)
_CHECK_MS = const(500)
_POWER_UP_MS = const(100)
_REFRESH_MS = const(60000)  # noise can garble a display, and nothing tells us of it

# Letters 1 to 7, as eight rows of five dots. Displays are sold with different ROMs, which share
# only ASCII, so the Spanish letters are drawn: a, e, i, o and u acute, n tilde and the opening ?.
GLYPHS = (
    b"\x02\x04\x0e\x01\x0f\x11\x0f\x00"
    b"\x02\x04\x0e\x11\x1f\x10\x0e\x00"
    b"\x02\x04\x00\x0c\x04\x04\x0e\x00"
    b"\x02\x04\x00\x0e\x11\x11\x0e\x00"
    b"\x02\x04\x11\x11\x11\x13\x0d\x00"
    b"\x0d\x12\x00\x16\x19\x11\x11\x00"
    b"\x04\x00\x04\x08\x10\x11\x0e\x00"
)
# Three 3s and a 2 reach the four-bit mode from any state, even from half way through a byte.
_RESET = b"\x30\x30\x30\x20"
_MODES = b"\x28\x06\x0c\x02"  # two lines; left to right; on, with no cursor; not shifted
_DISPLAY_OFF = b"\x08"
_STAGES = const(13)  # of the set-up: idle the port, four halves, the modes and seven glyphs


class Hd44780:
    def __init__(self, i2c: "I2C", address: int) -> None:
        self.failed = False
        self._i2c, self._address = i2c, address
        self._wanted, self._shown = bytearray(b" " * _CELLS), bytearray(_CELLS)
        self._port = bytearray(1)
        self._stage = 0
        self._sent_ms: int | None = None
        self._set_up_ms = 0

    def show(self, lines: list[str]) -> None:
        """What `poll` is to bring the display to. Each letter is one byte."""
        for row in range(ROWS):
            line = lines[row].encode() if row < len(lines) else b""
            self._wanted[row * COLUMNS : (row + 1) * COLUMNS] = (line + b" " * COLUMNS)[:COLUMNS]

    def poll(self, now_ms: int) -> None:
        """Make one short transfer, if one is due."""
        if self._sent_ms is not None and ticks_since(self._sent_ms, now_ms) < self._wait_ms():
            return
        self._sent_ms = now_ms
        try:
            if self._stage:
                self._check()
            if self._stage < _STAGES:
                self._set_up(now_ms)
            elif self._wanted != self._shown:
                self._write_changes()
            elif ticks_since(self._set_up_ms, now_ms) > _REFRESH_MS:
                self._stage = 1
        except OSError:
            self.failed, self._stage = True, 0

    def blank(self) -> None:
        """Or it would go on showing the last dose for as long as it had power."""
        try:
            self._send(_strobes(_DISPLAY_OFF, 0))
        except OSError:
            self.failed = True

    def _wait_ms(self) -> int:
        if self._stage == 1:
            return _POWER_UP_MS
        idle = self._stage == _STAGES and self._wanted == self._shown
        return _CHECK_MS if idle or not self._stage else _PAUSE_MS

    def _check(self) -> None:
        """Each transfer leaves RS high, and R/W and E low.

        A port that has lost power has all three high, and a bus that is held low reads as zeros.
        """
        self._i2c.readfrom_into(self._address, self._port)
        if self._port[0] & _CONTROL_BITS != _DATA:
            raise OSError("no display")
        self.failed = False

    def _set_up(self, now_ms: int) -> None:
        """One stage. None clears the display, so a sound one only blinks for a pass."""
        stage = self._stage
        if stage == 0:
            self._send(b"")
        elif stage <= 4:
            half = _RESET[stage - 1] | _LIGHT
            self._send(bytes((_LIGHT, half | _ENABLE, half)))
        elif stage == 5:
            self._send(_strobes(_MODES, 0))
        else:
            glyph = stage - 5
            self._write(0x40 | glyph << 3, GLYPHS[8 * glyph - 8 : 8 * glyph])
            self._shown, self._set_up_ms = bytearray(_CELLS), now_ms
        self._stage += 1

    def _write_changes(self) -> None:
        wanted, shown, start = self._wanted, self._shown, 0
        while wanted[start] == shown[start]:
            start += 1
        row, column = divmod(start, COLUMNS)
        end = start + min(_MOST_LETTERS, COLUMNS - column)
        while wanted[end - 1] == shown[end - 1]:
            end -= 1
        shown[start:end] = wanted[start:end]
        self._write(0x80 | _ROW_ADDRESSES[row] + column, wanted[start:end])

    def _write(self, set_address: int, data: bytes | bytearray) -> None:
        self._send(_strobes(bytes((set_address,)), 0) + _strobes(data, _DATA))

    def _send(self, levels: bytes) -> None:
        self._i2c.writeto(self._address, levels + bytes((_LIGHT | _DATA,)))


def _strobes(data: bytes | bytearray, register: int) -> bytes:
    """The port's levels that clock these bytes in. RS must be steady before E rises."""
    steady = register | _LIGHT
    levels = bytearray((steady,))
    for byte in data:
        for half in (byte & 0xF0, byte << 4 & 0xF0):
            levels.append(half | steady | _ENABLE)
            levels.append(half | steady)
    return bytes(levels)
