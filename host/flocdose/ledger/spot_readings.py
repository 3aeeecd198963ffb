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
_NEAR_S = 480  # the board logs every 15 minutes


def spot_readings(backup: Backup, calendar: Calendar, days: list[date]) -> list[Row]:
    """Each has a `date`, a `time`, `readings` by name, and `plant`: running, stopped or unknown."""
    rows = [row for row in timed_rows(backup, "history") if row["time"]]
    rows.sort(key=itemgetter("time"))
    spots = []
    for day in days:
        start = datetime.combine(day, time(calendar.start_hour), calendar.zone)
        for hours in HOURS:
            at_s = (start + timedelta(hours=hours)).timestamp()
            row = _nearest(rows, at_s)
            plant = _plant(row, backup.settings or {})
            readings = {k: v for k, v in row.items() if isinstance(v, int | float)}
            readings = readings if plant == "running" else {}
            spots.append({"date": day, "time": at_s, "plant": plant, "readings": readings})
    return spots if any(spot["plant"] != "unknown" for spot in spots) else []


def _nearest(rows: list[Row], at_s: float) -> Row:
    at = bisect_left(rows, at_s, key=itemgetter("time"))
    near = [row for row in rows[max(at - 1, 0) : at + 1] if abs(row["time"] - at_s) <= _NEAR_S]
    return min(near, key=lambda row: abs(row["time"] - at_s), default={})


def _plant(row: Row, settings: Settings) -> str:
    if not row:
        return "unknown"
    return "running" if running_m3_h(row, settings["flow"]) else "stopped"
