"""Jar tests."""

from flocboard.control.entries import stamp
from flocboard.control.jar import KEPT
from flocboard.control.recent import LONGEST_S, SLOT_S
from flocboard.control.signals import plausible_range
from flocboard.errors import Refused, bounded, named
from flocboard.quantities import COAGULANT, DOSE_UNIT, unit_of
from flocboard.storage.journal import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.contract.state import JarTest
    from flocboard.control.law import DoseLaw
    from flocboard.requests.request import Request
    from flocboard.station.station import Station

SAME_SAMPLE_S = 600  # a second jar test for water this close in time corrects the first


def add_jar(
    request: "Request", dose_mg_l: float, ago_s: int = 0, readings: dict | None = None
) -> dict:
    station = request.station
    coagulant = station.configured().coagulant
    law = coagulant.law
    bounded(dose_mg_l, coagulant.min_mg_l, coagulant.max_mg_l, "dose_mg_l", DOSE_UNIT)
    ago_s = int(bounded(ago_s, 0, LONGEST_S, "ago_s", "s"))
    if not law:
        raise Refused("fixed_dose")
    request.require_unmoved("jar")
    # With the turbidimeter lost, the test is all that is known of the water, so it is the dose.
    blind = any(item.lost.s and not item.ok for item in law.vital)
    water = _sampled_water(station, law, ago_s, readings or {}, blind)

    jar: Any = stamp(station.clock, ago_s)
    jar["dose"], jar["readings"] = dose_mg_l, {name: short(water[name]) for name in water}
    jars = station.store.jars
    others = [old for old in jars if abs(old["at_s"] - jar["at_s"]) > SAME_SAMPLE_S]
    replaced = [old for old in jars if old not in others]
    if len(replaced) == 1 and replaced[0]["dose"] == dose_mg_l and not (readings or blind):
        return {"replaced": False, "readings": replaced[0]["readings"]}
    standing = sorted(others + [jar], key=lambda each: each["at_s"])[-KEPT:]
    blind_mg_l = dose_mg_l if blind else station.state["blind_mg_l"]
    request.confirm_ratio("dose_mg_l", COAGULANT, coagulant.target_mg_l, dose_mg_l, DOSE_UNIT)
    request.confirm_effect({"blind_mg_l": blind_mg_l}, standing)

    fields = [("replaces", len(replaced)), ("dose", dose_mg_l)] + sorted(jar["readings"].items())
    station.recorder.record("jars", fields + _foreseen(station, law, jar, others), ago_s)
    station.state["day"]["jars"] += 0 if replaced else 1
    _replace(request, standing, blind_mg_l, f"{dose_mg_l:.4g} mg/L, {ago_s} s ago", dose_mg_l)
    return {"replaced": bool(replaced), "readings": jar["readings"]}


def clear_jars(request: "Request") -> None:
    request.station.configured()
    request.require_unmoved("jar")
    request.confirm_effect({"blind_mg_l": None}, [])
    _replace(request, [], None, "correction cleared", None)


def _replace(
    request: "Request", jars: "list[JarTest]", blind_mg_l: float | None, detail: str, new: object
) -> None:
    station = request.station
    old = station.store.jars[-1]["dose"] if station.store.jars else None
    station.store.set_jars(jars)
    station.state["blind_mg_l"] = blind_mg_l
    station.configured().learn(jars)
    request.commit("jar", "jar test", detail, "jar", old, new)


def _sampled_water(
    station: "Station", law: "DoseLaw", ago_s: int, given: dict, blind: bool
) -> dict:
    controller = station.configured()
    water = {name: item.value for name, item in controller.inputs.items() if item.trusted}
    if ago_s >= SLOT_S // 2:
        water = station.recent.at(station.clock.s - ago_s)
    for name, value in given.items():
        spec = named(controller.inputs, name, "readings", "input").spec
        low, high = plausible_range(name, spec)
        water[name] = bounded(value, low, high, "readings." + name, unit_of(name, spec))
    for item in law.inputs:
        if item.name in water:
            continue
        if item not in law.vital and not item.ok:  # the model is doing without it too
            water[item.name] = law.stand_in(item, controller.settings["timing"]["hold_s"])
        elif not blind:
            raise Refused("no_reading", "readings", name=item.name)
    return water


def _foreseen(
    station: "Station", law: "DoseLaw", jar: "Any", earlier: "list[JarTest]"
) -> list[tuple]:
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
        ("model", station.table.id),
        ("basis", station.state["meanings"]["dose"][1]),
    ]
