"""Find the board's serial port, and open and close it without restarting the board."""

import errno
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import serial
from serial.urlhandler import protocol_socket

from flocdose.errors import InputError, LinkError

BAUD = 115_200
# Raspberry Pi, MicroPython and Espressif, then the bridges on ESP32 boards: CP210x, CH340, FTDI.
_BOARD_VENDORS = (0x2E8A, 0xF055, 0x303A, 0x10C4, 0x1A86, 0x0403)


class _UsbPort(serial.Serial):
    """An ESP32 board resets while RTS is asserted without DTR, and native USB is mute without DTR.

    So both are asserted while the port is open, DTR first, and RTS is cleared first.
    """

    def open(self) -> None:
        # POSIX asserts the two together. Windows drivers may do so in either order.
        self.dtr = self.rts = sys.platform != "win32"
        super().open()
        if not self.dtr:
            self.dtr = True
            self.rts = True

    def close(self) -> None:
        with suppress(OSError):  # unplugged, or a pseudo-terminal, which has no such lines
            self.rts = False
            self.dtr = False
        super().close()


class _SocketPort(protocol_socket.Serial):
    """pyserial's socket:// port, without its delay of small writes or its pause after closing."""

    _socket: socket.socket

    def open(self) -> None:
        super().open()
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)

    def close(self) -> None:
        if self.is_open:
            self._socket.close()
            self.is_open = False


def find_port(port: str | None) -> str:
    """The port that the user named, or else that of the only board that is plugged in."""
    if port:
        return port
    from serial.tools.list_ports import comports

    usb = sorted(found for found in comports() if found.vid is not None)
    boards = [found for found in usb if found.vid in _BOARD_VENDORS]
    if len(boards) == 1:
        return boards[0].device
    listing = "".join(f"\n  --port {each.device}  ({each.description})" for each in boards or usb)
    if boards:
        raise InputError(f"Several boards are plugged in. Name one:{listing}")
    raise LinkError(
        "No board found. Plug it in with a USB cable that carries data, not only power. "
        "A new Pico has no port until MicroPython is on it: hold BOOTSEL while plugging it in, "
        "and copy the UF2 from micropython.org to the drive that appears."
        + (f" If it is one of these, name it:{listing}" if usb else "")
    )


def open_port(url: str, timeout_s: float = 0.1) -> serial.Serial:
    """Open a device name or a pyserial URL for this program alone. Reads wait up to `timeout_s`."""
    by_scheme = _SocketPort if url.startswith("socket://") else serial.serial_for_url
    opener: Callable[..., Any] = by_scheme if "://" in url else _UsbPort
    try:
        return opener(url, baudrate=BAUD, timeout=timeout_s, write_timeout=5, exclusive=True)
    except ValueError:
        raise InputError(
            f"{url} is not a port. Give one such as /dev/ttyACM0, COM3 or socket://127.0.0.1:5000."
        ) from None
    except serial.SerialException as error:
        raise LinkError(_advice(url, error)) from None


def _advice(url: str, error: serial.SerialException) -> str:
    if "://" in url:
        return (
            f"Nothing answers at {url}. For a simulator, check that `flocdose sim` is running, "
            "and give the port on its first line of output."
        )
    # On Windows there is no errno, only the cause's repr, and a busy port is "access denied".
    if error.errno in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return (
            f"{url} is in use. Close the program that has it open, such as `flocdose monitor`, "
            "Thonny or a serial terminal, and try again."
        )
    if error.errno in (errno.EACCES, errno.EPERM):
        return (
            f"You have no permission to open {url}. Join the group that owns it, usually with "
            "`sudo usermod -aG dialout $USER`, then log out and in again."
        )
    if error.errno == errno.ENOENT or "FileNotFoundError" in str(error):
        return f"There is no port {url}. Check the cable, or leave out --port to find the board."
    return f"{url} cannot be used as a serial port ({error}). Leave out --port to find the board."
