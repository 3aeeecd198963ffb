"""Conditions become alarms: a call, a notice or plain status. Some open the healthy contact.

Real faults flicker and real plants stop, so an alarm's timer is never simply reset. Time in the
condition adds up. It drains slowly while the condition is seen to be absent, and stands still
while the plant does, since a stop hides most causes.
"""

from flocboard.clock import Timer
from flocboard.compat import const
from flocboard.contract.alarms import (
    CALL,
    LATCHED,
    NOTICE,
    OPENS,
    OPENS_UNANSWERED,
    ROUTINE,
    STANDING,
    STATUS,
    kind_of,
)
from flocboard.control.kept import Kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from flocboard.clock import Clock
    from flocboard.contract.alarms import Kind
    from flocboard.contract.settings import Timing
    from flocboard.contract.state import State

_CLEAR_S = const(10)  # without the condition, before an alarm clears
_FLICKER_CLEAR_S = const(300)  # the same, for a condition that has come back before


class Alarm(Kept):
    KEPT = ("lasted", "waited", "raised", "acknowledged", "opens", "flickers", "calls")
    LIVE = ("absent", "present")

    def __init__(self, name: str, kind: "Kind", delay_s: int, clock: "Clock") -> None:
        self.name, self.kind, self.flags, self.delay_s = name, kind, kind.flags, delay_s
        self.calls = kind.urgency == CALL  # or it is a notice that has become urgent
        self.lasted = Timer(clock)  # in the condition
        self.absent = Timer(clock)  # since the condition was last present
        self.waited = Timer(clock)  # since it called, or since it was acknowledged
        self.present = self.raised = self.acknowledged = self.opens = self.flickers = False

    def count(self, dt_s: int, visible: bool) -> None:
        """Add the time since the last step. `visible` says that its cause could have been seen."""
        if self.present:
            self.lasted.count(dt_s)
            # A second over, or spells of one second would always end just short of the delay.
            self.lasted.cap(self.delay_s + 1)
        elif visible:
            self.lasted.drain(dt_s)
            self.absent.count(dt_s)
        else:
            return
        if self.raised and self.calls:
            self.waited.count(dt_s)
        else:
            self.waited.drain(dt_s)


class Alarms:
    def __init__(
        self,
        timing: "Timing",
        site_kinds: "dict[str, Kind]",
        clock: "Clock",
        event: "Callable[..., None]",
    ) -> None:
        """`site_kinds` has, by name, the alarms that the site makes differ from their kind."""
        self.calling: list[str] = []  # each stays until it is acknowledged
        self.calls_made = 0
        self.since_s: dict[str, int] = {}  # when each alarm or call began, by `lived_s`
        self.covered: list[str] = []  # do not open the contact, as a standby has taken over
        self.unsaved = False  # something has happened that a reboot must not undo
        self.counting = False  # towards a call or an open contact
        self._timing, self._site_kinds, self._clock, self._event = timing, site_kinds, clock, event
        self._watched: dict[str, Alarm] = {}
        self._seen: dict[str, bool] = {}
        self._passing = False

    def _watch(self, name: str) -> Alarm:
        kind = self._site_kinds.get(name) or kind_of(name)
        delay = kind.delay
        delay_s = delay if isinstance(delay, int) else self._timing[delay]  # type: ignore[literal-required]
        alarm = self._watched[name] = Alarm(name, kind, delay_s, self._clock)
        return alarm

    def remember(self, state: "State") -> None:
        state["alarms"] = {
            name: alarm.kept()
            for name, alarm in self._watched.items()
            if alarm.kind.urgency != STATUS
        }
        state["calls"], state["alarm_since"] = self.calling[:], dict(self.since_s)

    def recall(self, state: "State") -> None:
        self.calling, self.since_s = state["calls"][:], dict(state["alarm_since"])
        for name, record in state["alarms"].items():
            self._watch(name).recall(record)

    def take_over(self, forerunner: "Alarms") -> None:
        self.calling, self.calls_made = forerunner.calling, forerunner.calls_made
        self.since_s, self._passing = forerunner.since_s, forerunner._passing
        for name, old in forerunner._watched.items():
            alarm = self._watch(name)
            alarm.take_over(old)
            if alarm.kind != old.kind:  # such as a limit with a new action, which is judged anew
                alarm.calls, alarm.raised = alarm.kind.urgency == CALL, False
                alarm.opens = alarm.acknowledged = False

    def get(self, name: str) -> Alarm | None:
        return self._watched.get(name)

    def is_raised(self, name: str) -> bool:
        return name in self._watched and self._watched[name].raised

    def raised(self) -> list[Alarm]:
        return [alarm for alarm in self._watched.values() if alarm.raised]

    def notices(self) -> list[str]:
        """The alarms that want a person at the next visit."""
        return [a.name for a in self.raised() if a.kind.urgency == NOTICE and not a.calls]

    def opening(self) -> list[str]:
        """The alarms that hold the healthy contact open."""
        return [
            name for name, each in self._watched.items() if each.opens and name not in self.covered
        ]

    def see(self, name: str, urgent: bool = False) -> None:
        """Report a condition, at every step in which it holds. `urgent` makes a notice a call."""
        self._seen[name] = urgent

    def update(self, passing: bool) -> bool:
        """Settle the conditions seen in this step. True if no alarm opens the contact."""
        was_passing, self._passing, self.counting = self._passing, passing, False
        seen, watched = self._seen, self._watched
        if not (seen or watched):
            return True
        for alarm in watched.values():
            alarm.count(self._clock.dt_s, was_passing or bool(alarm.flags & STANDING))
        for name in seen:
            if name not in watched:
                self._watch(name)
                self._clock.wake_in(1)  # so that whatever acts on its timer can set a deadline
        for alarm in list(watched.values()):
            alarm.present = alarm.name in seen
            if alarm.present:
                self._escalate(alarm, seen[alarm.name])
            else:
                self._subside(alarm)
        seen.clear()
        return not self.opening()

    def _escalate(self, alarm: Alarm, urgent: bool) -> None:
        if alarm.absent.tenths:
            alarm.flickers = True
            alarm.absent.reset()
        if not alarm.raised:
            if not self._has_reached(alarm, alarm.lasted, alarm.delay_s):
                return
            self._raise(alarm)
        if alarm.kind.urgency != CALL:
            self._set_urgency(alarm, urgent)
        if alarm.acknowledged and alarm.calls:
            if not alarm.waited.reached(self._timing["recall_s"]):
                return
            self._event("called again", alarm.name)
            self._call(alarm)
        if alarm.flags & OPENS_UNANSWERED and not alarm.opens:  # noqa: SIM102
            if self._has_reached(alarm, alarm.waited, self._timing["answer_s"]):
                alarm.opens = self.unsaved = True
                self._event("unanswered", alarm.name)

    def _has_reached(self, alarm: Alarm, timer: Timer, limit_s: int) -> bool:
        reached = timer.reached(limit_s)
        self.counting = self.counting or (alarm.calls and not reached)
        return reached

    def _set_urgency(self, alarm: Alarm, urgent: bool) -> None:
        """A notice that has become a call stays one until it is answered and has eased."""
        if urgent and not alarm.calls:
            alarm.calls = True
            self._event("called", alarm.name)
            self._call(alarm)
        elif alarm.calls and alarm.acknowledged and not urgent:
            alarm.calls = not alarm.waited.reached(self._timing["recall_s"])

    def _raise(self, alarm: Alarm) -> None:
        alarm.raised, alarm.opens = True, bool(alarm.flags & OPENS)
        if alarm.name not in self.calling:
            self.since_s[alarm.name] = self._clock.lived_s
        self._log("alarm", alarm)
        if alarm.calls and not alarm.acknowledged:
            self._call(alarm)
        self._clock.wake_in(1)

    def _call(self, alarm: Alarm) -> None:
        if alarm.acknowledged:
            alarm.acknowledged = False
            alarm.waited.reset()
        self.unsaved = True
        if alarm.name not in self.calling:
            self.calling.append(alarm.name)
            self.calls_made += 1

    def _subside(self, alarm: Alarm) -> None:
        if alarm.raised and alarm.flags & LATCHED:
            return
        if (alarm.raised or alarm.acknowledged) and not self._has_gone(alarm):
            return
        if alarm.acknowledged:
            alarm.acknowledged = False
            alarm.waited.reset()
        self._clear(alarm)
        alarm.calls = alarm.kind.urgency == CALL
        if not (alarm.lasted.tenths or alarm.waited.tenths):
            del self._watched[alarm.name]

    def _has_gone(self, alarm: Alarm) -> bool:
        """Opening the contact stops the water, which hides the cause. Were that to clear the
        alarm, the plant would start again into the same fault, and call again at each start."""
        standing = alarm.flags & STANDING or alarm.kind.urgency == STATUS
        if standing and not (alarm.delay_s or alarm.opens):
            return True
        if not (self._passing or alarm.flags & STANDING):
            return False
        return alarm.absent.reached(_FLICKER_CLEAR_S if alarm.flickers else _CLEAR_S)

    def _clear(self, alarm: Alarm) -> None:
        if alarm.raised:
            self._log("cleared", alarm)
            alarm.raised = alarm.opens = False
            alarm.waited.cap(self._timing["answer_s"])
        if alarm.name not in self.calling:
            self.since_s.pop(alarm.name, None)

    def _log(self, what: str, alarm: Alarm) -> None:
        self.unsaved = self.unsaved or alarm.calls
        if alarm.kind.category != ROUTINE:  # each stop and start would soon fill the log
            self._event(what, alarm.name)

    def acknowledge(self, name: str) -> None:
        """End its call. An alarm whose cause has gone clears, and one whose cause remains stays."""
        if name in self.calling:
            self.calling.remove(name)
        self.unsaved = True
        alarm = self._watched.get(name)
        if not alarm:
            self.since_s.pop(name, None)
            return
        alarm.acknowledged = alarm.raised
        alarm.waited.reset()
        if alarm.present:
            alarm.opens = alarm.opens and bool(alarm.flags & OPENS)
        elif alarm.flags & (OPENS | LATCHED) or (self._passing and not alarm.flickers):
            self.forget(name)
        else:
            self._clear(alarm)  # the cause may be only hidden, and has been answered if it is

    def forget(self, name: str) -> None:
        """Start afresh with an alarm whose cause has just been removed."""
        if name in self._watched:
            self._clear(self._watched.pop(name))
