"""What is measured elsewhere and entered: a flow, a lab value or a jar test."""

from flocboard.control.flow import MOST_NOMINALS
from flocboard.control.jar import KEPT
from flocboard.control.recent import LONGEST_S, SLOT_S
from flocboard.control.signals import plausible_range
from flocboard.errors import Refused, bounded, confirm_ratio, named
from flocboard.requests.preview import change, confirm_change, with_entry
from flocboard.storage import ages
from flocboard.storage.journal import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App
    from flocboard.control.law import DoseLaw

SAME_SAMPLE_S = 600  # a second jar test for water this close in time corrects the first


def _entry(app: "App", value: float) -> dict:
    entry = ages.stamp(app.clock)
    entry["value"] = value
    return entry


def enter_flow(app: "App", m3_h: float, sure: bool = False, typed: bool = False) -> None:
    """A measurement needs no confirming. A figure that a person has `typed` may be a slip."""
    flow = app.configured().flow
    fixed, old = flow.spec["kind"] == "fixed", short(flow.value)
    if not fixed and flow.spec["kind"] != "entered":
        raise Refused("This site measures its flow, so a flow cannot be entered.")
    bounded(m3_h, 0, MOST_NOMINALS * flow.nominal_m3_h, "The flow in m3/h")
    if fixed and not m3_h:
        raise Refused("A fixed flow cannot be 0. Stop the plant, or set the mode to Off.")
    by_person = typed or (fixed and app.origin != "modbus")
    if m3_h and by_person and not sure:
        confirm_ratio("the flow", flow.value or flow.nominal_m3_h, m3_h, "m3/h")
    app.state["entered"]["flow"] = _entry(app, m3_h)
    if by_person:
        app.audit("flow entered", f"{m3_h:.5g} m3/h", "flow", old, m3_h)
        app.step_for_person()
        app.require_saved("The flow")
    else:  # left to the next periodic save, to spare the flash
        app.step()


def enter_value(app: "App", name: str, value: float, sure: bool = False) -> None:
    """What SCADA writes is a measurement, which needs no confirming and is seldom logged."""
    inputs = app.configured().inputs
    labs = {key: item for key, item in inputs.items() if item.spec["kind"] == "lab"}
    item = named(labs, name, "a lab value")
    low, high = plausible_range(name, item.spec)
    entry = _entry(app, bounded(value, low, high, name))
    if app.origin == "modbus" and item.ok:
        app.state["entered"][name] = entry
        return
    changes = {"entered": with_entry(app.state["entered"], name, entry)}
    if not sure and item.ok:  # with no value before, there is no dose to compare with
        confirm_change(app, changes)
    change(app, changes, "lab value", f"{name} {value:.5g}", name, short(item.good), value)


def add_jar(
    app: "App", dose_mg_l: float, ago_s: int = 0, readings: dict | None = None, sure: bool = False
) -> dict:
    coagulant = app.configured().coagulant
    law = coagulant.law
    what = "The dose in mg/L, within the site's limits,"
    bounded(dose_mg_l, coagulant.min_mg_l, coagulant.max_mg_l, what)
    ago_s = int(bounded(ago_s, 0, LONGEST_S, "The sample's age in seconds"))
    if not law:
        raise Refused("The coagulant pump follows no model, so there is none to correct.")
    # With the turbidimeter lost, the test is all that is known of the water, so it is the dose.
    blind = any(item.lost_s and not item.ok for item in law.vital)
    water = _sampled_water(app, law, ago_s, readings or {}, blind)

    jar = ages.stamp(app.clock, ago_s)
    jar["dose"], jar["readings"] = dose_mg_l, {name: short(water[name]) for name in water}
    jars = app.state["jars"]
    others = [old for old in jars if abs(old["at_s"] - jar["at_s"]) > SAME_SAMPLE_S]
    replaced = [old for old in jars if old not in others]
    again = len(replaced) == 1 and replaced[0]["dose"] == dose_mg_l
    if again and not (readings or blind or ages.is_void(replaced[0])):
        return {"replaced": False, "readings": replaced[0]["readings"]}
    changes: dict = {"jars": sorted(others + [jar], key=lambda each: each["at_s"])[-KEPT:]}
    if blind:
        changes["blind_mg_l"] = dose_mg_l
    if not sure:
        confirm_ratio("the coagulant dose", coagulant.target_mg_l, dose_mg_l, "mg/L")
        confirm_change(app, changes)
    fields = [("replaces", len(replaced)), ("dose", dose_mg_l)] + sorted(jar["readings"].items())
    fields += _foreseen(app, law, jar, others)
    old = jars[-1]["dose"] if jars else None
    app.state["day"]["jars"] += 0 if replaced else 1
    change(app, changes, "jar test", f"{dose_mg_l:.4g} mg/L, {ago_s} s ago", "jar", old, dose_mg_l)
    app.recorder.record("jars", fields, ago_s)
    return {"replaced": bool(replaced), "readings": jar["readings"]}


def _sampled_water(app: "App", law: "DoseLaw", ago_s: int, given: dict, blind: bool) -> dict:
    controller = app.configured()
    water = {name: item.value for name, item in controller.inputs.items() if item.trusted}
    if ago_s >= SLOT_S // 2:
        water = app.recent.at(app.clock.s - ago_s)
    for name, value in given.items():
        low, high = plausible_range(name, named(controller.inputs, name, "an input").spec)
        water[name] = bounded(value, low, high, name)
    for item in law.inputs:
        if item.name in water:
            continue
        if item not in law.vital and not item.ok:  # the model is doing without it too
            water[item.name] = law.stand_in(item, controller.settings["timing"]["hold_s"])
        elif not blind:
            raise Refused(
                f"The board has no trusted {item.name} for when that water was sampled. "
                "Measure the sample, and give that reading with the test.",
                item.name,
            )
    return water


def _foreseen(app: "App", law: "DoseLaw", jar: dict, earlier: list[dict]) -> list[tuple]:
    """What the model, and the model with the earlier tests, gave for the test's water."""
    values = [jar["readings"].get(name) for name in law.output.inputs]
    model_mg_l = corrected_mg_l = None
    if None not in values:
        model_mg_l = law.predict(values)
        correction = law.correction_from([old for old in earlier if old["at_s"] < jar["at_s"]])
        corrected_mg_l = law.corrected(correction, jar["at_s"], model_mg_l, values)
    return [
        ("model_mg_l", short(model_mg_l)),
        ("corrected_mg_l", short(corrected_mg_l)),
        ("model", app.table.id),
        ("basis", app.state["meanings"]["dose"][1]),
    ]


def clear_jars(app: "App", sure: bool = False) -> None:
    app.configured()
    jars = app.state["jars"]
    changes: dict = {"jars": [], "blind_mg_l": None}
    if not sure:
        confirm_change(app, changes)
    change(
        app, changes, "jar test", "correction cleared", "jar", jars[-1]["dose"] if jars else None
    )
