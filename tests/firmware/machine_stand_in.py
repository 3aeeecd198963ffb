"""Stand-ins for MicroPython's hardware modules, which hold the chip package to each port's rules.

The rules are from the ports' own source, and from the ADS1115 and DS18B20 data sheets.
"""

import builtins
import math
import sys
from collections import defaultdict
from types import ModuleType, SimpleNamespace

from flocdose.paths import FIRMWARE_PACKAGE


class Reset(BaseException):
    """The chip has restarted."""


class Chip:
    """Runs the real boot.start(). `script` is called at each sleep, `importing` at each import."""

    def __init__(self, platform, folder):
        self.platform, self.folder, self.esp32 = platform, folder, platform == "esp32"
        self.now_ms = (1 << 30) - 20_000
        self.level = defaultdict(float)  # what each pin drives
        self.highest = defaultdict(float)
        self.function, self.handlers = {}, {}
        self.volts = defaultdict(float)
        self.grounded = set()
        self.hum_v, self.hum_hz = 0.0, 50
        self.ads = Ads1115(self)
        self.ds18b20 = Ds18b20(self)
        self.usb_in, self.usb_out = bytearray(), bytearray()
        self.uart_in, self.uart_out = bytearray(), bytearray()
        self.direction_pin, self.sent_at_ms = None, 0
        self.cause, self.watchdog_ms, self.fed_ms, self.interrupt = 1, None, 0, 3
        self.script = lambda: None
        self.importing = lambda name: None
        self.loaded = self._modules()

    def drive(self, pin, level):
        if pin == self.direction_pin and not level:
            assert self.now_ms >= self.sent_at_ms, "the RS-485 driver was cut off mid-frame"
        self.level[pin] = level
        self.highest[pin] = max(self.highest[pin], level)

    def hum(self, over_ms=0):
        """The hum on every analog input: now, or its mean over the time to come."""
        turn = 2 * math.pi * self.hum_hz / 1000
        start, end = turn * self.now_ms, turn * (self.now_ms + (over_ms or 0.001))
        return self.hum_v * (math.sin(end) - math.sin(start)) / (end - start)

    def sleep(self, ms):
        self.now_ms += ms
        if self.watchdog_ms:
            assert self.now_ms - self.fed_ms < self.watchdog_ms, "the watchdog fired"
        self.script()

    def boot(self):
        """Run until the firmware resets the chip or returns to the REPL."""
        self.watchdog_ms, self.interrupt = None, 3
        self.loaded = self._modules()
        boot = self.load("flocboard.chip.boot")
        boot.STATE = str(self.folder)
        try:
            boot.start()
        except Reset:
            self.cause = 2 if self.esp32 else 3  # machine.reset() uses the watchdog on RP2
            return "reset"
        return "repl"

    def load(self, name):
        """A module of the chip package, loaded afresh at each boot and bound to this chip."""
        if name not in self.loaded:
            module = self.loaded[name] = ModuleType(name)
            module.__builtins__ = vars(builtins) | {"__import__": self._import}
            path = FIRMWARE_PACKAGE / "chip" / f"{name.rpartition('.')[2]}.py"
            module.__file__ = str(path)
            exec(compile(path.read_text(encoding="utf-8"), path, "exec"), vars(module))
        return self.loaded[name]

    def _import(self, name, scope, local, names, level):
        if name.startswith("flocboard"):
            self.importing(name)
        if name == "flocboard.chip":
            return SimpleNamespace(**{each: self.load(f"{name}.{each}") for each in names})
        if name.startswith("flocboard.chip.") or name in self.loaded:
            return self.load(name)
        return sys.modules[name] if name in sys.modules else __import__(name, fromlist=names)

    def ground(self, pin, closed):
        """Close or open a contact, and run the pin's interrupt handler."""
        (self.grounded.add if closed else self.grounded.discard)(pin)
        if handler := self.handlers.get(pin):
            handler()

    def _modules(self):
        def reset():
            raise Reset

        def watchdog(timeout):
            assert self.esp32 or timeout <= 8388
            self.watchdog_ms, self.fed_ms = timeout, self.now_ms
            return SimpleNamespace(feed=lambda: setattr(self, "fed_ms", self.now_ms))

        def readinto(buffer):
            assert len(self.usb_in) >= len(buffer), "standard input would block"
            buffer[:] = self.usb_in[: len(buffer)]
            del self.usb_in[: len(buffer)]

        def write(data):
            self.usb_out += data
            return len(data)

        stdin = SimpleNamespace(buffer=SimpleNamespace(readinto=readinto))
        stdout = SimpleNamespace(buffer=SimpleNamespace(write=write))
        machine = SimpleNamespace(
            Pin=bound(Pin, self),
            PWM=bound(Pwm, self),
            ADC=bound(Esp32Adc if self.esp32 else Rp2Adc, self),
            UART=bound(Uart, self),
            SoftI2C=lambda scl, sda, freq, timeout: self.ads,
            WDT=watchdog,
            WDT_RESET=3,
            reset=reset,
            reset_cause=lambda: self.cause,
        )
        return {
            "machine": machine,
            "_onewire": self.ds18b20,
            "gc": SimpleNamespace(
                collect=lambda: None, threshold=lambda size: None, mem_free=lambda: 100_000
            ),
            "micropython": SimpleNamespace(kbd_intr=lambda byte: setattr(self, "interrupt", byte)),
            "select": SimpleNamespace(poll=bound(Poll, self), POLLIN=1, POLLOUT=4),
            "sys": SimpleNamespace(
                platform=self.platform, stdin=stdin, stdout=stdout, print_exception=self._print
            ),
            "time": SimpleNamespace(
                ticks_ms=lambda: self.now_ms % (1 << 30),
                sleep_ms=self.sleep,
                ticks_add=lambda at, ms: (at + ms) % (1 << 30),
                ticks_diff=lambda a, b: (a - b + (1 << 29)) % (1 << 30) - (1 << 29),
            ),
        }

    def _print(self, error):
        self.error = error


def bound(kind, chip):
    return type(kind.__name__, (kind,), {"chip": chip})


class Poll:
    def register(self, stream, flags):
        self.reading = flags == 1

    def ipoll(self, timeout_ms):
        chip = self.chip
        if self.reading and timeout_ms and not chip.usb_in:
            chip.sleep(timeout_ms + (-(chip.now_ms + timeout_ms) % 10 if chip.esp32 else 0))
        return [None] if chip.usb_in or not self.reading else []


class Pin:
    IN, OUT, OPEN_DRAIN, PULL_UP = "in", "out", "open drain", "up"
    IRQ_RISING, IRQ_FALLING = 1, 2

    def __init__(self, number, mode=None, pull=None, *, value=None):
        self.number, chip = number, self.chip
        if chip.esp32:
            assert number not in (0, 1, 3, 6, 7, 8, 9, 10, 11), "a reserved pin"
            assert number not in (2, 5, 12, 15) or mode == self.IN, "a strapping pin"
            if number >= 34 and (mode not in (None, self.IN) or pull):
                raise ValueError("pin can only be input")
        if mode:
            assert mode != self.OUT or value is not None, "an output's first level is undefined"
            chip.function[number] = mode
            chip.drive(number, value or 0)

    def value(self, level=None):
        if level is None:
            return int(self.number not in self.chip.grounded)
        assert self.chip.function[self.number] == self.OUT, "the pin belongs to a peripheral"
        self.chip.drive(self.number, level)

    def irq(self, handler, trigger=3, **options):
        assert trigger == 3 and not (options and self.chip.esp32)
        self.chip.handlers[self.number] = handler and (lambda: handler(self))


class Pwm:
    def __init__(self, pin, *, freq=5000, duty_u16=None):
        self.number = pin.number
        self.chip.function[self.number] = "pwm"
        self.duty_u16(32768 * self.chip.esp32 if duty_u16 is None else duty_u16)

    def duty_u16(self, counts):
        assert type(counts) is int and 0 <= counts <= 65535
        if self.chip.function[self.number] == "pwm":
            self.chip.drive(self.number, counts / 65535)

    def deinit(self):
        self.chip.drive(self.number, 0 if self.chip.esp32 else 1)  # RP2 may freeze it high


class Rp2Adc:
    def __init__(self, pin):
        assert pin.number in (26, 27, 28)
        self.number = pin.number

    def read_u16(self):
        counts = round(
            min(1, max(0.025, self.chip.volts[self.number] + self.chip.hum()) / 3.3) * 4095
        )
        return counts << 4 | counts >> 8


class Esp32Adc:
    ATTN_11DB = 3

    def __init__(self, pin):
        assert 32 <= pin.number <= 39, "not on ADC block 1"
        self.number, self.top_v = pin.number, 0.95

    def atten(self, attenuation):
        self.top_v = 3.1 if attenuation == self.ATTN_11DB else 0.95

    def read_uv(self):
        return (
            round(
                min(self.top_v, max(0.142, self.chip.volts[self.number] + self.chip.hum())) * 1000
            )
            * 1000
        )


class Uart:
    def __init__(self, number, *, baudrate, tx, rx, timeout, txbuf, rxbuf, **framing):
        if self.chip.esp32:
            assert number != 0 and min(txbuf, rxbuf) > 128
        else:
            assert (number, tx.number % 4, rx.number % 4) == (1, 0, 1)
        assert 1 + framing["bits"] + (framing["parity"] is not None) + framing["stop"] == 11
        self.ms_per_byte = 11000 / baudrate

    def any(self):
        return len(self.chip.uart_in)

    def read(self, count):
        assert 0 < count <= self.any(), "the read would wait"
        data = bytes(self.chip.uart_in[:count])
        del self.chip.uart_in[:count]
        return data

    def write(self, data):
        assert self.chip.level[self.chip.direction_pin], "the RS-485 driver is off"
        self.chip.uart_out += data
        self.chip.sent_at_ms = self.chip.now_ms + len(data) * self.ms_per_byte

    def txdone(self):
        self.chip.now_ms += 1  # a caller that waits for it must see time pass
        return self.chip.now_ms >= self.chip.sent_at_ms

    def deinit(self):
        pass


class Ads1115:
    """`state` is "ok", "absent", "stuck" converting, or "resetting" to its power-on values."""

    def __init__(self, chip):
        self.chip, self.state = chip, "ok"
        self.volts, self.oscillator = [0.0] * 4, 1.0
        self.config, self.result, self.ready_ms = 0x8583, 0, 0

    def _addressed(self, address):
        if address != 0x48 or self.state == "absent":
            raise OSError(19)

    def writeto(self, address, data):
        self._addressed(address)

    readfrom_into = writeto

    def writeto_mem(self, address, register, data):
        self._addressed(address)
        config = self.config = int.from_bytes(data, "big")
        assert register == 1 and config & 0xC100 == 0xC100, "not one single-ended conversion"
        rate = (8, 16, 32, 64, 128, 250, 475, 860)[config >> 5 & 7]
        full_v = (6.144, 4.096, 2.048, 1.024, 0.512, 0.256, 0.256, 0.256)[config >> 9 & 7]
        self.ready_ms = self.chip.now_ms + 1100 / rate
        volts = self.volts[config >> 12 & 3] + self.chip.hum(1000 / rate / self.oscillator)
        self.result = min(32767, round(volts / full_v * 32768))
        if self.state == "resetting":
            self.config, self.result = 0x8583, 0

    def readfrom_mem_into(self, address, register, buffer):
        self._addressed(address)
        busy = self.state == "stuck" or self.chip.now_ms < self.ready_ms
        assert register == 1 or not busy, "the result is not ready"
        word = self.config & (0x7FFF if busy else 0xFFFF) if register else self.result & 0xFFFF
        buffer[:] = word.to_bytes(2, "big")


class Ds18b20:
    """MicroPython's _onewire, with one thermometer. `state` is "ok", "absent" or "shorted"."""

    def __init__(self, chip):
        self.chip, self.state, self.celsius = chip, "ok", 12.5
        self.held, self.ready_ms, self.sent, self.unread = 85.0, None, [], []

    def reset(self, pin):
        assert self.chip.function[pin.number] == Pin.OPEN_DRAIN
        self.sent = []
        return self.state != "absent"

    def writebyte(self, pin, byte):
        self.sent.append(byte)
        if self.sent == [0xCC, 0x44]:
            self.ready_ms = self.chip.now_ms + 750
        elif self.sent == [0xCC, 0xBE]:
            if self.ready_ms and self.chip.now_ms >= self.ready_ms:
                self.held = self.celsius
            data = round(self.held * 16).to_bytes(2, "little", signed=True) + b"KF\x7f\xff\x0c\x10"
            self.unread = [*data, self.crc8(data)] if self.state == "ok" else [0] * 9

    def readbyte(self, pin):
        return self.unread.pop(0)

    @staticmethod
    def crc8(data):
        crc = 0
        for byte in data:
            crc ^= byte
            for _ in range(8):
                crc = crc >> 1 ^ 0x8C * (crc & 1)
        return crc
