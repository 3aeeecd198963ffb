"""Build a controller's inputs, chemicals and limits from the settings, the table and the state."""

from collections import OrderedDict

from flocboard.control import totals
from flocboard.control.base import base_of
from flocboard.control.chemical import Chemical
from flocboard.control.flow import Flow, nominal_m3_h
from flocboard.control.inputs import NEEDED, VITAL, WATCHED, LabValue
from flocboard.control.law import DoseLaw, Estimate, Law
from flocboard.control.limits import Limit
from flocboard.control.probes import Probe
from flocboard.control.pump import Pump, pumps_of
from flocboard.quantities import COAGULANT, PUMPS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from flocboard.clock import Clock
    from flocboard.contract.settings import Settings
    from flocboard.contract.state import State
    from flocboard.control.entries import Entries
    from flocboard.model.table import Output


def inputs_of(
    settings: "Settings",
    outputs: "dict[str, Output]",
    state: "State",
    clock: "Clock",
    entries: "Entries",
) -> "dict[str, Any]":
    """The flow, then the temperature, since others are compensated by it, then the rest."""
    roles, specs = _roles(settings, outputs), settings["inputs"]
    inputs: dict[str, Any] = OrderedDict()
    inputs["flow"] = Flow(settings, roles.get("flow", WATCHED), clock, entries)
    for name in sorted(specs, key=lambda name: (name != "temperature", name)):
        spec, role = specs[name], roles.get(name, WATCHED)
        if spec["kind"] == "lab":
            inputs[name] = LabValue(name, spec, role, clock, entries)
        else:
            thermometer = inputs["temperature"] if spec.get("compensate") else None
            calibration = _calibration(state, name, [1.0, 0.0])
            inputs[name] = Probe(name, spec, role, clock, calibration, thermometer)
    return inputs


def _roles(settings: "Settings", outputs: "dict[str, Output]") -> dict[str, int]:
    roles: dict[str, int] = {}
    for name, spec in settings["pumps"].items():
        base = base_of(spec, outputs)
        if base:
            vital = base.vital if name == COAGULANT else ()
            for each in base.inputs:
                roles[each] = max(VITAL if each in vital else NEEDED, roles.get(each, WATCHED))
    return roles


def chemicals_of(
    settings: "Settings",
    outputs: "dict[str, Output]",
    inputs: "dict[str, Any]",
    state: "State",
    clock: "Clock",
) -> dict[str, Chemical]:
    """Each comes after its leader."""
    chemicals: dict[str, Chemical] = OrderedDict()
    for name in PUMPS:
        if name not in settings["pumps"]:
            continue
        spec = settings["pumps"][name]
        pumps = [
            Pump(pump, fault_alarm, own, _calibration(state, pump, own["curve"]))
            for pump, fault_alarm, own in pumps_of(name, spec)
        ]
        base = base_of(spec, outputs)
        law = DoseLaw(base, inputs) if base else None
        leader = chemicals[spec["leader"]] if "leader" in spec else None
        total = totals.Total(state["totals"].setdefault(name, totals.blank()), clock)
        chemicals[name] = Chemical(
            name, spec, pumps, law, leader, total, nominal_m3_h(settings["flow"]), clock
        )
    return chemicals


def laws_of(
    outputs: "dict[str, Output]", chemicals: dict[str, Chemical], inputs: "dict[str, Any]"
) -> dict[str, Law]:
    """By output: the doses' own laws, and an estimate for each output that no pump follows."""
    laws: dict[str, Law] = {
        each.spec["output"]: each.law for each in chemicals.values() if each.law
    }
    for name, output in outputs.items():
        if name not in laws:
            laws[name] = Estimate(output, inputs)
    return laws


def limits_of(
    settings: "Settings",
    inputs: "dict[str, Any]",
    laws: dict[str, Law],
    clock: "Clock",
    event: "Callable[..., None]",
) -> list[Limit]:
    return [
        Limit(name, spec, inputs.get(name), laws.get(name), clock, event)
        for name, spec in sorted(settings["limits"].items())
    ]


def _calibration(state: "State", name: str, default: list) -> list:
    stored = state["calibrations"].get(name)
    return stored["result"] if stored else default
