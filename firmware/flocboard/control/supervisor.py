"""Is this water getting what it needs, and does someone know if not?

The supervisor takes no part in choosing the dose. It looks at what the pumps give, whatever the
reason for it, and sets the two relays.
"""

from flocboard.contract.alarms import OPENS_UNANSWERED, Kind, kind_of
from flocboard.control.alarms import Alarms
from flocboard.control.flow_switch import FlowSwitch
from flocboard.control.runs import Runs
from flocboard.quantities import COAGULANT, OFF, SHADOW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from flocboard.clock import Clock
    from flocboard.contract.settings import Timing
    from flocboard.control.chemical import Chemical
    from flocboard.control.flow import Flow
    from flocboard.control.limits import Limit

ENOUGH = 0.75  # of what the water needs
_SHORT, _FAR_SHORT = 0.98, 0.85  # max_mg_l as a share of that need: a notice, and a call


class Supervisor:
    def __init__(
        self,
        timing: "Timing",
        flow: "Flow",
        chemicals: "dict[str, Chemical]",
        limits: "list[Limit]",
        clock: "Clock",
        event: "Callable[..., None]",
    ) -> None:
        self._timing, self._flow, self._chemicals, self._clock = timing, flow, chemicals, clock
        self.limits, self.runs = limits, Runs(clock)
        self.switches = [
            FlowSwitch(chemical, timing["no_chemical_s"], clock)
            for chemical in chemicals.values()
            if "chemical_flow_pin" in chemical.spec
        ]
        site_kinds = _vital_kinds(chemicals[COAGULANT])
        site_kinds.update({limit.alarm: limit.kind for limit in limits})
        self.alarms = Alarms(timing, site_kinds, clock, event)
        self.healthy = False

    def watch(self, mode: str, signals: dict) -> None:
        """Add its own conditions to those of this step, and settle the alarms and the contact."""
        flow, alarms = self._flow, self.alarms
        undosed = flow.passing and mode != SHADOW and self._watch_water(mode)
        for chemical in self._chemicals.values():
            self._watch_chemical(chemical)
        for switch in self.switches:
            switch.watch(signals, mode == SHADOW, alarms)
        for limit in self.limits:
            limit.watch(flow, alarms)
        self.runs.watch(flow, mode != OFF, alarms)
        well = alarms.update(flow.passing)
        # An open contact does not close, even for the alarm's delay, on undosed water.
        self.healthy = mode == SHADOW or (well and (self.healthy or not undosed))

    def _watch_water(self, mode: str) -> bool:
        """Compare the coagulant given with what the water needs. True if it gets none."""
        coagulant = self._chemicals[COAGULANT]
        if mode == OFF or coagulant.pump.pause_s() > self._timing["alarm_delay_s"]:
            self.alarms.see("undosed")
            return True
        needed_l_h = coagulant.needed_mg_l * self._flow.passing_m3_h * coagulant.l_per_g
        if coagulant.pump.feed_l_h < ENOUGH * needed_l_h:
            self.alarms.see("underdosed")
            if coagulant.dose_mg_l != coagulant.target_mg_l:
                self._clock.wake_in(1)  # the ramp may end it at any moment
        return False

    def _watch_chemical(self, chemical: "Chemical") -> None:
        pump, alarms = chemical.pump, self.alarms
        if chemical.law:
            if self._flow.passing:
                chemical.law.watch_ranges(alarms)
        elif chemical.spec["follow"] == "model":
            alarms.see("no_model")
        if chemical.wanted_l_h > pump.capacity_l_h:
            alarms.see(chemical.name + ".underfeed")
        if not pump.duty:
            return
        if chemical.max_mg_l < _SHORT * chemical.needed_mg_l:
            urgent = chemical.max_mg_l < _FAR_SHORT * chemical.needed_mg_l
            alarms.see(chemical.name + ".ceiling", urgent)
        left_ml = chemical.daily_max_ml - chemical.total.day_ml
        if left_ml < 0:
            alarms.see(chemical.daily_alarm)
        else:
            self._clock.wake_in(1 + int(left_ml * 3.6 / pump.capacity_l_h))


def _vital_kinds(coagulant: "Chemical") -> "dict[str, Kind]":
    """Losing a vital input leaves the dose unknown, so the contact opens if nobody answers."""
    found = {}
    for item in coagulant.law.vital if coagulant.law else ():
        for usual in map(kind_of, ("fault", "expired", "erratic")):
            found[item.name + "." + usual.name] = Kind(
                usual.name,
                usual.urgency,
                usual.category,
                usual.flags | OPENS_UNANSWERED,
                usual.delay,
                usual.bit,
            )
    return found
