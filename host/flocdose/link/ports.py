"""Find the board's serial port, and open and close it without restarting the board."""

import errno
import socket
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import serial
from serial.urlhandler import protocol_socket

from flocdose.errors import InputError, LinkError
from flocdose.message import Message

if TYPE_CHECKING:
    from serial.tools.list_ports_common import ListPortInfo

BAUD = 115_200
_NATIVE_VENDORS = (0x2E8A, 0xF055, 0x303A)  # Raspberry Pi, MicroPython and Espressif
_BRIDGE_VENDORS = (0x10C4, 0x1A86, 0x0403)  # on ESP32 boards: CP210x, CH340 and FTDI
# pyserial lets the system's own errors through when a port vanishes while it is being set up.
_OPEN_ERRORS: tuple[type[Exception], ...] = (OSError,)
if sys.platform != "win32":
    import termios

    _OPEN_ERRORS += (termios.error,)


class _BoardPort(str):
    """A port's name, with the serial number by which its board is found under any later name."""

    serial_number: str


class _UsbPort(serial.Serial):
    """An ESP32 board resets while RTS is asserted without DTR, and native USB is mute without DTR.

    POSIX raises and drops the two together. Windows drops DTR first when a program is killed, so
    there RTS is never asserted, and a UART bridge, which needs neither, has both left off.
    """

    def open(self) -> None:
        if sys.platform == "win32":
            bridges = [each.device for each in _usb_ports() if each.vid in _BRIDGE_VENDORS]
            self.dtr, self.rts = str(self.port).upper() not in bridges, False
        super().open()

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
    """The port that the user named, or else that of the only board that is plugged in.

    Keep the result to open the same board again: it may come back from a restart under a new name.
    """
    if port and ("://" in port or isinstance(port, _BoardPort)):
        return port
    usb = _usb_ports()
    name = port or _only_board(usb)
    serials = [each.serial_number for each in usb]
    for each in usb:
        # Cheap bridges have no serial number, or all have the same one.
        if each.device == name and each.serial_number and serials.count(each.serial_number) == 1:
            known = _BoardPort(name)
            known.serial_number = each.serial_number
            return known
    return name


def _usb_ports() -> list["ListPortInfo"]:
    from serial.tools.list_ports import comports

    return sorted(found for found in comports() if found.vid is not None)


def _present_name(port: str) -> str:
    if not isinstance(port, _BoardPort):
        return port
    names = [each.device for each in _usb_ports() if each.serial_number == port.serial_number]
    if not names:
        raise LinkError(
            Message("The board that was on {0} is not plugged in. Check the cable.", str(port))
        )
    return str(port) if port in names else names[0]


def _only_board(usb: list["ListPortInfo"]) -> str:
    boards = [found for found in usb if found.vid in _NATIVE_VENDORS + _BRIDGE_VENDORS]
    if len(boards) == 1:
        return boards[0].device
    listing = "".join(f"\n  --port {each.device}  ({each.description})" for each in boards or usb)
    if boards:
        raise InputError(Message("Several boards are plugged in. Name one:") + listing)
    raise LinkError(
        Message(
            "No board found. Plug it in with a USB cable that carries data, not only power. "
            "A new Pico has no port until MicroPython is on it: hold BOOTSEL while plugging it in, "
            "and copy the UF2 from micropython.org to the drive that appears."
        )
        + (Message(" If it is one of these, name it:") + listing if usb else "")
    )


def open_port(url: str, timeout_s: float = 0.1) -> serial.Serial:
    """Open a device name or a pyserial URL for this program alone. Reads wait up to `timeout_s`."""
    url = _present_name(url)
    by_scheme = _SocketPort if url.startswith("socket://") else serial.serial_for_url
    opener: Callable[..., Any] = by_scheme if "://" in url else _UsbPort
    try:
        return opener(url, baudrate=BAUD, timeout=timeout_s, write_timeout=5, exclusive=True)
    except ValueError:
        raise InputError(
            Message(
                "{0} is not a port. Give one such as /dev/ttyACM0, COM3 or socket://127.0.0.1:5000.",
                url,
            )
        ) from None
    except _OPEN_ERRORS as error:
        raise LinkError(_advice(url, error)) from None


def _advice(url: str, error: Exception) -> Message:
    if "://" in url:
        return Message(
            "Nothing answers at {0}. For a simulator, check that `flocdose sim` is running, "
            "and give the port on its first line of output.",
            url,
        )
    code = getattr(error, "errno", None)
    # On Windows there is no errno, only the cause's repr, and a busy port is "access denied".
    if code in (errno.EBUSY, errno.EAGAIN) or "PermissionError" in str(error):
        return Message(
            "{0} is in use. Close the program that has it open, such as `flocdose monitor`, "
            "Thonny or a serial terminal, and try again.",
            url,
        )
    if code in (errno.EACCES, errno.EPERM):
        return Message(
            "You have no permission to open {0}. Join the group that owns it, usually with "
            "`sudo usermod -aG dialout $USER`, then log out and in again.",
            url,
        )
    if code == errno.ENOENT or "FileNotFoundError" in str(error):
        return Message(
            "There is no port {0}. Check the cable, or leave out --port to find the board.", url
        )
    return Message(
        "{0} cannot be used as a serial port ({1}). Leave out --port to find the board.",
        url,
        str(error),
    )
