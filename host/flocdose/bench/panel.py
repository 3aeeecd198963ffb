"""A person at a rig's panel."""

from flocboard.drivers.buttons import BUTTONS
from flocdose.bench.rig import Rig
from flocdose.errors import InputError

HELD_MS, _BETWEEN_MS = 100, 400


class Panel:
    def __init__(self, rig: Rig) -> None:
        if "panel" not in (rig.station.settings or ()):
            raise InputError("The site has no [panel].")
        self.rig = rig

    def hold(self, button: str, closed: bool = True) -> None:
        """Close or open a button's contact. No time passes."""
        if button not in BUTTONS:
            raise InputError(f"The panel has no button {button}. It has {', '.join(BUTTONS)}.")
        pin = self.rig.controller.settings["panel"][f"{button}_pin"]
        self.rig.board.sources["contact", pin].signals[0] = closed

    def press(self, *buttons: str) -> None:
        """Each in turn, in half a second of the board's main loop."""
        for button in buttons:
            self.hold(button)
            self.rig.loop(HELD_MS)
            self.hold(button, False)
            self.rig.loop(_BETWEEN_MS)

    def lines(self) -> list[str]:
        """The display as it is now. It is drawn only while the main loop runs."""
        return self.rig.board.i2c.display.lines()
