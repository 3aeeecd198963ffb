"""[modbus]: an RTU server for functions 3, 4, 6 and 16."""

import struct

from flocboard.compat import const
from flocboard.errors import NeedsConfirming, Refused, Unsaved, bounded
from flocboard.features.feature import Feature
from flocboard.modbus import rtu
from flocboard.quantities import MODES

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App

_ILLEGAL_FUNCTION = const(1)
_ILLEGAL_ADDRESS = const(2)
_ILLEGAL_VALUE = const(3)
_DEVICE_FAILURE = const(4)
_PREPARED_S = const(10)  # how long a confirmation, or a jar test's age, waits for its write
_SILENT_S = const(7200)  # no PLC's cycle is as slow as this


class _Exception(Exception):
    """The argument is the Modbus exception code."""


class Modbus(Feature):
    KEPT = ("commands",)

    def __init__(self, app: "App") -> None:
        super().__init__(app)
        self.commands: dict[str, list] = {}  # each one's last value, and the exception that it got
        self._written_s: dict[str, int] = {}
        self._prepared: dict[str, tuple[int, int]] = {}
        self._holding: dict[int, bytes] = {}  # what was last written at each address
        self._listener = rtu.Listener()

    def idle_ms(self) -> int:
        return 1 if self._listener.heard else 5

    def poll(self) -> None:
        uart, spec = self.app.wiring.uart, self.controller.settings["modbus"]
        frame = uart and self._listener.poll(uart, spec, self.app.board.ticks_ms())
        if uart and frame:
            reply = frame[:1] + self._answer(frame[1], frame[2:-2], spec["allow_writes"])
            if frame[0] != rtu.BROADCAST:
                uart.write(rtu.sealed(reply))

    def _answer(self, function: int, data: bytes, may_write: bool) -> bytes:
        try:
            if function in (rtu.READ_HOLDING, rtu.READ_INPUT):
                return bytes([function]) + self._read(function, data)
            if function in (rtu.WRITE_ONE, rtu.WRITE_MANY) and may_write:
                self._write(function, data)
                return bytes([function]) + data[:4]
            code = _ILLEGAL_FUNCTION
        except _Exception as error:
            code = error.args[0]
        return bytes([function | 0x80, code])

    def _read(self, function: int, data: bytes) -> bytes:
        from flocboard.modbus import registers

        start, count = struct.unpack(">HH", data) if len(data) == 4 else (0, 0)
        if not 1 <= count <= 125:
            raise _Exception(_ILLEGAL_VALUE)
        if function == rtu.READ_INPUT:
            from flocboard.requests.status import status

            image = bytearray(registers.input_image(status(self.app)))
        else:
            image = bytearray(2 * registers.HOLDING_REGISTERS)
            for address, words in self._holding.items():
                image[2 * address : 2 * address + len(words)] = words
            image[1] = MODES.index(self.controller.mode)
        if 2 * (start + count) > len(image):
            raise _Exception(_ILLEGAL_ADDRESS)
        return bytes([2 * count]) + image[2 * start : 2 * (start + count)]

    def _write(self, function: int, data: bytes) -> None:
        from flocboard.modbus import registers

        if function == rtu.WRITE_ONE:
            count, words = 1, data[2:]
        elif len(data) > 5 and data[4] == len(data) - 5:
            count, words = data[2] << 8 | data[3], data[5:]
        else:
            raise _Exception(_ILLEGAL_VALUE)
        if len(words) != 2 * count:
            raise _Exception(_ILLEGAL_VALUE)
        # Exactly one whole value a write, so that a refusal leaves nothing half done.
        start = data[0] << 8 | data[1]
        for address, code, name in registers.holding_rows():
            if address == start and struct.calcsize(">" + code) == len(words):
                name = registers.input_names(self.controller.settings["inputs"]).get(name, name)
                failure = self._take(name, struct.unpack(">" + code, words)[0], words)
                if failure:
                    raise _Exception(failure)
                self._holding[start] = words
                return
        raise _Exception(_ILLEGAL_ADDRESS)

    def _take(self, name: str, value: float, words: bytes) -> int:
        """Many PLCs write every register at every scan, so a command acts only when it changes."""
        if name not in ("mode", "acknowledge", "jar_mg_l"):
            return self._attempt(name, value)
        last, silent_s = self.commands.get(name), self.clock.s - self._written_s.get(name, 0)
        self._written_s[name] = self.clock.s
        repeat = last and last[0] == list(words) and silent_s < _SILENT_S
        if last and repeat and not (last[1] and self._prepared_value("confirm", False)):
            return last[1]
        record = self.commands[name] = [list(words), 0]
        record[1] = self._attempt(name, value)
        return record[1]

    def _attempt(self, name: str, value: float) -> int:
        """The exception code, or 0."""
        try:
            self._carry_out(name, value)
        except (NeedsConfirming, OSError, Unsaved):
            return _DEVICE_FAILURE
        except Refused:
            return _ILLEGAL_VALUE
        return 0

    def _prepared_value(self, name: str, used: bool = True) -> int:
        value, until_s = self._prepared.get(name, (0, 0))
        if used:
            self._prepared.pop(name, None)
        return value if self.clock.s <= until_s else 0

    def _carry_out(self, name: str, value: float) -> None:
        app = self.app
        if name in ("confirm", "jar_minutes_ago"):
            bounded(value, 0, 1 if name == "confirm" else 0xFFFF, name)
            self._prepared[name] = (int(value), self.clock.s + _PREPARED_S)
        elif name in ("mode", "acknowledge"):
            from flocboard.requests import operations

            if name == "mode":
                mode = MODES[int(bounded(value, 0, len(MODES) - 1, name))]
                if mode != self.controller.mode or app.recorder.failed:
                    operations.set_mode(app, mode, sure=bool(self._prepared_value("confirm")))
            elif bounded(value, 0, 1, name):
                operations.acknowledge(app)
        else:
            from flocboard.requests import entries

            if name == "flow_m3_h":
                entries.enter_flow(app, value, sure=True)
            elif name != "jar_mg_l":
                entries.enter_value(app, name, value, sure=True)
            elif value:  # 0 is no test, and lets the same result be entered again
                ago_s = 60 * self._prepared_value("jar_minutes_ago")
                entries.add_jar(app, value, ago_s, sure=bool(self._prepared_value("confirm")))
