"""One month of the plant's days, from a board or a backup."""

import re
from calendar import monthrange
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from datetime import UTC, date, datetime, time

from flocboard.contract.alarms import CALL, CHECK, ROUTINE, Kind, kind_of
from flocboard.contract.settings import Settings
from flocboard.quantities import PUMPS, SETTLED, SHADOW
from flocdose.errors import InputError
from flocdose.jobs.backups import Backup, take
from flocdose.ledger.amounts import Amounts, Mark
from flocdose.ledger.calendar import DAY, Calendar, dates
from flocdose.ledger.counted import counted_parts, unusable_parts
from flocdose.ledger.from_history import history_parts
from flocdose.ledger.spot_readings import spot_readings
from flocdose.link.client import Client
from flocdose.logbook import logs
from flocdose.logbook.logs import Row, timed_rows
from flocdose.message import Message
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
class Excursion:
    """A time that a reading spent past its limit."""

    name: str
    start_s: float
    seconds: float
    peak: float


@dataclass(frozen=True)
class Month:
    first: date
    days: list[Day]  # from the board's first record to its last, gaps included
    settings: Settings
    simulated: bool
    undated: Amounts  # all that the board holds and cannot date, in whatever month
    damaged_lines: int
    rebased: bool  # whether a dose's basis has been changed since this month began
    excursions: list[Excursion]  # those that touch this month, and have ended
    spot_readings: list[Row]  # every four hours; none if the history is not at hand

    @property
    def total(self) -> Amounts:
        return sum((day.amounts for day in self.days), Amounts())

    @property
    def chemicals(self) -> list[str]:
        used = {*self.settings["pumps"], *self.total.litres}
        return [name for name in PUMPS if name in used]

    @property
    def inputs(self) -> list[str]:
        """The site's, and any that it has had this month. The turbidities come first."""
        names = {*self.settings["inputs"], *self.total.readings}
        return sorted(names, key=lambda name: (name != "turbidity", name != SETTLED, name))

    @property
    def limits(self) -> list[str]:
        return sorted({*self.settings["limits"], *self.total.beyond_s})


def download(client: Client, progress: Progress = silent, readings: bool = False) -> Backup:
    """As much of a backup as a month needs. The history is long, and is only for `readings`."""
    backup = logs.download(client, _LOGS, progress)
    boots = [row["detail"] for row in timed_rows(backup, "events") if row["event"] == "boot"]
    if readings or any(detail.endswith("0.1.0") for detail in boots):
        return take(client, progress, known=backup)
    return backup


def months(backup: Backup) -> list[str]:
    """Those that the board has records of, as YYYY-MM, oldest first."""
    return _months(_by_date(backup, backup.settings)) if backup.settings else []


def month_of(backup: Backup, month: str | None = None) -> Month:
    """By default, the latest month that has records."""
    first = None if month is None else first_of(month)
    if not (settings := backup.settings):
        raise InputError("The board has no settings, so it has recorded nothing yet.")
    by_date = _by_date(backup, settings)
    undated = by_date.pop(None, Amounts())
    recorded = sorted(day for day in by_date if day)
    if not recorded:
        raise InputError("The board has recorded no day yet. Let it run, and try again.")
    first = first or recorded[-1].replace(day=1)
    last = first.replace(day=monthrange(first.year, first.month)[1])
    wanted = dates(max(first, recorded[0]), min(last, recorded[-1]))
    if not wanted:
        raise InputError(
            Message(
                "There are no records for {0:%Y-%m}. They run from {1} to {2}.",
                first,
                recorded[0],
                recorded[-1],
            ),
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
        diary.excursions(first, last),
        spot_readings(backup, settings, wanted),
    )


def first_of(month: str) -> date:
    found = re.fullmatch(r"(2\d{3})-(0?[1-9]|1[0-2])", month.strip())
    if not found:
        raise InputError(
            Message("{0!r} is not a month. Give it as YYYY-MM, such as 2027-03.", month), "month"
        )
    return date(int(found[1]), int(found[2]), 1)


def span_of(month: str) -> tuple[float, float]:
    """Unix times that take in the whole month, in any zone and whenever its days start."""
    start_s = datetime.combine(first_of(month), time(), UTC).timestamp()
    return start_s - 86400, start_s + 33 * 86400


def _months(days: Iterable[date | None]) -> list[str]:
    return sorted({f"{day:%Y-%m}" for day in days if day})


def _by_date(backup: Backup, settings: Settings) -> dict[date | None, Amounts]:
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
        alarm_times = (row["time"] for row in self._events if not row.get("origin"))
        self._events_from_s = 0 if "events-000000.log" in backup.files else next(alarm_times, 0)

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
            made = sum(kind.urgency == CALL for row in alarms if (kind := _kind(row)))
            amounts = replace(amounts, jar_tests=len(jar_tests), calls=made)
        return Day(day, amounts, alarms if start_s >= self._events_from_s else None, jar_tests)

    def _in_shadow(self, start_s: float, end_s: float) -> bool:
        before = [row["detail"] for row in self._modes if row["time"] <= start_s]
        during = [row["detail"] for row in self._modes if start_s < row["time"] < end_s]
        modes = [before[-1] if before else self._oldest_mode or "", *during]
        return any(mode.startswith(SHADOW) for mode in modes)

    def excursions(self, first: date, last: date) -> list[Excursion]:
        """The board logs each as it ends, with its length as `old` and its peak as `new`."""
        start_s, end_s = self._calendar.start_s(first), self._calendar.start_s(last + DAY)
        found = [
            Excursion(str(row["detail"]), row["time"] - row["old"], row["old"], row["new"])
            for row in self._events
            if row["event"] == "excursion"
            and all(isinstance(row.get(key), int | float) for key in ("old", "new"))
        ]
        return [each for each in found if start_s - each.seconds < each.start_s < end_s]

    def rebased_since(self, first: date) -> bool:
        since_s = self._calendar.start_s(first)
        changed = (row.get("setting") or "" for row in self._events if row["time"] >= since_s)
        return any(setting.endswith(".basis") for setting in changed)


def _raises_alarm(event: Row) -> bool:
    """A mode, a calibration or a stop shows as an alarm too, but nothing was wrong."""
    kind = _kind(event)
    return event["event"] == "alarm" and not (kind and kind.category in (CHECK, ROUTINE))


def _kind(event: Row) -> Kind | None:
    try:
        return kind_of(event["detail"])
    except KeyError:  # of another release's firmware
        return None
