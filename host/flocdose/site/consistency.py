"""Rules that tie settings to each other."""

from flocboard.control.signals import MEASURES, plausible_range, span
from flocboard.drivers.devices import pumps_of
from flocboard.errors import bounded, need
from flocboard.quantities import (
    COAGULANT,
    DOSED_PH,
    PH_PUMP,
    PUMPS,
    QUANTITIES,
    SETTLED,
    quantity_of,
)
from flocdose.site import chemicals

_RESERVED = (*PUMPS, "flow", "run_permissive", "time", "mode", "dose", "duty", "alarms")


def check_site(settings: dict) -> None:
    """Refuse resolved settings that are each in bounds but unsafe or useless together."""
    flow = settings["flow"]
    need(
        flow["kind"] in ("current", "pulses") or "run_permissive_pin" in settings["contacts"],
        "flow.kind gives no way to know that water has stopped. "
        "Use a flow meter, or wire contacts.run_permissive_pin.",
    )
    need(
        flow["nominal"] <= flow.get("at_20ma", flow["nominal"]),
        "flow.nominal is more than the meter's flow.at_20ma. Give both in flow.unit.",
    )
    for name, spec in settings["inputs"].items():
        _check_input(name, spec, settings)
    for name, limit in settings["limits"].items():
        need(
            ("low" in limit or "high" in limit) and limit.get("low", -1e9) < limit.get("high", 1e9),
            f"limits.{name} needs low, high, or both with low the smaller.",
        )
    need(COAGULANT in settings["pumps"], "pumps.coagulant is missing. Every site needs it.")
    for name, spec in settings["pumps"].items():
        _check_pump(name, spec, settings)
    _check_features(settings)


def _check_features(settings: dict) -> None:
    if "trim" in settings:
        need(
            settings["inputs"].get(SETTLED, {}).get("kind", "lab") != "lab",
            f"trim needs a turbidimeter on the settled water. Add [inputs.{SETTLED}].",
        )
        need(
            settings["trim"]["target_ntu"] < settings["limits"].get(SETTLED, {}).get("high", 1e9),
            f"trim.target_ntu must be below limits.{SETTLED}.high.",
        )
    code = settings.get("panel", {}).get("code", "0")
    need(code.isascii() and code.isdigit(), 'panel.code must be 1 to 8 digits, as in "2580".')


def _check_input(name: str, spec: dict, settings: dict) -> None:
    place, kind, quantity = f"inputs.{name}", spec["kind"], quantity_of(name)
    need(name not in _RESERVED, f"{place} has a name that is taken. Rename it.")
    need(
        MEASURES.get(kind, quantity) == quantity,
        f"{place}.kind is {kind}, which measures {MEASURES.get(kind)}. Change one of them.",
    )
    need(
        kind != "sen0189" or settings["site"]["bench"],
        f"{place}.kind is sen0189, which is too coarse to dose drinking water by. "
        "Use a 4-20 mA turbidimeter, or set site.bench = true for a bench rig.",
    )
    if quantity in QUANTITIES:
        unit = QUANTITIES[quantity][0]
        need(spec.get("unit", unit) == unit, f"{place}.unit must be {unit}, and its range too.")
    need(spec.get("low_v", 0) < spec.get("high_v", 1), f"{place}.high_v must be above low_v.")
    low, high = span(spec)
    need(low < high, f"{place} gives the same reading at both ends of its signal. Correct one.")
    low, high = plausible_range(name, spec)
    need(low < high, f"{place}.plausible_high must be above plausible_low.")
    if spec.get("compensate"):
        need(
            quantity in ("ph", "conductivity") and "temperature" in settings["inputs"],
            f"{place}.compensate is for pH or conductivity, and needs [inputs.temperature]. "
            "Add that, or set it to false.",
        )
    need(
        name != SETTLED or "trim" in settings or "high" in settings["limits"].get(SETTLED, ()),
        f"{place} has no use. Add [limits.{SETTLED}] with high, or [trim].",
    )


def _check_pump(name: str, spec: dict, settings: dict) -> None:
    place, low, high = f"pumps.{name}", spec["min_mg_l"], spec["max_mg_l"]
    need(low < high, f"{place}.max_mg_l must be above min_mg_l.")
    need(low or name != COAGULANT, f"{place}.min_mg_l must be above 0: no water may go undosed.")
    for key in ("fallback_mg_l", "dose_mg_l"):
        bounded(spec.get(key, low), low, high, f"{place}.{key}, to be inside the dose limits,")
    need(
        "basis" in spec or settings["site"]["bench"],
        f"{place}.basis is missing. Say what its mg/L are of: product, dry or metal.",
    )
    if spec["follow"] == "ratio":
        need(
            spec["leader"] in settings["pumps"] and PUMPS.index(spec["leader"]) < PUMPS.index(name),
            f"{place}.leader must be another pump of this site, earlier in {', '.join(PUMPS)}.",
        )
    if name == PH_PUMP:
        _check_ph_pump(place, spec, settings)
    else:
        need(spec["follow"] != "ph", f"{place}.follow is ph, which is for {PH_PUMP} only.")
        need(
            spec.get("chemical") not in chemicals.FOR_PH,
            f"{place}.chemical is an acid or an alkali, which is for {PH_PUMP} only.",
        )
    if spec["follow"] == "learned":
        need(name == COAGULANT, f"{place}.follow is learned, which is for {COAGULANT} only.")
        need(
            "turbidity" in settings["inputs"],
            f"{place}.follow is learned, which needs the raw water's [inputs.turbidity].",
        )
    if spec["follow"] == "model" and name != PH_PUMP:
        need(
            "fallback_mg_l" in spec,
            f"{place}.fallback_mg_l is missing. Give the dose to feed while a probe is lost.",
        )
    need(
        spec.get("pulse_ms", 0) * spec.get("strokes_per_minute", 0) <= 20000,
        f"{place}.pulse_ms leaves too little gap at strokes_per_minute. Shorten it.",
    )
    for pump, _, own in pumps_of(name, spec):
        _check_machine(f"pumps.{pump}", own)


def _check_ph_pump(place: str, spec: dict, settings: dict) -> None:
    for key in ("storm_curve", "fallback_mg_l"):
        need(key not in spec, f"{place}.{key} has no use: it is never fed blind. Remove it.")
    need(
        spec.get("chemical") in chemicals.FOR_PH,
        f"{place}.chemical must be one of {', '.join(chemicals.FOR_PH)}.",
    )
    side = "low" if chemicals.is_acid(spec["chemical"]) else "high"
    limit = settings["limits"].get(DOSED_PH, {})
    need(
        settings["inputs"].get(DOSED_PH, {}).get("kind", "lab") != "lab" and side in limit,
        f"{place} would feed {spec['chemical']} blind. "
        f"Add a probe [inputs.{DOSED_PH}], and [limits.{DOSED_PH}] with {side}.",
    )
    if spec["follow"] == "ph":
        need(
            "target_ph" in spec or "output" in spec,
            f"{place}.target_ph is missing. Give it, or the output of a model that gives a pH.",
        )
    if "target_ph" in spec:
        need(
            limit.get("low", 0) < spec["target_ph"] < limit.get("high", 14),
            f"{place}.target_ph must be inside [limits.{DOSED_PH}].",
        )


def _check_machine(place: str, spec: dict) -> None:
    for contact in ("tank_empty", "pump_fault"):
        need(
            contact + "_when" not in spec or contact + "_pin" in spec,
            f"{place}.{contact}_when has no use without {contact}_pin. Give that, or remove it.",
        )
    for key in ("duty_4ma", "duty_20ma"):
        need(
            key not in spec or spec["drive"] == "current",
            f"{place}.{key} has no use when drive is {spec['drive']}. Remove it.",
        )
    need(
        spec.get("duty_4ma", 0) + 0.2 <= spec.get("duty_20ma", 1),
        f"{place}.duty_20ma must be well above duty_4ma.",
    )
