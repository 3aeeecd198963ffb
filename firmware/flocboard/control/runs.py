"""The pattern of a plant's starts and stops, in which a bad contact or a stuck meter shows."""

from flocboard.clock import Timer
from flocboard.compat import const
from flocboard.control.kept import Kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.clock import Clock
    from flocboard.control.alarms import Alarms
    from flocboard.control.flow import Flow

# No plant runs for only seconds at a time, over and over. A bad contact does.
_SHORT_RUN_S = const(50)
_CHATTER_RUNS = const(6)
_CHATTER_STOP_S = const(600)

# A stop is long when it passes one and a half times the longest of the last month or two.
_FIRST_USUAL_S = const(12 * 3600)
_LEAST_USUAL_S = const(4 * 3600)
_FORGOTTEN_IN_HOURS = const(1000)


class Runs(Kept):
    KEPT = ("running", "phase", "short_runs", "usual_stop_s")

    def __init__(self, clock: "Clock") -> None:
        self._clock = clock
        self.running, self.phase = False, Timer(clock)  # and how long it has been as it is
        self.short_runs = 0
        self.usual_stop_s = _FIRST_USUAL_S

    def note_hour(self) -> None:
        if self.running:
            usual_s = self.usual_stop_s
            self.usual_stop_s = max(usual_s - usual_s // _FORGOTTEN_IN_HOURS, _LEAST_USUAL_S)

    def watch(self, flow: "Flow", in_use: bool, alarms: "Alarms") -> None:
        phase = self.phase
        phase.count(self._clock.dt_s)
        if flow.running != self.running:
            if not self.running:
                self.usual_stop_s = max(self.usual_stop_s, phase.s if in_use else 0)
            elif phase.s < _SHORT_RUN_S:
                self.short_runs = min(self.short_runs + 1, _CHATTER_RUNS)
            self.running = flow.running
            phase.reset()
        if self.short_runs:
            if phase.reached(_SHORT_RUN_S if self.running else _CHATTER_STOP_S):
                self.short_runs = 0
            elif self.short_runs == _CHATTER_RUNS:
                alarms.see("flow.chatter")
        # Where one signal alone says that the plant stands, that signal may be stuck.
        unconfirmed = in_use and not (flow.passing or flow.has_two_witnesses)
        if unconfirmed and phase.reached(self.usual_stop_s * 3 // 2):
            alarms.see("long_stop")
