"""A rig's panel in the terminal, with keys for its buttons."""

import os
import re
import sys
import threading
from collections import deque
from contextlib import ExitStack
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.panel import Panel as Frame
from rich.text import Text

from flocboard.contract.settings import Settings
from flocboard.drivers.buttons import BACK, BUTTONS, DOWN, ENTER, UP, YES
from flocdose.bench.panel import Panel, held_ms
from flocdose.bench.rig import Rig
from flocdose.errors import InputError
from flocdose.site import boards, files

_HELP = (
    "Up: \u2191 or w   Down: \u2193 or s   Enter: \u2192, d or Enter   Back: \u2190, a or "
    "Backspace\nUp and Down held together: y"
)
# An arrow is an escape sequence, or on Windows a pair of letters.
_KEYS = {
    UP: r"w|\x1b[\[O]A|\xe0H",
    DOWN: r"s|\x1b[\[O]B|\xe0P",
    ENTER: r"d|\r\n?|\n|\x1b[\[O]C|\xe0M",
    YES: "y",
    BACK: r"a|\x7f|\x08|\x1b[\[O]D|\xe0K",
}
_KEY = re.compile("|".join(f"(?P<{button}>{keys})" for button, keys in _KEYS.items()))
_STEADY_MS = 60  # a display that has not changed for this long is not half written


def with_panel(settings: Settings) -> Settings:
    """The site, with a panel on its board's suggested pins if it has none."""
    if "panel" in settings:
        return settings
    board = boards.load(settings["site"]["board"])
    if board.is_ready_made:
        raise InputError(
            f"The {board.title} has no spare terminals for a panel. Leave out --panel."
        )
    pins = board.suggested
    bus = settings.get("ads1115") or {"sda_pin": pins["sda"], "scl_pin": pins["scl"]}
    panel = {f"{button}_pin": pins[button] for button in BUTTONS}
    return files.checked(settings | {"ads1115": bus, "panel": panel}, "the site with a panel")


def _typed() -> str:
    """Wait for keys. Empty at the end of the input."""
    if sys.platform == "win32":
        import msvcrt

        key = msvcrt.getwch()
        return key + msvcrt.getwch() if key == "\xe0" else key
    return os.read(sys.stdin.fileno(), 1024).decode("latin-1")


class PanelView:
    """Inside its `with` block, call `poll` at each pass of the rig's main loop."""

    def __init__(self, rig: Rig, speed: float = 1.0) -> None:
        if speed != 1:
            raise InputError("The panel is worked in real time. Leave out --speed.")
        self._rig, self._panel = rig, Panel(rig)
        self._live = Live(console=Console(stderr=True), auto_refresh=False, redirect_stdout=False)
        self._moves: deque[tuple[str, bool]] = deque()  # each button closes, and then opens
        self._next_move_ms = self._changed_ms = 0
        self._lines = self._shown = self._panel.lines()

    def __enter__(self) -> Self:
        self._undo = ExitStack()
        if sys.platform != "win32" and sys.stdin.isatty():
            import termios
            import tty

            self._undo.callback(termios.tcsetattr, 0, termios.TCSADRAIN, termios.tcgetattr(0))
            tty.setcbreak(0)
        self._live.console.print(_HELP, highlight=False)
        if self._live.console.is_terminal:
            self._undo.enter_context(self._live)
        threading.Thread(target=self._listen, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._undo.close()

    def _listen(self) -> None:
        while keys := _typed():
            for key in _KEY.finditer(keys):
                self._moves += [(str(key.lastgroup), True), (str(key.lastgroup), False)]

    def poll(self) -> None:
        now_ms = self._rig.board.now_ms
        if "panel" not in (self._rig.station.settings or ()):  # it has been configured away
            return
        if self._moves and now_ms >= self._next_move_ms:
            button, closed = self._moves.popleft()
            self._panel.hold(button, closed)
            self._next_move_ms = now_ms + held_ms(button)
        if (lines := self._panel.lines()) != self._lines:
            self._lines, self._changed_ms = lines, now_ms
        elif lines != self._shown and now_ms >= self._changed_ms + _STEADY_MS:
            self._shown = lines
            frame = Frame(Group(*map(Text, lines)), subtitle="simulated", width=24)
            if self._live.is_started:
                self._live.update(frame, refresh=True)
            else:
                self._live.console.print(frame)
