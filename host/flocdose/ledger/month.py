"""One month of the plant's days, from a board or a backup."""

import re
from calendar import monthrange
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import date

from flocboard.control.alarms import CHECK, STATUS, calls
from flocboard.quantities import PUMPS, SHADOW
from flocdose.alarms import kind_of
from flocdose.errors import InputError
from flocdose.jobs.backups import Backup, take
from flocdose.ledger.amounts import Amounts, Mark
from flocdose.ledger.calendar import DAY, Calendar, dates
from flocdose.ledger.counted import counted_parts, unusable_parts
from flocdose.ledger.from_history import history_parts
from flocdose.link.client import Client
from flocdose.logbook import logs
from flocdose.logbook.logs import Row, timed_rows
from flocdose.progress import Progress, silent

_LOGS = ("days", "jars", "events")
_GAP_S = 180  # less than this does not show in hours to one decimal


@dataclass(frozen=True)
class Day:
    date: date
    amounts: Amounts
    alarms: list[Row] | None  # the events that raised one; None once the log has lost that day
    jar_tests: list[Row]


@dataclass(frozen=True)
class Month:
    first: date
    days: list[Day]  # from the board's first record to its last, gaps included
    settings: dict
    simulated: bool
    undated: Amounts  # all that the board holds and cannot date, in whatever month
    damaged_lines: int
    rebased: bool  # whether a dose's basis has been changed since this month began

    @property
    def total(self) -> Amounts:
        return sum((day.amounts for day in self.days), Amounts())

    @property
    def chemicals(self) -> list[str]:
        used = {*self.settings["pumps"], *self.total.litres}
        return [name for name in PUMPS if name in used]


def download(client: Client, progress: Progress = silent) -> Backup:
    """As much of a backup as a month needs. The history is long, and seldom needed."""
    backup = logs.download(client, _LOGS, progress)
    boots = [row["detail"] for row in timed_rows(backup, "events") if row["event"] == "boot"]
    if any(detail.endswith("0.1.0") for detail in boots):
        return take(client, progress, known=backup)
    return backup


def months(backup: Backup) -> list[str]:
    """Those that the board has records of, as YYYY-MM, oldest first."""
    return _months(_by_date(backup)) if backup.settings else []


def month_of(backup: Backup, month: str | None = None) -> Month:
    """By default, the latest month that has records."""
    first = None if month is None else first_of(month)
    if not (settings := backup.settings):
        raise InputError("The board has no settings, so it has recorded nothing yet.")
    by_date = _by_date(backup)
    undated = by_date.pop(None, Amounts())
    recorded = sorted(day for day in by_date if day)
    if not recorded:
        raise InputError("The board has recorded no day yet. Let it run, and try again.")
    first = first or recorded[-1].replace(day=1)
    last = first.replace(day=monthrange(first.year, first.month)[1])
    wanted = dates(max(first, recorded[0]), min(last, recorded[-1]))
    if not wanted:
        raise InputError(
            f"There are no records for {first:%Y-%m}. They run from {recorded[0]} to "
            f"{recorded[-1]}.",
            "month",
        )
    diary = _Diary(backup, Calendar.of(settings))
    return Month(
        first,
        [diary.day(day, by_date.get(day)) for day in wanted],
        settings,
        backup.simulated,
        undated,
        sum(logs.damaged_lines(backup, log) for log in _LOGS) + unusable_parts(backup),
        diary.rebased_since(first),
    )


def first_of(month: str) -> date:
    found = re.fullmatch(r"(2\d{3})-(0?[1-9]|1[0-2])", month.strip())
    if not found:
        raise InputError(f"{month!r} is not a month. Give it as YYYY-MM, such as 2027-03.", "month")
    return date(int(found[1]), int(found[2]), 1)


def _months(days: Iterable[date | None]) -> list[str]:
    return sorted({f"{day:%Y-%m}" for day in days if day})


def _by_date(backup: Backup) -> dict[date | None, Amounts]:
    settings = backup.settings or {}
    calendar = Calendar.of(settings)
    found: dict[date | None, Amounts] = defaultdict(Amounts)
    for day, part in [*history_parts(backup, settings, calendar), *counted_parts(backup, calendar)]:
        found[day] += part
    return dict(found)


class _Diary:
    """What the logs of events and jar tests say of each day."""

    def __init__(self, backup: Backup, calendar: Calendar) -> None:
        self._calendar, self._now_s = calendar, backup.state.get("unix_s")
        self._events = [row for row in timed_rows(backup, "events") if row["time"]]
        self._alarms = self._daily(filter(_raises_alarm, self._events))
        self._jars = self._daily(timed_rows(backup, "jars"))
        self._modes = [row for row in self._events if row["event"] == "mode"]
        self._oldest_mode = self._modes[0].get("old") if self._modes else backup.state["mode"]
        whole = "events-000000.log" in backup.files or not self._events
        self._events_from_s = 0 if whole else self._events[0]["time"]

    def _daily(self, rows: Iterable[Row]) -> Callable[[date], list[Row]]:
        found = defaultdict(list)
        for row in rows:
            if row["time"]:
                found[self._calendar.date_of(row["time"])].append(row)
        return found.__getitem__

    def day(self, day: date, amounts: Amounts | None) -> Day:
        start_s, end_s = self._calendar.start_s(day), self._calendar.start_s(day + DAY)
        alarms, jar_tests = self._alarms(day), self._jars(day)
        if amounts is None:
            amounts = Amounts().marked(Mark.NO_RECORD)
        else:
            if self._now_s and start_s <= self._now_s < end_s:
                amounts, end_s = amounts.marked(Mark.OPEN), self._now_s
            if amounts.recorded_s < end_s - start_s - _GAP_S:
                amounts = amounts.marked(Mark.GAP)
            if self._in_shadow(start_s, end_s):
                amounts = amounts.marked(Mark.SHADOW)
        if Mark.FROM_HISTORY in amounts.marks:  # that firmware counted neither
            made = sum(calls(kind) for row in alarms if (kind := _kind(row)))
            amounts = replace(amounts, jar_tests=len(jar_tests), calls=made)
        return Day(day, amounts, alarms if start_s >= self._events_from_s else None, jar_tests)

    def _in_shadow(self, start_s: float, end_s: float) -> bool:
        before = [row["detail"] for row in self._modes if row["time"] <= start_s]
        during = [row["detail"] for row in self._modes if start_s < row["time"] < end_s]
        modes = [before[-1] if before else self._oldest_mode or "", *during]
        return any(mode.startswith(SHADOW) for mode in modes)

    def rebased_since(self, first: date) -> bool:
        since_s = self._calendar.start_s(first)
        changed = (row.get("setting") or "" for row in self._events if row["time"] >= since_s)
        return any(setting.endswith(".basis") for setting in changed)


def _raises_alarm(event: Row) -> bool:
    """A mode, a calibration or a stop shows as an alarm too, but nothing was wrong."""
    kind = _kind(event)
    return event["event"] == "alarm" and not (kind and kind[1] in (CHECK, STATUS))


def _kind(event: Row) -> tuple | None:
    try:
        return kind_of(event["detail"])
    except KeyError:  # of another release's firmware
        return None
