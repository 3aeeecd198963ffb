"""The state of a new board, and the steps that bring what earlier releases stored up to date."""

from flocboard.control.entries import STOCK
from flocboard.quantities import SETTLED, quantity_of
from flocboard.storage import days

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.contract.settings import Settings
    from flocboard.contract.state import State

FORMAT = 3
_FORMER_OVERRIDE_S = 12 * 3600


def blank() -> "State":
    return {
        "format": FORMAT,
        "serial": 0,
        "boots": 0,
        "stop": None,
        "saved_s": 0,
        "lived_s": 0,
        "unix_s": None,
        "settings": None,
        "table": None,
        "previous": None,
        "previous_settings": None,
        "rejected": None,
        "tests": None,
        "models": {},
        "outputs": [],
        "mode": "off",
        "revision": 0,
        "changed": {},
        "unlogged": [],
        "entered": {},
        "calibrations": {},
        "meanings": {},
        "plc_commands": {},
        "alarms": {},
        "calls": [],
        "alarm_since": {},
        "inputs": {},
        "watchers": {},
        "features": {},
        "totals": {},
        "water_ml": 0,
        "day": days.blank(0, None),
    }


def upgraded(found: "Any") -> "State":
    """A state of any earlier format, in this one. Whatever it lacks takes its default."""
    state: Any = blank()
    state.update(found)
    if state["format"] < 2:
        for name in state.pop("latches", ()):
            state["alarms"][name] = {"raised": True, "opens": True}
            state["calls"].append(name)
    if state["format"] < 3:
        _to_format_3(state)
    state["format"] = FORMAT
    return state


def _to_format_3(state: "Any") -> None:
    state["lived_s"] = state["saved_s"]  # entries were stamped by the last boot's clock
    state["day"]["limits"] = {}
    for record in state["alarms"].values():
        _rename(record, {"tenths": "lasted", "waited_tenths": "waited"})
    for record in state["inputs"].values():
        _rename(record, {"guessed_tenths": "guessed", "doubted": "was_faulty"})
        _rename(record, {"lost_s": "lost", "still_s": "still"}, 10)

    # An entered flow that had already lapsed must not come back.
    entered, flow = state["entered"], state["entered"].get("flow")
    in_use = flow and flow["value"] == state["inputs"].get("flow", {}).get("good")
    if flow and not in_use and state["saved_s"] - flow["at_s"] > _FORMER_OVERRIDE_S:
        del entered["flow"]
    for stamped in list(entered.values()) + state.get("jars", []):
        stamped.pop("outage", None)
    blind_mg_l = state.pop("blind_mg_l", None)
    for number, jar in enumerate(state.get("jars", []), 1):
        jar["id"] = number
        if blind_mg_l and number == len(state["jars"]):
            jar["blind"] = True

    features = state["features"]
    state["plc_commands"] = features.get("modbus", {}).pop("commands", {})
    for name, tank in features.get("tank", {}).get("tanks", {}).items():
        empty_ml = tank.pop("empty_ml")
        if empty_ml is not None:
            entered[name + STOCK] = {"value": empty_ml, "at_s": state["lived_s"], "unix_s": None}


def _rename(record: dict, names: dict[str, str], factor: int = 0) -> None:
    for old, new in names.items():
        if old in record:
            record[new] = record.pop(old) * factor if factor else record.pop(old)


def complete_settings(settings: "Settings") -> None:
    """Give settings that an earlier release stored the defaults of the keys that they lack."""
    settings.setdefault("derived", {})
    settings["timing"].setdefault("recall_s", 4 * 3600)
    settings["timing"].setdefault("start_s", 90)
    for name, limit in settings["limits"].items():
        limit.setdefault("action", "stop" if name == SETTLED else "call")
        limit.setdefault("while_stopped", False)
    for name, spec in settings["inputs"].items():
        if spec["kind"] != "lab":
            spec.setdefault("calibrate_days", 90 if quantity_of(name) == "ph" else 180)
