"""What the dose law sees of any input, and the inputs whose values are entered."""

from flocboard.clock import Timer
from flocboard.compat import const
from flocboard.control.kept import Kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.clock import Clock
    from flocboard.contract.settings import InputSpec
    from flocboard.control.alarms import Alarms
    from flocboard.control.entries import Entries

_USUAL_HOURS = const(168)
_LATE_SHARE = const(4)  # a lab value may be late by a quarter of its time, and nobody is told
_LONG_WEEKEND_S = const(3 * 86400)

# What the site's doses make of an input. Without a vital one, the coagulant's dose is unknown.
WATCHED, NEEDED, VITAL = 0, 1, 2


class Input(Kept):
    KEPT: tuple = ("good", "lost", "usual", "hours", "dosed_on")
    LIVE: tuple = ("reading", "value", "ok", "trusted")

    def __init__(self, name: str, spec: "Any", role: int, clock: "Clock") -> None:
        self.name, self.spec, self.role, self._clock = name, spec, role, clock
        self.reading: float | None = None  # a probe's, before spike rejection
        self.value = 0.0
        self.ok = False  # `value` is current
        self.trusted = False  # and is of the water that is passing
        self.good: float | None = None  # the last value that was trusted
        self.lost = Timer(clock)  # how long water has passed since then
        self.usual: float | None = None  # the mean of about a week
        self.hours = 0  # in that mean
        self.dosed_on: float | None = None  # the value that the dose last followed
        self.saturated = False  # at the top of its range, so the truth is at least `value`

    def note_hour(self) -> None:
        if self.good is not None and (self.ok or not self.lost.tenths):
            self.hours = min(self.hours + 1, _USUAL_HOURS)
            usual = self.good if self.usual is None else self.usual
            self.usual = usual + (self.good - usual) / self.hours

    def is_held(self, hold_s: int) -> bool:
        """Whether the last good value is recent enough to stand in for a lost one."""
        return self.good is not None and not self.lost.reached(hold_s)


class LabValue(Input):
    """A value that a person or SCADA enters. It stands however old it is, and says when it is."""

    def __init__(
        self, name: str, spec: "InputSpec", role: int, clock: "Clock", entries: "Entries"
    ) -> None:
        super().__init__(name, spec, role, clock)
        self._entries = entries
        self._late_s = spec["valid_s"] + spec["valid_s"] // _LATE_SHARE

    def update(self, signal: None, flow: "Any", alarms: "Alarms") -> None:
        entries, entry = self._entries, self._entries.get(self.name)
        self.ok = self.trusted = entry is not None
        if not entry:
            self.lost.count(flow.ran_s)
            alarms.see(self.name + (".expired" if self.role else ".offline"))
            return
        self.value = self.good = entry["value"]
        self.lost.reset()
        if entries.is_overdue(entry, self._late_s):
            urgent = self.role == VITAL and entries.is_overdue(
                entry, self._late_s + _LONG_WEEKEND_S
            )
            alarms.see(self.name + ".overdue", urgent)
