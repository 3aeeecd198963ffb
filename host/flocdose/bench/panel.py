"""A person at a rig's panel."""

from flocboard.drivers.buttons import BUTTONS, DOWN, UP, YES, YES_MS
from flocdose.bench.rig import Rig
from flocdose.errors import InputError

_HELD_MS, _BETWEEN_MS = 100, 400


def held_ms(button: str) -> int:
    """How long a person keeps it down."""
    return _HELD_MS + (YES_MS if button == YES else 0)


class Panel:
    def __init__(self, rig: Rig) -> None:
        if "panel" not in (rig.station.settings or ()):
            raise InputError("The site has no [panel].")
        self.rig = rig

    def hold(self, button: str, closed: bool = True) -> None:
        """Close or open a button's contact, or for "yes" those of Up and Down. No time passes."""
        if button not in (*BUTTONS, YES):
            known = ", ".join((*BUTTONS, YES))
            raise InputError(f"The panel has no button {button}. It has {known}.")
        pins = dict(self.rig.controller.settings["panel"])
        for each in (UP, DOWN) if button == YES else (button,):
            self.rig.board.sources["contact", pins[f"{each}_pin"]].signals[0] = closed

    def press(self, *buttons: str) -> None:
        """Each in turn, in half a second of the board's main loop, and "yes" in a second more."""
        for button in buttons:
            self.hold(button)
            self.rig.loop(held_ms(button))
            self.hold(button, False)
            self.rig.loop(_BETWEEN_MS)

    def lines(self) -> list[str]:
        """The display as it is now. It is drawn only while the main loop runs."""
        return self.rig.board.i2c.display.lines()
