"""A board for MicroPython's unix port: ideal pins, and real littlefs on a flash like the Pico's."""

import gc
import json
import struct

from littlefs_flash import MOUNT, Flash  # type: ignore[import-not-found]

from flocboard.comms import frames
from flocboard.main_loop import MainLoop
from flocboard.modbus.rtu import sealed
from flocboard.requests.link import Link
from flocboard.storage.folder import Folder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Device:
    """Any input or output. An analog one reads the board's volts, and a contact is closed."""

    def __init__(self, board: "Board", key: tuple) -> None:
        self._board, self._key = board, key

    def read(self, channel: int) -> "Any":
        if self._key[0] in ("adc", "ads1115"):
            return self._board.volts
        return self._key[0] == "contact" and self._key[1] not in self._board.buttons

    def writeto(self, *_: object) -> None:
        raise OSError("nothing is on the I2C bus")

    writeto_mem = readfrom_into = readfrom_mem_into = writeto

    def set(self, level: float) -> None:
        self._board.pins[self._key[1]] = level

    def sample(self, dt_ms: int) -> None:
        """There is no noise to average."""

    def close(self) -> None:
        self.set(0)


class Probe:
    """A probe bus, with a Yosemitech Y520 that answers at once."""

    def __init__(self) -> None:
        self._reply = b""

    def write(self, request: bytes) -> None:
        self._reply = sealed(request[:2] + struct.pack("<BffH", 10, 18.0, 0.15, 0))

    def read(self, most: int) -> bytes:
        reply, self._reply = self._reply, b""
        return reply

    def is_quiet(self) -> bool:
        return True

    def close(self) -> None:
        self._reply = b""


class Board:
    platform, simulated, reset_by_watchdog = "unix", True, False
    in_image, has_ideal_inputs = False, True

    def __init__(self, flash: Flash) -> None:
        flash.mount()
        self.files = Folder(MOUNT + "/state")
        self.now_ms, self.volts = 0, 1.2
        self.pins: dict[int, float] = {}
        self._incoming = self._outgoing = b""
        self._sequence = 0
        self.main = MainLoop(self)
        self.station = self.main.station
        self.buttons = (2, 3, 8, 21)  # a Pico's, which nobody presses
        self.main.start()
        self.main.links.append(Link(self.station, self))
        self.request("hello")

    def ticks_ms(self) -> int:
        return self.now_ms & 0x3FFFFFFF

    def free_heap(self) -> int:
        gc.collect()
        return gc.mem_free()  # type: ignore[attr-defined]

    def can_drive(self, pin: int) -> bool:
        return True

    def open(self, key: tuple) -> "Device | Probe":
        return Probe() if key[0] == "probe_uart" else Device(self, key)

    def run(self, steps: int, step_ms: int = 1000) -> None:
        for _ in range(steps):
            self.now_ms += step_ms
            if "probe_bus" in self.station.features:  # a pass that takes a step polls nothing
                self.station.features["probe_bus"].poll()
            self.main.poll()

    def read(self, most: int) -> bytes:
        data, self._incoming = self._incoming, b""
        return data

    def write(self, data: bytes) -> None:
        self._outgoing = data

    def request(self, verb: str, **arguments: "Any") -> None:
        self._sequence = (self._sequence + 1) % frames.SEQUENCES
        body = verb + " " + json.dumps(arguments, separators=(",", ":"))
        self._incoming = frames.encode(frames.REQUEST, self._sequence, body.encode())
        self.main.poll()
        if not self._outgoing.startswith(f"{self._sequence} ok ".encode(), 1):
            raise RuntimeError(self._outgoing)
