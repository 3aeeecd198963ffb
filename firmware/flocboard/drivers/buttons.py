"""Push buttons that may bounce, stick or close by themselves."""

from flocboard.clock import ticks_since
from flocboard.compat import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.drivers.interface import Source

UP, DOWN, ENTER, BACK = BUTTONS = ("up", "down", "enter", "back")
YES = "yes"  # the two buttons of `Buttons.for_yes`, held together
YES_MS = 1000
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
        was_closed, self.closed = self.closed, bool(self._contact.read(0))
        self._for_ms = min(self._for_ms + dt_ms, _LONG_MS)
        steady = self.closed == was_closed
        if steady and self.closed != self.down:
            self.down, self._for_ms = self.closed, 0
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
        self._together = False  # since two were down at once, and until none is
        self._yes_ms = 0

    def for_yes(self) -> list[str]:
        """Up and Down, or Back in place of one that is faulty.

        Enter is not among them, and no question is reached without it. So a change takes three
        different buttons, which two wet ones can never give.
        """
        sound = [name for name in (UP, DOWN, BACK) if not self.by_name[name].faulty]
        return sound[:2] if len(sound) >= 2 else [UP, DOWN]

    def poll(self, now_ms: int) -> str | None:
        """YES, or the button that has just been pressed alone."""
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
        return YES if self._has_become_yes(down, dt_ms) else pressed

    def _has_become_yes(self, down: int, dt_ms: int) -> bool:
        """True once for each hold, so one hold never answers two questions."""
        if down != 2 or not all(self.by_name[name].down for name in self.for_yes()):
            self._yes_ms = 0
            return False
        was_yes = self._yes_ms >= YES_MS
        self._yes_ms = min(self._yes_ms + dt_ms, YES_MS)
        return self._yes_ms >= YES_MS and not was_yes
