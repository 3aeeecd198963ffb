"""The plant's time zone, as a list of offsets for a board that has no zone database."""

from bisect import bisect
from collections.abc import Iterator
from datetime import UTC, datetime
from functools import cache
from zoneinfo import ZoneInfo, available_timezones

from flocboard.contract.settings import Settings
from flocboard.quantities import EARLIEST_UNIX_S
from flocdose.errors import InputError
from flocdose.site.faults import fault, known

LAST_YEAR = 2045
_WEEK_MIN = 7 * 24 * 60


def of_this_computer() -> str:
    from tzlocal import get_localzone_name

    return get_localzone_name() or "UTC"


def faults(settings: Settings) -> Iterator[InputError]:
    if known(name := settings["site"]["timezone"]) and not _spelt(name):
        template = "{0} {1!r} is not a zone. Give one such as America/Tegucigalpa."
        yield fault("site.timezone", template, name)


def add_offsets(settings: Settings) -> None:
    name = settings["site"]["timezone"] = _spelt(settings["site"]["timezone"])
    if name != "UTC":
        settings.setdefault("derived", {})["utc_offsets"] = _offsets(name)


@cache
def _spelt(name: str) -> str:
    """As the zone database spells it, or "" if it has no such zone."""
    wanted = name.strip().lower().replace(" ", "_")
    for zone in ["UTC"] if wanted == "utc" else available_timezones():
        if zone.lower() == wanted:
            return zone
    return ""


@cache
def _offsets(name: str) -> str:
    """Each change as minute:minutes, the first from the start of time."""
    zone = ZoneInfo(name)

    def offset(minute: int) -> int:
        difference = datetime.fromtimestamp(60 * minute, zone).utcoffset()
        return int(difference.total_seconds()) // 60 if difference else 0

    first, last = EARLIEST_UNIX_S // 60, int(datetime(LAST_YEAR + 1, 1, 1, tzinfo=UTC).timestamp())
    changes = [f"0:{offset(first)}"]
    for start in range(first, last // 60, _WEEK_MIN):
        week, was = range(start, start + _WEEK_MIN + 1), offset(start)
        if offset(week[-1]) != was:
            minute = week[bisect(week, False, key=lambda at: offset(at) != was)]
            changes.append(f"{minute}:{offset(minute)}")
    return " ".join(changes)
