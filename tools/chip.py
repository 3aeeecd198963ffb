"""An emulated Pico running real MicroPython.

The chip runs only inside calls to this class, so it needs no thread, and emulated time stands
still while a test looks at its pins. Busy code runs some 20 times slower than real time.
"""

import ast
from collections.abc import Callable, Mapping
from functools import cache, partial
from pathlib import Path
from typing import Any, Self, cast

from rp2040py.device.bootrom import BOOTROM_B1
from rp2040py.device.load_flash import load_uf2
from rp2040py.execute_batch import execute_batch
from rp2040py.gpio_pin import FUNCTION_PWM, GPIOPinState
from rp2040py.rp2040 import RP2040
from rp2040py.utils.logging import ConsoleLogger, LogLevel

from tools.unix_port import littlefs_image
from tools.usb_host import UsbHost

ARCHITECTURE = "armv6m"
_FLASH_BYTES = 2 << 20
_RAM_START = 0x2000_0000
_FIRST_ADC_PIN = 26
_SLICE_S = 0.002  # of emulated time, between looks at the outside world
_REPLY_AFTER_S = 0.04
_INSTRUCTIONS_PER_TICK = 16  # the clock may lag by this many, well under a microsecond


class ChipError(Exception):
    """Code raised an exception on the chip. The message is its traceback."""


def _raise_uart_interrupts(uart: Any) -> None:
    # rp2040py's own raises the transmit interrupt again as soon as it is cleared, for ever.
    uart.rp2040.set_interrupt(uart.irq, bool(uart._interrupt_status & uart._interrupt_mask))


@cache
def blank_flash(uf2: Path) -> bytes:
    """The flash of a board that has just been given MicroPython and has formatted itself."""
    with Chip(with_image(b"", uf2)) as chip:
        chip.exec("pass")
        return chip.flash


def with_image(flash: bytes, uf2: Path) -> bytes:
    """The flash once that UF2 has been copied to the board's drive."""
    chip = Chip(flash)
    load_uf2(uf2, chip.mcu)
    return chip.flash


def with_files(blank: bytes, files: Mapping[str, bytes]) -> bytes:
    """A flash that holds these files, made off the chip, where it takes no time."""
    image = littlefs_image(files)
    return blank[: -len(image)] + image


class Chip:
    def __init__(self, flash: bytes) -> None:
        """Power up from `blank_flash(uf2)`, or from another chip's `.flash`."""
        self.rp2040 = cast(Any, RP2040())  # execute_batch reads rp2040, clock and stopped
        self.mcu = self.rp2040
        self.clock = self.mcu.clock
        self.stopped = False
        self.resets = 0
        self._jumpers: list[Callable[[], None]] = []
        self.mcu.load_bootrom(BOOTROM_B1)
        self.mcu.logger = ConsoleLogger(LogLevel.ERROR)
        self.mcu.flash[: len(flash)] = bytearray(flash)
        self.usb = UsbHost(self.mcu.usb_ctrl)
        self.uart_sent = [bytearray() for _ in self.mcu.uart]
        for uart, sent in zip(self.mcu.uart, self.uart_sent, strict=True):
            uart.on_byte = sent.append
            uart.check_interrupts = partial(_raise_uart_interrupts, uart)
        self._slice = self.clock.create_alarm(lambda: setattr(self, "stopped", True))
        self.in_raw_repl = False
        self.mcu.watchdog.on_watchdog_trigger = lambda: self._reset(by_watchdog=True)
        self.mcu.leave_reset()
        # Nothing uses the PIO blocks, and polling them takes an eighth of the emulator's time.
        self._pio, self.mcu.pio = self.mcu.pio, []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        """Nothing outlives it: the block only shows how long a test uses the chip."""

    # Power and time

    @property
    def flash(self) -> bytes:
        return bytes(self.mcu.flash[:_FLASH_BYTES])

    @property
    def time_s(self) -> float:
        return self.clock.nanos / 1e9

    def _reset(self, by_watchdog: bool) -> None:
        self.mcu.pio = self._pio
        self.mcu.enter_reset(from_watchdog=by_watchdog)
        # A reset disarms the real watchdog. rp2040py leaves it counting.
        self.mcu.watchdog.write_uint32(0, 0)
        if not by_watchdog:
            self.mcu.watchdog.reset()
        self.usb.drop()
        self.in_raw_repl = False
        self.resets += 1
        self.mcu.leave_reset()
        self.mcu.pio = []

    def power_cycle(self) -> None:
        self._reset(by_watchdog=False)

    def _advance(self, seconds: float) -> None:
        self.usb.exchange()
        for follow in self._jumpers:  # a reset clears the inputs
            follow()
        self.stopped = False
        self._slice.schedule(seconds * 1e9)
        while not self.stopped:
            execute_batch(self, _INSTRUCTIONS_PER_TICK)  # type: ignore[arg-type]

    def run(self, seconds: float) -> None:
        end_s = self.time_s + seconds
        while self.time_s < end_s:
            self._advance(min(_SLICE_S, max(end_s - self.time_s, 1e-6)))

    def run_until(self, condition: Callable[[], object], timeout_s: float = 10) -> float:
        """Return how many emulated seconds it took."""
        start_s = self.time_s
        while not condition():
            if self.time_s - start_s > timeout_s:
                raise TimeoutError(f"last output: {bytes(self.usb.from_chip[-1000:])!r}")
            self._advance(_SLICE_S)
        return self.time_s - start_s

    # Wiring

    def set_volts(self, pin: int, volts: float) -> None:
        counts = min(max(round(volts / 3.3 * 4095), 0), 4095)
        self.mcu.adc.channel_values[pin - _FIRST_ADC_PIN] = counts

    def set_pin(self, pin: int, level: bool) -> None:
        self.mcu.gpio[pin].set_input_value(level)

    def join(self, output: int, to: int) -> None:
        """A jumper wire. An output that is not driven counts as pulled down."""

        def follow(*_: object) -> None:
            self.set_pin(to, self.level(output))
            if to >= _FIRST_ADC_PIN:
                self.set_volts(to, 3.3 * self.level(output))

        self.mcu.gpio[output].add_listener(follow)
        self._jumpers.append(follow)

    def level(self, pin: int) -> bool:
        """Whether the chip is driving the pin high. A floating pin counts as pulled down."""
        return self.mcu.gpio[pin].value == GPIOPinState.HIGH

    def duty(self, pin: int) -> float:
        """The share of time that the pin is high: 0 or 1 unless a running PWM drives it."""
        pwm = self.mcu.pwm.channels[pin // 2 % 8]
        if self.mcu.gpio[pin].function_select != FUNCTION_PWM or not pwm.timer.enable:
            return float(self.level(pin))
        high = min((pwm.cc >> 16 * (pin % 2) & 0xFFFF) / (pwm.top + 1), 1.0)
        inverted = pwm.csr & 4 << pin % 2
        return 1 - high if inverted else high

    def uart_send(self, uart: int, data: bytes) -> None:
        """Give the chip bytes at the UART's baud rate. Its own gather in `uart_sent[uart]`."""
        for byte in data:
            self.mcu.uart[uart].feed_byte(byte)
            self.run(11 / self.mcu.uart[uart].baud_rate)

    def answer_on(self, uart: int, request_bytes: int, reply_to: Callable[[bytes], bytes]) -> None:
        """Put a device on a UART. Its reply, which must fit the FIFO, comes whole."""
        port, sent = self.mcu.uart[uart], self.uart_sent[uart]

        def reply() -> None:
            for byte in reply_to(bytes(sent[-request_bytes:])):
                port.feed_byte(byte)

        def hear(byte: int) -> None:
            sent.append(byte)
            later.schedule(_REPLY_AFTER_S * 1e9)

        later, port.on_byte = self.clock.create_alarm(reply), hear

    # The REPL

    def _read_until(self, ending: bytes, timeout_s: float) -> bytes:
        received = self.usb.from_chip
        self.run_until(lambda: ending in received, timeout_s)
        text = received[: received.index(ending)]
        del received[: len(text) + len(ending)]
        return bytes(text)

    def start(self, code: str) -> None:
        """Start code at the REPL, which must be free, and leave it running."""
        if not self.in_raw_repl:
            self.run_until(lambda: self.usb.enumerated)
            self.usb.to_chip += b"\r\x01"
            self._read_until(b"raw REPL; CTRL-B to exit\r\n>", 10)
            self.in_raw_repl = True
        self.usb.to_chip += code.encode() + b"\x04"
        self._read_until(b"OK", 10)

    def exec(self, code: str, timeout_s: float = 30) -> str:
        """Run code at the REPL and return what it printed. Its globals stay for the next call."""
        self.start(code)
        printed = self._read_until(b"\x04", timeout_s)
        if error := self._read_until(b"\x04>", timeout_s):
            raise ChipError((printed + error).decode())
        return printed.decode().replace("\r\n", "\n")

    def eval(self, expression: str) -> Any:
        return ast.literal_eval(self.exec(f"print(repr({expression}))"))

    def put(self, files: Mapping[str, bytes]) -> None:
        """Write files and their folders, by way of the chip's RAM, which is quicker than USB."""
        self.exec("import os, uctypes")
        for folder in sorted({f for name in files for f in Path(name.lstrip("/")).parents[:-1]}):
            self.exec(f"try: os.mkdir({folder.as_posix()!r})\nexcept OSError: pass")
        for name, data in files.items():
            address = self.exec(f"_ = bytearray({len(data)}); print(uctypes.addressof(_))")
            offset = int(address) - _RAM_START
            if data:
                self.mcu.sram[offset : offset + len(data)] = bytearray(data)
            self.exec(f"with open({name!r}, 'wb') as _f: _f.write(_)\ndel _, _f")
