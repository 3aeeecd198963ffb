"""What the board says about itself."""

from flocboard.model.grade import worst_class
from flocboard.quantities import OFF, SHADOW
from flocboard.storage.journal import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.app import App
    from flocboard.control.chemical import Chemical
    from flocboard.control.controller import Controller


def full_status(app: "App") -> dict:
    """With the free heap, which takes a garbage collection to measure."""
    report = status(app)
    report["free_heap"] = app.board.free_heap()
    return report


def status(app: "App") -> dict:
    site = app.settings["site"] if app.settings else {}
    name, date = app.state["models"].get(app.table.id, (None, None))
    report = {
        "simulated": app.board.simulated,
        "configured": app.controller is not None,
        "plant": site.get("name", ""),
        "units": site.get("units", "metric"),
        "language": site.get("language", "en"),
        "model": app.table.id or None,
        "model_name": name,
        "model_date": date,
        "time": app.clock.unix_s(),
        "boot": app.state["boots"],
        "uptime_s": app.clock.s,
        "stock": {},
        "trim": None,
    }
    report.update(_control(app.controller) if app.controller else _unconfigured())
    for feature in app.features.values():
        feature.report(report)
    return report


def _unconfigured() -> dict:
    report: dict = {"mode": OFF, "dose_mg_l": 0.0, "duty": 0.0, "healthy": False, "calling": True}
    report.update({key: ["not_configured"] for key in ("alarms", "calls", "opens")})
    report.update({key: {} for key in ("readings", "pumps", "estimates", "classes")})
    report.update(dict.fromkeys(("flow_m3_h", "hand_left_s", "jar")))
    report.update({"unacknowledged": [], "flow_unit": "m3/h", "settling_s": 0})
    return report


def _control(controller: "Controller") -> dict:
    now_s, flow, coagulant = controller.clock.s, controller.flow, controller.coagulant
    alarms, jars = controller.alarms, controller.state["jars"]
    opens = [] if controller.mode == SHADOW else sorted(alarms.opening())
    # The contact waits, without the alarm's delay, for the water to be dosed before it closes.
    waiting = [] if controller.healthy or opens or not controller.flow.passing else ["undosed"]
    return {
        "mode": controller.mode,
        "dose_mg_l": short(coagulant.dose_mg_l),
        "duty": short(coagulant.pump.duty),
        "healthy": controller.healthy,
        "opens": opens + waiting,
        "calling": controller.calling,
        "calls": sorted(alarms.calling),
        "alarms": sorted([alarm.name for alarm in alarms.raised()] + waiting),
        "unacknowledged": sorted(each.name for each in alarms.raised() if not each.acknowledged),
        "flow_m3_h": short(flow.value) if flow.ok else None,
        "flow_unit": flow.spec["unit"],
        "settling_s": flow.stale_s if flow.passing else 0,
        "readings": {
            item.name: short(item.value) if item.ok else None for item in controller.probes
        },
        "pumps": {name: _chemical(each) for name, each in controller.chemicals.items()},
        "estimates": {law.output.name: short(law.value) for law in controller.estimates},
        "classes": {
            law.output.name: worst_class(law.output.class_limits, law.water() or ())
            for law in controller.estimates
            if law.output.class_limits and law.water()
        },
        "hand_left_s": controller.hand and controller.hand[1] - now_s,
        "jar": {"dose_mg_l": jars[-1]["dose"], "age_s": now_s - jars[-1]["at_s"]} if jars else None,
    }


def _chemical(chemical: "Chemical") -> dict:
    law, pump = chemical.law, chemical.pump
    return {
        "source": chemical.source,
        "model_mg_l": short(law.value) if law else None,
        "storm_mg_l": short(law.storm_mg_l) if law else None,
        "jar_mg_l": short(chemical.jar_mg_l),
        "trim_mg_l": short(chemical.trim_mg_l),
        "target_mg_l": short(chemical.target_mg_l),
        "dose_mg_l": short(chemical.dose_mg_l),
        "fed_mg_l": short(chemical.fed_mg_l()),
        "wanted_l_h": short(chemical.wanted_l_h),
        "feed_l_h": short(pump.feed_l_h),
        "duty": short(pump.duty),
        "standby": pump.name != chemical.name,
        "day_ml": chemical.total.day_ml,
        "total_ml": chemical.total.record["ml"],
    }
