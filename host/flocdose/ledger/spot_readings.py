"""A reading of each probe every four hours, as plants in the US file for their filtered water."""

from bisect import bisect_left
from datetime import date, datetime, time, timedelta
from operator import itemgetter

from flocboard.contract.settings import Settings
from flocdose.jobs.backups import Backup
from flocdose.ledger.calendar import Calendar
from flocdose.ledger.from_history import running_m3_h
from flocdose.logbook.logs import Row, timed_rows

HOURS = range(0, 24, 4)  # after the start of the plant's day
_NEAR_S = 480  # the board logs every 15 minutes while the plant runs
_STOPPED_S = 25 * 3600  # and once a day while it stands


def spot_readings(backup: Backup, settings: Settings, days: list[date]) -> list[Row]:
    """Each has a `date`, a `time`, `readings` by name, and `plant`: running, stopped or unknown."""
    rows = [row for row in timed_rows(backup, "history") if row["time"]]
    if backup.state.get("unix_s"):
        rows.append({"time": backup.state["unix_s"], "boot": backup.state["boots"]})
    rows.sort(key=itemgetter("time"))
    calendar, spots = Calendar.of(settings), []
    for day in days:
        start = datetime.combine(day, time(calendar.start_hour), calendar.zone)
        for hours in HOURS:
            at_s = (start + timedelta(hours=hours)).timestamp()
            at = bisect_left(rows, at_s, key=itemgetter("time"))
            plant, row = _at(at_s, rows[max(at - 1, 0) : at + 1], settings)
            readings = {k: v for k, v in row.items() if isinstance(v, int | float)}
            spots.append({"date": day, "time": at_s, "plant": plant, "readings": readings})
    return spots if any(spot["plant"] != "unknown" for spot in spots) else []


def _at(at_s: float, around: list[Row], settings: Settings) -> tuple[str, Row]:
    """What the plant was doing, from the rows on either side, and the row to read if it ran."""
    near = [row for row in around if "mode" in row and abs(row["time"] - at_s) <= _NEAR_S]
    if near:
        row = min(near, key=lambda row: abs(row["time"] - at_s))
        return ("running", row) if running_m3_h(row, settings["flow"]) else ("stopped", {})
    if len(around) == 2 and not running_m3_h(around[0], settings["flow"]):
        before, after = around
        if before["boot"] == after["boot"] and after["time"] - before["time"] < _STOPPED_S:
            return "stopped", {}
    return "unknown", {}
