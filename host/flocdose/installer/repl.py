"""A board's files, reached through MicroPython's raw REPL with mpremote."""

import io
import struct
import time
from base64 import b64encode
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any, Literal

import serial
from mpremote.transport import TransportError, TransportExecError
from mpremote.transport_serial import SerialTransport

from flocdose.errors import LinkError
from flocdose.message import Message

ABANDONED_S = 30
_CHUNK_BYTES = 1536
_ANSWER_S = 30

# The timer restarts a board whose installer has gone away, so that it goes back to dosing.
_HELPERS = f"""
import binascii, hashlib, machine, os, sys
timer = machine.Timer(0 if sys.platform == "esp32" else -1)
def alive():
 timer.init(mode=timer.ONE_SHOT, period={ABANDONED_S * 1000}, callback=lambda t: machine.reset())
def digest(path):
 try:
  f = open(path, "rb")
 except OSError:
  return None
 h = hashlib.sha256()
 while b := f.read(512):
  h.update(b)
 f.close()
 return binascii.hexlify(h.digest()).decode()
def folder(path):
 try:
  return os.listdir(path)
 except OSError:
  os.mkdir(path)
  return []
def remove(path):
 if os.stat(path)[0] & 0x4000:
  for name in os.listdir(path):
   remove(path + "/" + name)
  os.rmdir(path)
 else:
  os.remove(path)
alive()
"""


def at_prompt(port: serial.Serial) -> bool:
    """Whether the REPL is waiting for a line. Asking disturbs no program that is running."""
    port.write(b"\r")
    time.sleep(0.2)
    return b">>> " in port.read(4096)


class Repl:
    def __init__(self, port: serial.Serial) -> None:
        # mpremote would open the port in its own way, so it is given a dummy and then ours.
        self._transport = SerialTransport("loop://")
        self._transport.serial = self._port = port
        port.timeout = _ANSWER_S

    def enter(self, afresh: bool = True) -> bool:
        """Interrupt whatever runs, if it lets us. `afresh` clears the heap, and skips main.py."""
        try:
            with redirect_stdout(io.StringIO()):  # it prints whatever it got instead
                self._transport.enter_raw_repl(soft_reset=afresh, timeout_overall=2)
        except (TransportError, OSError):
            return False
        return True

    def has_frozen(self, package: str) -> bool:
        with _board_errors():
            return f"{package}/".encode() in self._transport.exec("help('modules')")

    def load_helpers(self) -> None:
        with _board_errors():
            self._transport.exec(_HELPERS)

    def ask(self, expression: str) -> Any:
        with _board_errors():
            return self._transport.eval(expression)

    def run(self, code: str) -> None:
        with _board_errors():
            output, error = self._transport.exec_raw(f"alive()\n{code}", _ANSWER_S)
            if error:
                raise TransportExecError(output, error.decode())

    def digest(self, path: str) -> str | None:
        """The file's SHA-256, or None if there is no such file."""
        return self.ask(f"alive() or digest({path!r})")

    def write(self, path: str, data: bytes) -> Iterator[int]:
        """Yields how many bytes have gone."""
        self.run(f"f = open({path!r}, 'wb')")
        for at in range(0, len(data), _CHUNK_BYTES):
            chunk = data[at : at + _CHUNK_BYTES]
            self.run(f"f.write(binascii.a2b_base64({b64encode(chunk)!r}))")
            yield at + len(chunk)
        self.run("f.close()")

    def restart(self, how: Literal["reset", "bootloader"] = "reset") -> None:
        """Reset the board, whatever the last command was doing. Native USB drops off at once."""
        with suppress(OSError, TransportError, struct.error):
            if self.enter(afresh=False):
                self._transport.exec_raw_no_follow(f"import machine\nmachine.{how}()")
        self._port.close()


@contextmanager
def _board_errors() -> Iterator[None]:
    try:
        yield
    except TransportExecError as error:
        cause = error.error_output.strip().splitlines()[-1]
        if "ENOSPC" in cause or cause == "OSError: 28":
            cause = Message(
                "its flash is full. Remove files that are not flocdose's, with mpremote"
            )
        raise LinkError(Message("The board could not take the firmware: {0}.", cause)) from None
    except (TransportError, OSError, struct.error):
        raise LinkError(
            "The board stopped answering during the install. It holds the old firmware or the new "
            "one, whole. Check the cable, and run `flocdose install` again."
        ) from None
