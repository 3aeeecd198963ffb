"""Try a change on a spare controller, to see what it would do to the feed, and then make it."""

from flocboard.clock import Clock
from flocboard.errors import confirm_ratio
from flocboard.quantities import PERMISSIVE
from flocboard.setup.parts import new_controller
from flocboard.storage.journal import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App
    from flocboard.control.controller import Controller

_COMPARED = (
    ("dose_mg_l", "dose", "mg/L"),
    ("feed_l_h", "feed", "L/h"),
    ("duty", "pump's duty", ""),
    ("fallback_mg_l", "fallback dose", "mg/L"),
)


def spare_controller(app: "App", settings: dict, changes: dict) -> "Controller":
    """A controller on the board's table that drives nothing and keeps nothing."""
    state = dict(app.state)
    state.update({"alarms": {}, "calls": [], "inputs": {}, "totals": {}})
    state.update(changes)
    return new_controller(settings, app.table, state, Clock(app.clock.s), lambda *event: None)


def feeds(app: "App", settings: dict | None, changes: dict) -> dict:
    """Each chemical's feed in Auto for the water at the probes, at nominal flow if none moves."""
    if not settings:
        return {}
    spare, signals = spare_controller(app, settings, changes), dict(app.wiring.signals)
    signals[PERMISSIVE] = True
    flow = spare.flow
    flow.update(signals, [])
    flow.passing = flow.settled = True
    for probe in spare.probes:
        probe.update(signals.get(probe.name), flow, [])
    found = {}
    for name, chemical in spare.chemicals.items():
        spare.aim(chemical)
        mg_l = chemical.dose_mg_l = chemical.target_mg_l
        l_h = mg_l * (flow.value or flow.nominal_m3_h) * chemical.l_per_g
        found[name] = {
            "source": chemical.source,
            "dose_mg_l": short(mg_l),
            "feed_l_h": short(l_h),
            "duty": short(chemical.pump.duty_for(l_h)),
            "fallback_mg_l": chemical.spec.get("fallback_mg_l", 0),
        }
    return found


def confirm_feeds(before: dict, after: dict) -> None:
    for name in sorted(after):
        for key, what, unit in _COMPARED if name in before else ():
            if key != "fallback_mg_l" or before[name][key] * after[name][key]:
                confirm_ratio(f"the {name} {what}", before[name][key], after[name][key], unit)


def confirm_change(app: "App", changes: dict) -> None:
    confirm_feeds(feeds(app, app.settings, {}), feeds(app, app.settings, changes))


def change(app: "App", changes: dict, what: str, detail: str, *audited: object) -> None:
    """Keep changes to the state and put them to work. If the flash fails, nothing has changed."""
    app.recorder.commit(changes)
    app.audit(what, detail, *audited)
    app.activate()
    app.step_for_person()
    app.recorder.flush()


def with_entry(table: dict, name: str, entry: dict | None) -> dict:
    changed = {key: table[key] for key in table if key != name}
    if entry:
        changed[name] = entry
    return changed
