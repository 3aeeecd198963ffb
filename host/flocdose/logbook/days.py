"""The totals of each of the plant's days, from the parts in which a board logs them."""

from datetime import date, timedelta
from itertools import groupby

from flocboard.contract.settings import Settings
from flocboard.storage import days
from flocdose.jobs.backups import Backup
from flocdose.logbook import logs
from flocdose.logbook.logs import Row

_EPOCH = date(1970, 1, 1)
_LATEST = (date.max - _EPOCH).days
_OF_A_PART = ("time", "boot", "uptime_s", "part", "date")


def daily(backup: Backup, since_unix_s: float = 0) -> list[Row]:
    """A row for each date, oldest first, with the day that is still open.

    What the board counted before it ever knew the time comes first, with a `date` of None.
    """
    by_date: dict[date | None, list[Row]] = {}
    for part in logged_parts(backup):
        by_date.setdefault(part["date"], []).append(part)
    dates = sorted(by_date, key=lambda day: day or date.min)
    if since_unix_s > 0 and backup.settings:
        first = _EPOCH + timedelta(days.date_of(backup.settings, int(since_unix_s)))
        dates = [day for day in dates if day and day >= first]
    return [{"date": day} | _merged(by_date[day]) for day in dates]


def logged_parts(backup: Backup) -> list[Row]:
    """Each part once, oldest first. The open one comes last, and has no `time`."""
    rows = logs.timed_rows(backup, "days") + open_part(backup)
    # A power cut can make the board log a part again, and the later row is the whole one.
    latest = (row for _, (*_, row) in groupby(rows, lambda row: row.get("part")))
    dated = (_redated(row, backup.settings) for row in latest)
    return [row | {"date": _date(row.get("date"))} for row in dated]


def _redated(row: Row, settings: Settings | None) -> Row:
    """A part that a wrong clock filed under another date, and whose true time is now known."""
    whole = all(type(row.get(key)) is int for key in ("time", "on_s", "date"))
    if not (settings and whole and 0 < row["on_s"] <= row["uptime_s"]):
        return row
    end_s, on_s = row["time"], row["on_s"]
    first, last = (days.date_of(settings, at_s) for at_s in (end_s - on_s, end_s))
    return row if first <= row["date"] <= last else row | {"date": first, "estimated": 1}


def open_part(backup: Backup) -> list[Row]:
    """What the board has counted and not yet logged: one row, or none."""
    today = backup.state.get("day")
    return [dict(days.row(today))] if today and today["on_s"] else []


def _date(number: object) -> date | None:
    return _EPOCH + timedelta(number) if type(number) is int and 0 <= number <= _LATEST else None


def _merged(parts: list[Row]) -> Row:
    names = {name: None for part in parts for name in part if name not in _OF_A_PART}
    return {name: _combined(name, parts) for name in names}


def _combined(name: str, parts: list[Row]) -> float | None:
    known = [part for part in parts if isinstance(part.get(name), int | float)]
    if not (values := [part[name] for part in known]):
        return None
    if name.endswith("_min"):
        return min(values)
    if name.endswith("_max") or name == "estimated":
        return max(values)
    if name.endswith("_mean"):
        weights = [max(_combined("running_s", [part]) or 0, 1) for part in known]
        total = sum(value * weight for value, weight in zip(values, weights, strict=True))
        return float(f"{total / sum(weights):.5g}")
    return round(sum(values), 3)
