"""[panel]: a display and four buttons. The menu is in flocboard.requests, loaded while it is open.

All of its work is between control steps, and none of it waits.
"""

from flocboard.clock import PERIOD_MS, ticks_since
from flocboard.compat import const
from flocboard.control.alarms import KINDS, MAINTENANCE
from flocboard.drivers.buttons import BACK, BUTTONS, Buttons
from flocboard.drivers.hd44780 import Hd44780
from flocboard.features.feature import Feature
from flocboard.panel.screen import Screen

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator

    from flocboard.app import App

KINDS.append(("panel.display", MAINTENANCE, 0, 5, 51))
KINDS.append(("panel.button", MAINTENANCE, 0, 20, 52))

_MENU_S = const(60)  # with no button pressed
_BEFORE_STEP_MS = const(15)  # longer than any transfer to the display


class Panel(Feature):
    def __init__(self, app: "App") -> None:
        super().__init__(app)
        self.wrong_codes = self.locked_until_s = 0
        self._settings: dict | None = None
        self._menu: Generator[list[str], str | None, None] | None = None
        self._menu_until_s = 0
        self._stepped_ms, self._stale = app.board.ticks_ms(), True

    def configure(self) -> None:
        settings, board = self.controller.settings, self.app.board
        if settings is self._settings:
            return
        self._settings, self._menu = settings, None
        spec, bus = settings["panel"], settings["ads1115"]
        self.screen = Screen(self.app)
        self._display = Hd44780(
            board.open(("i2c", bus["sda_pin"], bus["scl_pin"])), spec["address"]
        )
        contacts = {name: board.open(("contact", spec[name + "_pin"])) for name in BUTTONS}
        self._buttons = Buttons(contacts, board.ticks_ms())

    def step(self, seen: list[str]) -> None:
        self._stepped_ms, self._stale = self.app.board.ticks_ms(), True
        if self._display.failed:
            seen.append("panel.display")
        if any(button.faulty for button in self._buttons.by_name.values()):
            seen.append("panel.button")
        if self._display.failed or self.clock.s >= self._menu_until_s:
            self._menu = None

    def poll(self) -> None:
        now_ms, display = self.app.board.ticks_ms(), self._display
        button = self._buttons.poll(now_ms)
        if button and not display.failed:  # nobody may work it blind
            self._menu_until_s = self.clock.s + _MENU_S
            self._draw(button)
        elif ticks_since(self._stepped_ms, now_ms) < PERIOD_MS - _BEFORE_STEP_MS:
            display.poll(now_ms)
            if self._stale:
                self._draw(None)
                changing = any(b.closed != b.faulty for b in self._buttons.by_name.values())
                if changing or display.failed or self._menu:
                    self.clock.wake_in(1)

    def _draw(self, button: str | None) -> None:
        if button and button != BACK and not self._menu:
            self._open_menu()
            button = None
        lines = None
        try:
            lines = self._menu and self._menu.send(button)
        except StopIteration:
            self._menu = None
        self._stale = False
        self._display.show(lines or self.screen.home())

    def _open_menu(self) -> None:
        try:
            from flocboard.panel.menu import Menu
        except MemoryError:  # a menu that does not fit must not stop the dosing
            return
        self._menu = Menu(self).run()

    def close(self) -> None:
        self._display.blank()
