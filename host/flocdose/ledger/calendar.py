"""The plant's own days, which start at its chosen hour and follow its daylight saving time."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Self
from zoneinfo import ZoneInfo

from flocboard.contract.settings import Settings

DAY = timedelta(days=1)


@dataclass(frozen=True)
class Calendar:
    zone: ZoneInfo
    start_hour: int

    @classmethod
    def of(cls, settings: Settings) -> Self:
        site = settings["site"]
        return cls(ZoneInfo(site.get("timezone", "UTC")), site.get("day_starts_hour", 0))

    def moment(self, unix_s: float) -> datetime:
        return datetime.fromtimestamp(unix_s, self.zone)

    def date_of(self, unix_s: float) -> date:
        return (self.moment(unix_s) - timedelta(hours=self.start_hour)).date()

    def start_s(self, day: date) -> float:
        return datetime.combine(day, time(self.start_hour), self.zone).timestamp()

    def overlaps(self, start_s: float, end_s: float) -> Iterator[tuple[date, float]]:
        """Each day that a span of time touches, with the seconds of it that fall there."""
        for day in dates(self.date_of(start_s), self.date_of(end_s)):
            seconds = min(end_s, self.start_s(day + DAY)) - max(start_s, self.start_s(day))
            if seconds > 0:
                yield day, seconds


def dates(first: date, last: date) -> list[date]:
    return [first + DAY * count for count in range((last - first).days + 1)]
