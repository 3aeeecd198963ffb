"""What a month's report needs, for each of the plant's days. The open day is in the state."""

from flocboard.compat import const
from flocboard.storage.journal import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from flocboard.contract.state import DayRecord, State
    from flocboard.control.controller import Controller

_DAY_S = const(86400)
_SCALE = const(10000)  # sums are whole numbers: a 32-bit float would lose a day's last readings
_COUNTS = ("part", "date", "on_s", "running_s", "estimated", "calls", "jars")


def local_s(settings: "Mapping[str, Any]", unix_s: int) -> int:
    """The plant's own time. The host lists each change of its offset as minute:minutes."""
    offset_min = 0
    for change in settings.get("derived", {}).get("utc_offsets", "").split():
        from_min, minutes = change.split(":")
        if int(from_min) > unix_s // 60:
            break
        offset_min = int(minutes)
    return unix_s + 60 * offset_min


def date_of(settings: "Mapping[str, Any]", unix_s: int) -> int:
    """The plant's day, counted from 1970-01-01."""
    return (local_s(settings, unix_s) - 3600 * settings["site"].get("day_starts_hour", 0)) // _DAY_S


def blank(part: int, date: int | None) -> "DayRecord":
    day: Any = dict.fromkeys(_COUNTS, 0)
    day.update({"part": part, "date": date, "water_ml": 0, "chemicals": {}, "readings": {}})
    day["limits"] = {}
    return day


def row(day: "Mapping[str, Any]") -> list[tuple]:
    """A day as the columns of its log."""
    fields = [(key, day[key]) for key in _COUNTS] + [("water_l", (day["water_ml"] + 500) // 1000)]
    for name, (ml, mg_per_ml) in sorted(day["chemicals"].items()):
        fields += [(name + "_ml", ml), (name + "_g", ml * mg_per_ml / 1000)]
    for name, (least, most, total, seconds) in sorted(day["readings"].items()):
        fields.append((name + "_min", short(least)))
        fields.append((name + "_mean", short(total // seconds / _SCALE)))
        fields.append((name + "_max", short(most)))
    for name, (watched_s, beyond_s) in sorted(day.get("limits", {}).items()):
        fields += [(name + "_watched_s", watched_s), (name + "_beyond_s", beyond_s)]
    return fields


class Day:
    """Adds each step to the open day."""

    def __init__(self, state: "State") -> None:
        self._state = state
        self._counted_s = self._calls = 0
        self._counted_ml = {name: total["ml"] for name, total in state["totals"].items()}

    def add(self, controller: "Controller") -> None:
        state, flow = self._state, controller.flow
        day, seconds = state["day"], controller.clock.s - self._counted_s
        self._counted_s = controller.clock.s
        day["calls"] += controller.alarms.calls_made - self._calls
        self._calls = controller.alarms.calls_made
        for name, chemical in controller.chemicals.items():
            if name not in day["chemicals"]:
                day["chemicals"][name] = [0, 1 / chemical.l_per_g]
            ml = chemical.total.record["ml"]
            day["chemicals"][name][0] += ml - self._counted_ml.get(name, 0)
            self._counted_ml[name] = ml
        day["on_s"] += seconds
        for limit in controller.supervisor.limits:
            times_s = day["limits"].setdefault(limit.name, [0, 0])
            times_s[0] += seconds * limit.judged
            times_s[1] += seconds * limit.beyond
        if not (seconds and flow.passing_m3_h):
            return
        water_ml = int(flow.passing_m3_h * seconds / 0.0036 + 0.5)
        day["running_s"] += seconds
        day["water_ml"] += water_ml
        state["water_ml"] += water_ml
        for name, item in controller.inputs.items():
            value = item.good
            if value is not None and item.ok:
                sums = day["readings"].get(name)
                if not sums:
                    sums = day["readings"][name] = [value, value, 0, 0]
                sums[0], sums[1] = min(sums[0], value), max(sums[1], value)
                sums[2] += int(value * _SCALE) * seconds
                sums[3] += seconds
