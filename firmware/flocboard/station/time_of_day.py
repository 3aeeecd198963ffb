"""Which time of day the board believes. It dates the records, and no dose depends on it."""

from flocboard.compat import const
from flocboard.control.entries import date_again

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.clock import Clock
    from flocboard.storage.recorder import Recorder
    from flocboard.storage.store import Store

SAME_S = 2  # each clock is read to a whole second
JUMP_S = 120  # anything less is no more than an honest clock's error
_LONGEST_OUTAGE_S = const(7 * 86400)  # that a computer's word is taken for
_DRIFT = const(1000)  # no crystal is out by more than one part in this many


class TimeOfDay:
    def __init__(self, clock: "Clock", store: "Store", recorder: "Recorder") -> None:
        self._clock, self._store, self._recorder = clock, store, recorder
        self._set_s = 0
        self._offered_epoch_s: int | None = None

    def drift_s(self) -> int:
        """The most that the board's own clock can have drifted since it was set."""
        return (self._clock.s - self._set_s) // _DRIFT

    def offered_s(self) -> int | None:
        """The time now, by the last computer, if that was not believed."""
        return None if self._offered_epoch_s is None else self._offered_epoch_s + self._clock.s

    def takes_offer(self, unix_s: int) -> bool:
        """Whether to set the clock to a computer's. A large jump waits for a person to confirm."""
        known_s, best_s = self._clock.unix_s(), self._recorder.best_unix_s()
        ahead_s, slack_s = unix_s - (best_s or unix_s), JUMP_S + self.drift_s()
        plausible = -slack_s <= ahead_s <= (slack_s if known_s else _LONGEST_OUTAGE_S)
        self._offered_epoch_s = None if plausible else unix_s - self._clock.s
        # The records' times run backwards only by what the board may have gained.
        return plausible and (not known_s or (abs(ahead_s) > SAME_S and ahead_s >= -self.drift_s()))

    def set(self, unix_s: int, origin: str) -> None:
        clock, store = self._clock, self._store
        before_s = clock.unix_s()
        clock.set_time(unix_s)
        self._set_s, self._offered_epoch_s = clock.s, None
        if before_s is None or abs(unix_s - before_s) > JUMP_S:
            self._recorder.journal.event("time set", "", before_s, unix_s, 0, origin, "time")
            date_again(store.state["entered"].values(), clock)
            date_again(store.jars, clock)
            if store.jars and store.jars[-1]["at_s"] >= clock.lived_s - clock.s:
                store.jars_unsaved = True
