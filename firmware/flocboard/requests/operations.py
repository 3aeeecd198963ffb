"""Setting the mode and answering alarms. USB, Modbus and the panel all come through here.

A command checks everything first, so a refusal changes nothing, and then takes a control step, so
the change is at the pins and in the status by the time that it is acknowledged.
"""

from flocboard.errors import NeedsConfirming, Refused, bounded, confirm_ratio, named
from flocboard.quantities import HAND, MODES, OFF, SHADOW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App

HAND_S = 1800


def set_mode(
    app: "App",
    mode: str,
    dose_mg_l: float | None = None,
    seconds: int | None = None,
    sure: bool = False,
) -> None:
    controller, detail = app.configured(), mode
    old = controller.mode
    if mode not in MODES:
        raise Refused(f"The mode must be one of {', '.join(MODES)}.")
    if mode == SHADOW and app.is_dosing() and not sure:
        raise NeedsConfirming(
            "Shadow stops the pumps and leaves the plant running, so other equipment must dose."
        )
    if mode == HAND:
        controller.hand = _hand(app, dose_mg_l, seconds, sure)
        detail = f"hand at {controller.hand[0]:.4g} mg/L for {controller.hand[1] - app.clock.s} s"
    elif mode == old and not (controller.drawdown or app.recorder.failed):
        return
    else:
        controller.hand = None
        app.state["mode"] = mode
    controller.drawdown = app.rehearsal = None
    app.audit("mode", detail, "mode", old, mode)
    app.step_for_person()  # before saving, so that Off stops the pump even if the flash has failed
    if old == OFF != mode:
        controller.alarms.acknowledge("undosed")
        app.step()
    if mode != HAND:  # which no reboot keeps
        app.require_saved(f"The mode {mode}")


def _hand(app: "App", mg_l: float | None, seconds: int | None, sure: bool) -> tuple[float, int]:
    controller = app.configured()
    coagulant, longest_s = controller.coagulant, controller.settings["timing"]["hand_max_s"]
    present = coagulant.dose_mg_l or coagulant.target_mg_l or coagulant.min_mg_l
    mg_l = present if mg_l is None else mg_l
    bounded(mg_l, coagulant.min_mg_l, coagulant.max_mg_l, "The dose in mg/L")
    seconds = min(HAND_S, longest_s) if seconds is None else seconds
    seconds = int(bounded(seconds, 1, longest_s, "The time in Hand, in seconds,"))
    if not sure:
        confirm_ratio("the coagulant dose", present, mg_l, "mg/L")
    return mg_l, app.clock.s + seconds


def acknowledge(app: "App", name: str | None = None) -> None:
    """Answer one alarm or all."""
    controller = app.configured()
    alarms = controller.alarms
    open_to = dict.fromkeys(alarms.calling + [alarm.name for alarm in alarms.raised()])
    if name is not None:
        named(open_to, name, "an alarm")
    for each in sorted(open_to) if name is None else [name]:
        alarm = alarms.get(each)
        if each in alarms.calling or not (alarm and alarm.acknowledged):
            app.audit("acknowledged", each)
        alarms.acknowledge(each)
    for chemical in controller.chemicals.values():
        if name in (None, chemical.daily_alarm) and chemical.total.day_ml > chemical.daily_max_ml:
            chemical.total.restart_day()
            alarms.forget(chemical.daily_alarm)
    app.step_for_person()
