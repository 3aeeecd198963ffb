"""Make a controller's inputs, chemicals and pumps from the settings, the table and the state."""

from collections import OrderedDict

from flocboard.control import totals
from flocboard.control.chemical import Chemical
from flocboard.control.controller import Controller
from flocboard.control.inputs import LabValue
from flocboard.control.law import DoseLaw, Law
from flocboard.control.probes import Probe
from flocboard.control.pump import Pump
from flocboard.drivers.devices import pumps_of
from flocboard.quantities import COAGULANT, PUMPS
from flocboard.storage import ages

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from flocboard.clock import Clock
    from flocboard.model.table import Table


def new_controller(
    settings: dict, table: "Table", state: dict, clock: "Clock", event: "Callable[..., None]"
) -> Controller:
    """A controller that carries on from the state."""
    controller = Controller(settings, state, clock, event)
    refit(controller, settings, table)
    controller.alarms.recall(state)
    for name, item in controller.inputs.items():
        item.recall(state["inputs"].get(name, {}))
        item.value = item.good or 0.0
        if isinstance(item, Probe) and item.good is not None:
            controller.before_outage[name] = item.good
    return controller


def refit(controller: Controller, settings: dict, table: "Table") -> None:
    """Take new settings, calibrations, jar tests or a table, keeping all that still holds."""
    controller.settings = settings
    controller.flow.configure(settings)
    _fit_inputs(controller, settings["inputs"])
    outputs = {output.name: output for output in table.outputs}
    _fit_chemicals(controller, settings["pumps"], outputs)
    laws: dict[str, Law] = {
        each.law.output.name: each.law for each in controller.chemicals.values() if each.law
    }
    controller.estimates = [
        Law(outputs[name], controller.inputs) for name in sorted(outputs) if name not in laws
    ]
    laws.update({law.output.name: law for law in controller.estimates})
    limits = [
        (name + ".limit", limit, controller.inputs.get(name), laws.get(name))
        for name, limit in settings["limits"].items()
    ]
    controller.supervisor.configure(settings, controller.chemicals, limits)
    controller.undated_until_s = _undated_until_s(controller)
    if controller.drawdown and controller.drawdown[0] not in controller.pumps:
        controller.drawdown = None


def _fit_inputs(controller: Controller, specs: dict) -> None:
    before, controller.inputs = controller.inputs, {"flow": controller.flow}
    controller.flow.needed = False
    for name, spec in specs.items():
        item = old = before.get(name)
        if old is None or old.spec != spec:
            if spec["kind"] == "lab":
                item = LabValue(name, spec, controller.clock, controller.state)
            else:
                item = Probe(name, spec, controller.clock)
            controller.before_outage.pop(name, None)
            if old and not old.ok and old.spec.get("unit") == spec.get("unit"):
                item.recall(old.kept())  # a held dose outlasts a change to the lost probe
        controller.inputs[name] = item
    # Temperature first, since others are compensated by it.
    order = sorted(specs, key=lambda name: (name != "temperature", name))
    controller.probes = [controller.inputs[name] for name in order]
    for probe in controller.probes:
        probe.needed = False
        if isinstance(probe, Probe):
            probe.gain, probe.offset = _calibration(controller, probe.name, (1.0, 0.0))
            compensated = probe.spec.get("compensate")
            probe.thermometer = controller.inputs["temperature"] if compensated else None


def _fit_chemicals(controller: Controller, specs: dict, outputs: dict) -> None:
    before, old_pumps, state = controller.chemicals, controller.pumps, controller.state
    controller.chemicals, controller.pumps = OrderedDict(), {}
    for name in PUMPS:
        if name not in specs:
            continue
        spec = specs[name]
        total = state["totals"].setdefault(name, totals.blank())
        chemical = before.get(name) or Chemical(name, controller.clock, total)
        chemical.configure(spec, controller.flow.nominal_m3_h)
        chemical.leader = controller.chemicals[spec["leader"]] if "leader" in spec else None
        chemical.pumps = []
        for pump_name, fault_alarm, pump_spec in pumps_of(name, spec):
            pump = old_pumps.get(pump_name) or Pump(pump_name, fault_alarm)
            pump.configure(pump_spec, _calibration(controller, pump_name, pump_spec["curve"]))
            chemical.pumps.append(pump)
            controller.pumps[pump_name] = pump
        # A feature puts its standby and its trim back when it is configured in turn.
        chemical.pump, chemical.trim = controller.pumps[name], None
        output = outputs.get(spec.get("output"))
        law = chemical.law = DoseLaw(output, controller.inputs, spec) if output else None
        for item in law.inputs if law else ():
            item.needed = True
        if law and name == COAGULANT:
            law.correction = law.correction_from(state["jars"])
        controller.chemicals[name] = chemical


def _calibration(controller: Controller, name: str, default: "Any") -> "Any":
    stored = controller.state["calibrations"].get(name)
    return stored["result"] if stored else default


def _undated_until_s(controller: Controller) -> int:
    """When the last jar test or lab value of unknown age will have gone out of use."""
    state, law, specs = controller.state, controller.coagulant.law, controller.settings["inputs"]
    lives = [
        (each, specs[n].get("valid_s", 0)) for n, each in state["entered"].items() if n in specs
    ]
    if law and law.correction:
        lives.append((state["jars"][-1], int(law.correction.life_s)))
    return max([0] + [each["at_s"] + life_s for each, life_s in lives if ages.is_undated(each)])
