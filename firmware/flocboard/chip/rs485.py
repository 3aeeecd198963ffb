"""An RS-485 port: a UART, and the pin that turns the transceiver round."""

import time

import machine

from flocboard.chip.pins import Output
from flocboard.clock import ticks_since
from flocboard.compat import const
from flocboard.modbus.rtu import gap_ms

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_BITS = const(11)  # to a byte
_WATCH_MS = const(20)  # for the end of a reply it does nothing else, so as to free the bus at once


class Rs485:
    def __init__(
        self,
        number: int,
        tx: int,
        rx: int,
        direction: int | None,
        transmit_level: int,
        baud: int,
        parity: str,
        stop_bits: int,
        *,
        meanwhile: "Callable[[], None]",
    ) -> None:
        """`meanwhile` is brief work that must go on during a long reply."""
        self._baud, self._meanwhile = baud, meanwhile
        self._direction = None if direction is None else Output(direction, 1 - transmit_level)
        self._transmit_level, self._heard_ms = transmit_level, time.ticks_ms()
        self._uart = machine.UART(
            number,
            baudrate=baud,
            bits=8,
            parity={"even": 0, "odd": 1, "none": None}[parity],
            stop=stop_bits,
            tx=machine.Pin(tx),
            rx=machine.Pin(rx),
            timeout=0,
            txbuf=512,
            rxbuf=512,
        )

    def read(self, most: int) -> bytes:
        # Asking for more than has arrived would wait for it.
        waiting = self._uart.any()
        if not waiting:
            return b""
        self._heard_ms = time.ticks_ms()
        return self._uart.read(min(most, waiting)) or b""

    def is_quiet(self) -> bool:
        """Whether a frame's gap has passed since the last byte that was read."""
        # Not ticks_diff, which turns negative after six days of silence.
        silent_ms = ticks_since(self._heard_ms, time.ticks_ms())  # type: ignore[arg-type]
        return silent_ms > gap_ms(self._baud)

    def write(self, data: bytes) -> None:
        """Send it all and free the bus, so that no step or flash write can keep others off it."""
        self._drive(True)
        try:
            self._uart.write(data)
            watch_ms = time.ticks_add(
                time.ticks_ms(), len(data) * _BITS * 1000 // self._baud - _WATCH_MS
            )
            while not self._uart.txdone():
                if time.ticks_diff(watch_ms, time.ticks_ms()) > 0:
                    self._meanwhile()
        finally:
            self._drive(False)
        self.read(len(data))  # some transceivers echo what they send

    def _drive(self, transmit: bool) -> None:
        if self._direction:
            self._direction.set(transmit == self._transmit_level)

    def close(self) -> None:
        self._uart.deinit()
        self._drive(False)
