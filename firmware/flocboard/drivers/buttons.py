"""Push buttons that may bounce, stick or close by themselves."""

from flocboard.clock import ticks_since
from flocboard.compat import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.drivers.interface import Source

UP, DOWN, ENTER, BACK = BUTTONS = ("up", "down", "enter", "back")
_SAMPLE_MS = const(20)  # a level counts once two samples in a row agree on it
_LONG_MS = const(10000)  # closed for this long is stuck, and open for this long is sound
_MOST_PRESSES = const(40)  # of one button, with no pause and no other button


class Button:
    def __init__(self, contact: "Source") -> None:
        self.closed = False  # at the last sample
        self.down = self.faulty = False
        self.presses = 0
        self._contact, self._for_ms = contact, 0

    def is_released(self, dt_ms: int) -> bool:
        """Take a sample. A press counts as it ends, so a contact that shorts gives none."""
        before, self.closed = self.closed, bool(self._contact.read(0))
        self._for_ms = min(self._for_ms + dt_ms, _LONG_MS)
        if self.closed == before != self.down:
            self.down, self._for_ms = before, 0
            if not self.down:
                self.presses += 1
                self.faulty = self.faulty or self.presses > _MOST_PRESSES
                return not self.faulty
        elif self._for_ms == _LONG_MS:
            self.faulty, self.presses = self.down, 0
        return False


class Buttons:
    def __init__(self, contacts: dict[str, "Source"], now_ms: int) -> None:
        self.by_name = {name: Button(contact) for name, contact in contacts.items()}
        self._sampled_ms = now_ms
        self._together = False

    def poll(self, now_ms: int) -> str | None:
        """The button that has just been pressed alone. Several at once are a hand, or water."""
        dt_ms = ticks_since(self._sampled_ms, now_ms)
        if dt_ms < _SAMPLE_MS:
            return None
        self._sampled_ms, pressed, down = now_ms, None, 0
        for name, button in self.by_name.items():
            if button.is_released(dt_ms) and not self._together:
                pressed = name
            down += button.down and not button.faulty
        self._together = down > (0 if self._together else 1)
        if pressed:
            for name, button in self.by_name.items():
                if name != pressed:
                    button.presses = 0
        return pressed
