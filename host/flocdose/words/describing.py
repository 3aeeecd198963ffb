"""A board's status in an operator's words.

A board that has yet to be upgraded lacks the newer keys, and is described without them.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import TYPE_CHECKING

from flocboard.model.grade import CLASS_NAMES
from flocboard.quantities import QUANTITIES, SHADOW, quantity_of
from flocdose.alarms import kind_of
from flocdose.units import Units
from flocdose.wording import counted, duration, printable
from flocdose.words.advice import words

if TYPE_CHECKING:
    from flocdose.jobs.changes import Change

Rows = Iterator[tuple[str, str]]

_SOURCES = {
    "model": "from the model",
    "hold": "held at its last good value",
    "fallback": "the fallback dose",
    "jar": "from a jar test, for want of turbidity",
    "hand": "set by hand",
    "ratio": "in ratio to another pump",
    "fixed": "a fixed dose",
}
# In order: the key in a pump's status, the stage's name, and what is said if it moves the dose.
_STAGES = (
    ("model_mg_l", "model", ""),
    ("storm_mg_l", "storm", "the storm"),
    ("jar_mg_l", "jar tests", "a jar test"),
    ("trim_mg_l", "trim", "the trim"),
    ("target_mg_l", "limits", "the site's limits"),
    ("dose_mg_l", "ramp", ""),
    ("fed_mg_l", "pump", ""),
)
TRIM_STATES = {
    "trimming": "following the settled water",
    "waiting": "held until water that it has dosed reaches the meter",
    "limit": "at its limit",
    "testing": "trying a smaller dose, in case of an overdose",
    "backed_off": "backed off after an overdose",
    "doubting": "doubting a meter that reads very low",
    "blind": "with no settled-water reading to follow",
}


def unit_of(name: str) -> str:
    """An input's standard unit. A pH, or a name that is no known quantity, is a plain number."""
    quantity = quantity_of(name)
    return QUANTITIES[quantity][0] if quantity in QUANTITIES and quantity != "ph" else ""


def reading_text(name: str, value: float | None, units: Units) -> str:
    return "no reading" if value is None else units.text(value, unit_of(name), 5)


def model_text(status: dict) -> str:
    known = [status.get("model_name"), status.get("model_date")]
    about = printable(", ".join(filter(None, known)))
    return f"{status['model']} ({about})" if about else status["model"] or "none"


def describe(status: dict) -> str:
    units = Units.of(status)
    rows = [*_state(status), *_water(status, units), *_dosing(status, units)]
    if heap := status.get("free_heap"):
        rows.append(("Free heap", f"{heap / 1024:.0f} KB"))
    rows.append(("Alarms", str(len(_alarm_names(status)) or "none")))

    width = max(len(label) for label, _ in rows)
    lines = ["SIMULATED board: these readings are not real."] if status["simulated"] else []
    lines += [f"{label:<{width}}  {text}" for label, text in rows]
    return "\n".join(map(printable, [*lines, *_alarms(status)]))


def _state(status: dict) -> Rows:
    if status.get("plant"):
        yield "Plant", status["plant"]
    left = f", for {duration(status['hand_left_s'])} more" if status["hand_left_s"] else ""
    yield "Mode", status["mode"].capitalize() + left
    if "calling" in status:
        why = ", ".join(status["calls"])
        yield "Calling", f"YES, for {why}" if status["calling"] else "nobody"
    why = f", for {', '.join(status['opens'])}" if status.get("opens") else ""
    opened = f"OPEN: asking the plant to stop{why}"
    yield "Healthy contact", "closed" if status["healthy"] else opened
    yield "Model", model_text(status)


def _water(status: dict, units: Units) -> Rows:
    yield "Flow", reading_text("flow", status["flow_m3_h"], units)
    if left_s := status.get("settling_s"):
        yield "Probes", f"settling after a start: the dose follows them in {left_s} s"
    for name, value in sorted(status["readings"].items()):
        yield name, reading_text(name, value, units)
    for name, value in sorted(status["estimates"].items()):
        text = "an input is missing" if value is None else f"{value:.3g} (estimate)"
        if name in status["classes"]:
            text += f"; worst-indicator class {CLASS_NAMES[status['classes'][name]]}"
        yield name, text


def _dosing(status: dict, units: Units) -> Rows:
    for name, pump in sorted(status["pumps"].items()):
        yield name, _dose(pump, units, status["mode"] == SHADOW)
        if "fed_mg_l" in pump:
            yield "  stages", _stages(pump)
        if pump.get("standby"):
            yield "  standby", "the standby pump is the one in service"
        day, total = (units.shown(pump[key] / 1000, "L") for key in ("day_ml", "total_ml"))
        yield "  used", f"{day:.3f} {units.label('L')} in 24 h, {total:.3f} in all"
        if stock := status.get("stock", {}).get(name):
            yield "  stock", _stock(stock, units)
    if trim := status.get("trim"):
        state = TRIM_STATES.get(trim["state"], trim["state"])
        yield "Trim", f"x {trim['factor']:.2f} for {trim['target_ntu']:g} NTU, {state}"
    if jar := status["jar"]:
        yield "Last jar test", f"{jar['dose_mg_l']:.4g} mg/L, {duration(jar['age_s'])} ago"


def _stages(pump: dict) -> str:
    # Where the dose does not come down the model's chain, its source takes the limits' place.
    setter = {"target_mg_l": pump["source"]} if pump["source"] not in ("model", "hold") else {}
    stages = [
        f"{setter.get(key, label)} {pump[key]:.4g}"
        for key, label, _ in _STAGES
        if pump[key] is not None
    ]
    return " > ".join(stages) + " mg/L"


def _dose(pump: dict, units: Units, shadow: bool) -> str:
    source, target = _source(pump), pump["target_mg_l"]
    if not pump["dose_mg_l"]:
        return f"stopped; would dose {target:.4g} mg/L, {source}"
    if shadow:
        feed = (
            f"; would feed {units.text(l_h, 'L/h', 3)}" if (l_h := pump.get("wanted_l_h")) else ""
        )
        return f"not driven; would dose {pump['dose_mg_l']:.4g} mg/L, {source}{feed}"
    moving = f", moving to {target:.4g}" if _differ(target, pump["dose_mg_l"]) else ""
    fed_mg_l = pump.get("fed_mg_l", pump["dose_mg_l"])
    short = f", which gives ONLY {fed_mg_l:.4g} mg/L" if fed_mg_l < 0.99 * pump["dose_mg_l"] else ""
    return (
        f"dose {pump['dose_mg_l']:.4g} mg/L{moving}, {source}; "
        f"{units.text(pump['feed_l_h'], 'L/h', 3)} at duty {pump['duty']:.1%}{short}"
    )


def _source(pump: dict) -> str:
    if pump["source"] != "model":
        return _SOURCES[pump["source"]]
    if "jar_mg_l" not in pump:
        return "from the model and any jar test"
    if moved := movers(pump):
        return f"the model's {pump['model_mg_l']:.4g} moved by {' and '.join(moved)}"
    return _SOURCES["model"]


def movers(pump: dict) -> list[str]:
    """The stages that have moved a dose from the model's."""
    found, before = [], pump["model_mg_l"]
    for key, _, mover in _STAGES:
        # Between a change and the next control step, the model has given no dose yet.
        if mover and None not in (before, pump.get(key)):
            found += [mover] * _differ(before, pump[key])
            before = pump[key]
    return found


def _differ(one: float, other: float) -> bool:
    return f"{one:.4g}" != f"{other:.4g}"


def _stock(stock: dict, units: Units) -> str:
    if stock["litres"] is None:
        return "unknown until a refill is recorded"
    days = "" if stock["days_left"] is None else f", for about {stock['days_left']:.1f} days"
    return f"{units.text(stock['litres'], 'L')} left{days}"


def _alarm_names(status: dict) -> list[str]:
    """An alarm whose cause has gone is still listed while it calls, or holds the contact open."""
    return list(
        dict.fromkeys([*status.get("opens", ()), *status.get("calls", ()), *status["alarms"]])
    )


def _alarms(status: dict) -> Iterator[str]:
    for name in _alarm_names(status):
        said = words(name, status.get("language") or "en")
        state = ", now over" if name not in status["alarms"] else ""
        if name not in [*status["unacknowledged"], *status.get("calls", ())]:
            state += ", acknowledged"
        severity = "unknown"
        with suppress(KeyError):  # of newer firmware
            severity = kind_of(name)[1]
        yield f"  {name} ({severity}{state}): {said.title}"
        yield f"    {said.meaning}"
        yield f"    {said.action}"


def describe_change(change: "Change", units: Units) -> list[str]:
    def feed(pump: dict) -> str:
        lacking = pump["source"] == "fallback"
        note = "; fallback dose, for want of a model or a probe" if lacking else ""
        return f"{pump['dose_mg_l']:.4g} mg/L ({units.text(pump['feed_l_h'], 'L/h', 3)}{note})"

    before, after = change.report["before"], change.report["after"]
    lines = [
        *map(printable, change.differences),
        *["For the water now at the probes:"] * bool(after),
    ]
    for name in sorted(after):
        old = f"old {feed(before[name])}, " if name in before else ""
        lines.append(f"  {name}: {old}new {feed(after[name])}")
    if dropped := list(lapsed(change.report)):
        lines.append(f"These lose their meaning, and are dropped: {', '.join(dropped)}.")
    return lines


def lapsed(report: dict) -> Iterator[str]:
    yield from (f"the calibration of {name}" for name in report["lapsed"])
    yield from (f"the value entered for {name}" for name in report.get("lapsed_values", ()))
    if report.get("lapsed_jars"):
        yield counted(report["lapsed_jars"], "jar test")
