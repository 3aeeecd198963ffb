"""[panel]: a display and four buttons. All of its work is between control steps, and none waits."""

from flocboard.clock import PERIOD_MS, ticks_since
from flocboard.compat import const
from flocboard.drivers.buttons import BACK, BUTTONS, Buttons
from flocboard.drivers.hd44780 import Hd44780
from flocboard.panel.code import Code
from flocboard.panel.menu import Menu
from flocboard.panel.screen import Screen
from flocboard.station.feature import Feature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.panel.dialogs import Dialog
    from flocboard.station.station import Station

_MENU_S = const(60)  # with no button pressed
_BEFORE_STEP_MS = const(15)  # longer than any transfer to the display


class Panel(Feature):
    LIVE = ("code",)

    def __init__(self, station: "Station") -> None:
        self._station, self._clock, board = station, station.clock, station.board
        settings: Any = station.configured().settings
        spec, bus = settings["panel"], settings["ads1115"]
        i2c = board.open(("i2c", bus["sda_pin"], bus["scl_pin"]))
        self._display = Hd44780(i2c, spec["address"])
        contacts = {name: board.open(("contact", spec[name + "_pin"])) for name in BUTTONS}
        self._buttons = Buttons(contacts, board.ticks_ms())
        self._screen = Screen(station, self._buttons)
        self.code = Code(station)
        self._menu: Dialog | None = None
        self._menu_until_s = 0
        self._stale = True  # the display has not been given this step's lines

    def step(self) -> None:
        alarms, self._stale = self._station.configured().alarms, True
        if self._display.failed:
            alarms.see("panel.display")
        if any(button.faulty for button in self._buttons.by_name.values()):
            alarms.see("panel.button")
        if self._display.failed or self._clock.s >= self._menu_until_s:
            self._menu = None

    def poll(self) -> None:
        now_ms, display = self._station.board.ticks_ms(), self._display
        button = self._buttons.poll(now_ms)
        if button and not display.failed:  # nobody may work it blind
            self._menu_until_s = self._clock.s + _MENU_S
            self._draw(button)
        elif ticks_since(self._station.stepped_ms, now_ms) < PERIOD_MS - _BEFORE_STEP_MS:
            display.poll(now_ms)
            if self._stale:
                self._draw(None)
                changing = any(b.closed != b.faulty for b in self._buttons.by_name.values())
                if changing or display.failed or self._menu:
                    self._clock.wake_in(1)

    def _draw(self, button: str | None) -> None:
        if button and button != BACK and not self._menu:
            self._menu, button = Menu(self._station, self._screen, self.code).run(), None
        lines = None
        try:
            lines = self._menu.send(button) if self._menu else None
        except StopIteration:
            self._menu = None
        self._stale = False
        self._display.show(lines or self._screen.home())

    def close(self) -> None:
        self._display.blank()
