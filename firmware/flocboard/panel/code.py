"""The code that keeps passers-by from making changes at the panel."""

from flocboard.compat import const
from flocboard.panel import dialogs as ask
from flocboard.panel.screen import line

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.panel.dialogs import Dialog
    from flocboard.panel.words import Words
    from flocboard.station.station import Station

_MOST_WRONG = const(5)
_LOCKED_S = const(300)


class Code:
    def __init__(self, station: "Station") -> None:
        self._clock, self._journal = station.clock, station.journal
        self._wrong = self._locked_until_s = 0

    def unlock(self, code: str, words: "Words") -> "Dialog":
        """Returns only if the person gives it."""
        say, clock = words.say, self._clock
        if clock.s >= self._locked_until_s:
            if code == (yield from ask.digits(say("Code"), "0" * len(code))):
                self._wrong = 0
                return
            self._wrong += 1
            if self._wrong == _MOST_WRONG:
                self._wrong, self._locked_until_s = 0, clock.s + _LOCKED_S
                self._journal.event("panel locked", f"{_MOST_WRONG} wrong codes", origin="panel")
        minutes = (self._locked_until_s - clock.s + 59) // 60
        wait = line(say("Try again in"), f"{minutes} min") if minutes > 0 else ""
        yield from ask.notice([say("Wrong code"), wait])
        raise ask.Cancelled
