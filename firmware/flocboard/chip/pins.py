"""Plain outputs, PWM outputs and contacts."""

import sys

import machine

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Output:
    """Idle is low, except for a transceiver that transmits while its pin is low."""

    def __init__(self, number: int, idle: int = 0) -> None:
        self._pin, self._idle = machine.Pin(number, machine.Pin.OUT, value=idle), idle

    def set(self, level: bool) -> None:
        self._pin.value(level)

    def close(self) -> None:
        self._pin.value(self._idle)


class Pwm:
    def __init__(self, number: int, hz: int) -> None:
        self._number = number
        Output(number)
        # With no duty given, an ESP32 starts at 50%.
        self._pwm = machine.PWM(machine.Pin(number), freq=hz, duty_u16=0)
        self._counts = 0

    def set(self, duty: float) -> None:
        # RP2 does not check a negative duty, which would wrap round to full.
        counts = int(min(duty, 1) * 65535 + 0.5) if duty > 0 else 0
        if counts != self._counts:  # an ESP32 waits up to two PWM periods at each write
            self._counts = counts
            self._pwm.duty_u16(counts)

    def close(self) -> None:
        self._pwm.duty_u16(0)
        # RP2's deinit() would freeze the pin as it is, and stop the other pump on its slice.
        if sys.platform == "esp32":
            self._pwm.deinit()
        Output(self._number)


def can_drive(number: int) -> bool:
    pin = machine.Pin(number, machine.Pin.OUT, value=1)
    went_high = pin.value()
    pin.value(0)
    return bool(went_high) and not pin.value()


def input_pin(number: int, pull_up: bool) -> machine.Pin:
    """With no pull, an RP2's pull-down is taken off too."""
    pull: Any = machine.Pin.PULL_UP if pull_up else None
    return machine.Pin(number, machine.Pin.IN, pull)


class Contact:
    """It reads True while it is closed. Unless the board says otherwise, it closes to ground."""

    def __init__(self, number: int, closed_level: int = 0, pull_up: bool = True) -> None:
        self._pin, self._closed_level = input_pin(number, pull_up), closed_level

    def read(self, channel: int) -> bool:
        return self._pin.value() == self._closed_level

    def close(self) -> None:
        """An input has nothing to release."""
