"""What a user can say about a file that the file does not say itself."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

RUNNING = "plant flow"  # the name under which a flow is read when it is not an input
JAR = "jar_mg_l"  # and a column of jar tests, each of which belongs to one row only

DateOrder = Literal["dmy", "mdy", "ymd"]
DecimalMark = Literal["point", "comma"]


@dataclass(frozen=True)
class ReadOptions:
    date_order: DateOrder | None = None
    decimal: DecimalMark | None = None
    units: Mapping[str, str] = field(default_factory=dict)  # by name; outranks the file's own
    sheets: Sequence[str] = ()  # by default, every sheet that has the columns
    time_zone: str | None = None  # of the file's clock, such as Europe/Paris
    encoding: str | None = None
    time_format: str | None = None  # in strptime's codes, for a rare spelling
    max_age_s: float | None = None  # of a reading joined on time; by default, from its own spacing
