"""A trace through this board's own firmware and table, on a spare controller with no pins."""

from flocboard.compat import const
from flocboard.errors import Refused, bounded
from flocboard.quantities import AUTO
from flocboard.requests.preview import spare_controller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App
    from flocboard.control.controller import Controller

LEASE_S = 10
_MOST_STEPS = const(20)  # a request, so that the real control step is never kept waiting


class Rehearsal:
    def __init__(self, app: "App") -> None:
        fresh: dict = {"mode": AUTO, "calibrations": {}, "entered": {}, "jars": []}
        fresh["blind_mg_l"] = None
        self.controller = spare_controller(app, app.configured().settings, fresh)
        self.signals: dict = {}
        self.lease_s = app.clock.s + LEASE_S


def start(app: "App") -> None:
    app.configured()
    app.require_idle("a replay")
    app.rehearsal = Rehearsal(app)
    app.journal.event("replay", "started")


def run(app: "App", signals: dict, seconds: int) -> dict:
    """Change these signals, and hold them all for that long. `left_s` says what remains to run.

    A lab input's signal, or an entered flow's, is its value.
    """
    rehearsal = app.rehearsal
    if not rehearsal:
        raise Refused("The board has left the replay. Start it again.")
    rehearsal.lease_s = app.clock.s + LEASE_S
    left_s = int(bounded(seconds, 0, 1e8, "The time in seconds"))
    controller = rehearsal.controller
    clock = controller.clock
    for name, signal in signals.items():
        if name not in app.wiring.signals and name not in controller.inputs:
            raise Refused(f"{name} is not a signal of this site.")
        if signal is not None and not isinstance(signal, bool):
            bounded(signal, -1e9, 1e9, name)
        if name in app.wiring.signals:
            rehearsal.signals[name] = signal
        elif signal is not None:
            enter(controller, name, signal)
    for steps, stride_s in enumerate(clock.strides(left_s)):
        if steps == _MOST_STEPS:
            break
        clock.advance(stride_s * 1000)
        controller.step(rehearsal.signals, stride_s * 1000, [])
        left_s -= stride_s
    mg_l, duty = controller.coagulant.dose_mg_l, controller.coagulant.pump.duty
    alarms = sorted(alarm.name for alarm in controller.alarms.raised())
    return {"left_s": left_s, "dose_mg_l": mg_l, "duty": duty, "alarms": alarms}


def enter(controller: "Controller", name: str, value: float) -> None:
    """A lab value or an entered flow from a trace, which is neither saved nor logged."""
    controller.state["entered"][name] = {"value": value, "at_s": controller.clock.s, "unix_s": None}


def end(app: "App") -> None:
    if app.rehearsal:
        app.rehearsal = None
        app.journal.event("replay", "ended")
