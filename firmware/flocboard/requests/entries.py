"""What is measured elsewhere and entered: a flow or a lab value."""

from flocboard.control.entries import Entries
from flocboard.control.flow import ENTERED_KINDS, MOST_NOMINALS
from flocboard.control.signals import plausible_range
from flocboard.errors import Refused, bounded, named
from flocboard.quantities import unit_of
from flocboard.storage.journal import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.requests.request import Request


def enter_flow(request: "Request", m3_h: float, typed: bool = False) -> None:
    """A measurement needs no confirming. A figure that a person has `typed` may be a slip."""
    controller = request.station.configured()
    flow, old = controller.flow, short(controller.flow.value)
    fixed = flow.spec["kind"] == "fixed"
    if flow.spec["kind"] not in ENTERED_KINDS:
        raise Refused("flow_is_measured")
    bounded(m3_h, 0, MOST_NOMINALS * flow.nominal_m3_h, "m3_h", "m3/h")
    if fixed and not m3_h:
        raise Refused("fixed_flow_zero", "m3_h")
    by_person = typed or (fixed and request.origin != "modbus")
    if by_person:
        request.require_unmoved("flow")
    if by_person and m3_h:
        request.confirm_ratio("flow", "flow", flow.value or flow.nominal_m3_h, m3_h, "m3/h")
    controller.entries.enter("flow", m3_h, request.origin)
    if by_person:
        request.commit("flow", "flow entered", f"{m3_h:.5g} m3/h", "flow", old, m3_h)
    else:  # left to the next periodic save, to spare the flash
        request.station.step()


def enter_value(request: "Request", name: str, value: float) -> None:
    """What SCADA writes is a measurement, which needs no confirming and is seldom logged."""
    station = request.station
    controller = station.configured()
    labs = {key: item for key, item in controller.inputs.items() if item.spec["kind"] == "lab"}
    item = named(labs, name, "name", "lab value")
    low, high = plausible_range(name, item.spec)
    bounded(value, low, high, "value", unit_of(name, item.spec))
    before = controller.entries.get(name)
    if before and before.get("origin") == request.origin == "modbus":
        controller.entries.enter(name, value, request.origin)
        return
    request.require_unmoved("value." + name)
    if before:  # with no value before, there is no dose to compare with
        trial = dict(station.state["entered"])
        Entries(trial, station.clock).enter(name, value)
        request.confirm_effect({"entered": trial})
    controller.entries.enter(name, value, request.origin)
    old = short(before["value"]) if before else None
    request.commit("value." + name, "lab value", f"{name} {value:.5g}", name, old, value)
