"""What was treated, fed and measured in some stretch of time. Stretches add up."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from enum import StrEnum


class Mark(StrEnum):
    """Why a day's figures need a second look."""

    NO_RECORD = "no_record"
    GAP = "gap"
    OPEN = "open"
    ESTIMATED_DATE = "estimated_date"
    FROM_HISTORY = "from_history"
    SHADOW = "shadow"


@dataclass(frozen=True)
class Reading:
    least: float
    mean: float
    most: float
    seconds: float  # the mean's weight

    def __add__(self, other: "Reading") -> "Reading":
        seconds = self.seconds + other.seconds
        mean = (self.mean * self.seconds + other.mean * other.seconds) / seconds
        return Reading(min(self.least, other.least), mean, max(self.most, other.most), seconds)


@dataclass(frozen=True)
class Amounts:
    recorded_s: float = 0.0
    running_s: float = 0.0
    water_m3: float = 0.0
    litres: Mapping[str, float] = field(default_factory=dict)  # by chemical, as delivered
    kg: Mapping[str, float] = field(default_factory=dict)  # on the basis of its dose
    readings: Mapping[str, Reading] = field(default_factory=dict)
    jar_tests: int = 0
    calls: int = 0
    marks: frozenset[Mark] = frozenset()
    watched_s: Mapping[str, float] = field(default_factory=dict)  # by limit
    beyond_s: Mapping[str, float] = field(default_factory=dict)

    def __add__(self, other: "Amounts") -> "Amounts":
        both = self.readings.keys() & other.readings.keys()
        readings = {name: self.readings[name] + other.readings[name] for name in both}
        return Amounts(
            self.recorded_s + other.recorded_s,
            self.running_s + other.running_s,
            self.water_m3 + other.water_m3,
            _added(self.litres, other.litres),
            _added(self.kg, other.kg),
            {**self.readings, **other.readings, **readings},
            self.jar_tests + other.jar_tests,
            self.calls + other.calls,
            self.marks | other.marks,
            _added(self.watched_s, other.watched_s),
            _added(self.beyond_s, other.beyond_s),
        )

    def dose_mg_l(self, chemical: str) -> float | None:
        """The mass fed over the water treated."""
        known = self.water_m3 and chemical in self.kg
        return 1000 * self.kg[chemical] / self.water_m3 if known else None

    def share_within(self, limit: str) -> float | None:
        """Of the time for which that limit was watched."""
        watched_s = self.watched_s.get(limit)
        return max(0.0, 1 - self.beyond_s[limit] / watched_s) if watched_s else None

    def marked(self, *marks: Mark) -> "Amounts":
        return replace(self, marks=self.marks | set(marks))

    def shared_out(self, seconds: Mapping[date | None, float]) -> list["Part"]:
        """In proportion to the time on each date. What cannot be divided goes to the longest."""
        total_s, longest = sum(seconds.values()), max(seconds, key=seconds.__getitem__)
        return [
            (day, self._share(its_s / total_s, day == longest)) for day, its_s in seconds.items()
        ]

    def _share(self, share: float, with_the_rest: bool) -> "Amounts":
        return replace(
            self if with_the_rest else Amounts(marks=self.marks),
            recorded_s=share * self.recorded_s,
            running_s=share * self.running_s,
            water_m3=share * self.water_m3,
            litres={name: share * value for name, value in self.litres.items()},
            kg={name: share * value for name, value in self.kg.items()},
        )


Part = tuple[date | None, Amounts]  # with no date if the board never learned it


def _added(one: Mapping[str, float], other: Mapping[str, float]) -> dict[str, float]:
    total = Counter(one)
    total.update(other)
    return dict(total)
