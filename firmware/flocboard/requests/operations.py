"""Setting the mode and answering alarms."""

from flocboard.control.entries import HAND_DOSE
from flocboard.errors import bounded, named
from flocboard.quantities import COAGULANT, DOSE_UNIT, HAND, MODES, OFF, SHADOW

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.requests.request import Request

HAND_S = 1800


def set_mode(
    request: "Request", mode: str, dose_mg_l: float | None = None, seconds: int | None = None
) -> None:
    station = request.station
    controller, detail = station.configured(), mode
    old = controller.mode
    named(dict.fromkeys(MODES), mode, "mode", "mode")
    if mode == old != HAND and not (controller.drawdown or station.recorder.change_unsaved):
        return
    request.require_unmoved("mode")
    if mode == SHADOW and station.is_dosing():
        request.confirm("shadow_stops_dosing")
    if mode == HAND:
        mg_l, for_s = _checked_hand(request, dose_mg_l, seconds)
        controller.entries.enter(HAND_DOSE, mg_l, request.origin)["for_s"] = for_s
        detail = f"hand at {mg_l:.4g} mg/L for {for_s} s"
        station.journal.event("hand", "", for_s, mg_l, origin=request.origin)
    else:
        controller.entries.remove(HAND_DOSE)
        station.state["mode"] = mode
    controller.drawdown = station.rehearsal = None
    if old == OFF != mode:  # even if the contact has stopped the water, which hides the cause
        station.step()
        controller.alarms.acknowledge("undosed")
    controller.alarms.acknowledge("hand.ended")
    request.commit("mode", "mode", detail, "mode", old, mode)


def _checked_hand(request: "Request", mg_l: float | None, seconds: int | None) -> tuple[float, int]:
    controller = request.station.configured()
    coagulant, longest_s = controller.coagulant, controller.settings["timing"]["hand_max_s"]
    present = coagulant.dose_mg_l or coagulant.target_mg_l or coagulant.min_mg_l
    mg_l = present if mg_l is None else mg_l
    bounded(mg_l, coagulant.min_mg_l, coagulant.max_mg_l, "dose_mg_l", DOSE_UNIT)
    seconds = min(HAND_S, longest_s) if seconds is None else seconds
    seconds = int(bounded(seconds, 1, longest_s, "seconds", "s"))
    request.confirm_ratio("dose_mg_l", COAGULANT, present, mg_l, DOSE_UNIT)
    return mg_l, seconds


def acknowledge(request: "Request", name: str | None = None) -> None:
    """Answer one alarm or all. To answer a calibration's notice by name is to say it is done."""
    controller = request.station.configured()
    alarms = controller.alarms
    open_to = dict.fromkeys(alarms.calling + [alarm.name for alarm in alarms.raised()])
    if name is None:
        request.require_unmoved("calls")
    else:
        named(open_to, name, "name", "alarm")
        subject, _, kind = name.partition(".")
        if kind == "calibration_due":
            controller.inputs[subject].in_service.reset()
    for each in sorted(open_to) if name is None else [name]:
        alarm = alarms.get(each)
        if each in alarms.calling or not (alarm and alarm.acknowledged):
            request.station.journal.event("acknowledged", each, origin=request.origin)
        controller.acknowledge(each)
    request.take_effect()
