"""A trace through this board's own firmware and table, on a spare controller with no pins."""

from flocboard.compat import const
from flocboard.errors import Refused, bounded, named
from flocboard.quantities import AUTO
from flocboard.station.spare import Rehearsal, spare_controller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.requests.request import Request

LEASE_S = 10
_MOST_STEPS = const(20)  # a request, so that the real control step is never kept waiting


def start(request: "Request") -> None:
    station = request.station
    settings = station.configured().settings
    request.require_idle("replay")
    fresh: dict = {"mode": AUTO, "calibrations": {}, "entered": {}}
    spare = spare_controller(settings, station.table, station.state, fresh, station.clock)
    station.rehearsal = Rehearsal(spare, station.clock.s + LEASE_S)
    station.journal.event("replay", "started")


def run(request: "Request", signals: dict, seconds: int) -> dict:
    """Change these signals, and hold them all for that long. `left_s` says what remains to run.

    A lab input's signal, or an entered flow's, is its value.
    """
    station, rehearsal = request.station, request.station.rehearsal
    if not rehearsal:
        raise Refused("replay_ended")
    rehearsal.until_s = station.clock.s + LEASE_S
    left_s = int(bounded(seconds, 0, 1e8, "seconds", "s"))
    controller, wired = rehearsal.controller, station.wiring.signals
    clock = controller.clock
    for name, signal in signals.items():
        if signal is not None and not isinstance(signal, bool):
            bounded(signal, -1e9, 1e9, "signals." + name)
        if name in wired:
            rehearsal.signals[name] = signal
        elif named(controller.inputs, name, "signals", "signal") and signal is not None:
            controller.entries.enter(name, signal)
    for steps, stride_s in enumerate(clock.strides(left_s)):
        if steps == _MOST_STEPS:
            break
        clock.advance(stride_s * 1000)
        controller.step(rehearsal.signals, stride_s * 1000)
        left_s -= stride_s
    mg_l, duty = controller.coagulant.dose_mg_l, controller.coagulant.pump.duty
    alarms = sorted(alarm.name for alarm in controller.alarms.raised())
    return {"left_s": left_s, "dose_mg_l": mg_l, "duty": duty, "alarms": alarms}


def end(request: "Request") -> None:
    if request.station.rehearsal:
        request.station.rehearsal = None
        request.station.journal.event("replay", "ended")
