"""The main loop on a real board, under the watchdog."""

import gc
import sys
import time

import machine
import micropython

from flocboard.chip.board import Board
from flocboard.chip.usb import Usb
from flocboard.compat import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App

_WATCHDOG_MS = const(5000)
_COLLECT_SHARE = const(20)  # collecting at each twentieth of the heap keeps what lasts together
# Passes fall on a grid of this pitch, however long each takes. It is out of step with 50 and 60 Hz
# and their harmonics, so hum averages out of a second's samples.
_GRID_MS = const(23)


def load(folder: str) -> "App":
    gc.threshold(gc.mem_free() // _COLLECT_SHARE)
    from flocboard.app import App

    board = Board(folder)
    app = App(board)
    board.meanwhile = app.tend
    return app


def run(app: "App") -> None:
    """However the controller stops, the pumps stop first, and then the board restarts."""
    from flocboard.app import Restart

    try:
        _control(app)
    except BaseException as error:  # PWM would outlive Ctrl-C as it does an exception
        app.halt(error)
        if not isinstance(error, Restart):
            sys.print_exception(error)
        time.sleep_ms(200)  # lets the last reply leave
    finally:
        machine.reset()


def _control(app: "App") -> None:
    from flocboard.comms.protocol import Link

    watchdog = machine.WDT(timeout=_WATCHDOG_MS)
    app.feed_watchdog = watchdog.feed
    micropython.kbd_intr(-1)  # a stray 0x03 on the line is noise, not an order to stop dosing
    usb = Usb()
    if app.state["stop"] == "self-test":
        _finish_selftest(app)
    app.start()
    app.links.append(Link(app, usb))
    while True:
        if app.poll():
            watchdog.feed()
            gc.collect()  # now, while there is time
        usb.wait(min(app.idle_ms(), _GRID_MS - app.board.ticks_ms() % _GRID_MS))


def _finish_selftest(app: "App") -> None:
    from flocboard.requests.selftest import look_after_hang

    look_after_hang(app)
