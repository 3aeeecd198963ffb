"""What a scenario file may say. docs/engineer/bench.md describes it."""

import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from flocboard.contract.settings import Settings
from flocdose.errors import InputError
from flocdose.site import files
from flocdose.site.schema import SECTIONS
from flocdose.strict import Strict, first_fault

SHIPPED = Path(__file__).with_name("scenarios")
LONGEST_S = 400 * 86400
_UNITS_S = {"s": 1, "min": 60, "h": 3600, "day": 86400, "days": 86400}
_TIME_SETTINGS = {row[0] for rows in SECTIONS.values() for row in rows if row[0].endswith("_s")}

Time = str | int
Condition = Literal["dead", "frozen", "above", "normal", "open", "closed"]
Pump = Literal["on", "off", "full"] | None

Range = Annotated[list[float], Field(min_length=2, max_length=2)]


class Repeating(Strict):
    every: Time | None = None
    until: Time | None = None

    @model_validator(mode="after")
    def _check_until(self) -> Self:
        if self.until is not None and self.every is None:
            raise ValueError("until needs every")
        return self


class Action(Repeating):
    time: Time
    plant: Literal["stopped", "running"] | None = None
    water: dict[str, float | Condition] = {}
    drift: dict[str, float] = {}  # an hour
    noise: dict[str, Annotated[float, Field(ge=0)]] = {}  # standard deviation
    damage: Literal["table", "settings"] | None = None
    reboot: Literal["power", "crash"] | None = None
    mode: Literal["off", "auto", "hand", "shadow"] | None = None
    dose: float | Literal["higher"] | None = None
    lasting: Time | None = None
    ack: bool = False
    jar: float | Literal["higher"] | None = None
    calibrate: str | None = None
    refill: float | Literal["full"] | None = None  # the litres in the coagulant's tank
    press: list[Literal["up", "down", "enter", "back", "yes"]] = []
    unplug: Literal["panel", "clock"] | None = None


class Expectation(Repeating):
    start: Time = Field(alias="from")
    to: Time | None = None
    coagulant: Pump = None
    flocculant: Pump = None
    ph_correction: Pump = None
    dose: Range | Literal["unchanged", "not lower", "higher", "fallback"] | None = None
    mode: Literal["off", "auto", "hand", "shadow"] | None = None
    contact: Literal["open", "closed"] | None = None
    calling: bool | None = None
    standby: bool | None = None
    trim: Range | None = None
    knows_time: bool | None = None
    alarms: list[str] = []
    notices: list[str] = []
    no_alarms: list[str] | Literal[True] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        asked = self.model_fields_set - {"start", "to", "every", "until"}
        if all(getattr(self, key) in (None, []) for key in asked):
            raise ValueError("it expects nothing")
        if self.every is not None and self.until is None:
            raise ValueError("every needs until here, or the scenario would never end")
        return self


class Scenario(Strict):
    title: str
    needs: list[str] = []
    without: list[str] = []  # the site's optional sections
    site: dict[str, Any] = {}
    treatment: bool = False  # by a simulated plant, whose settled water answers the dose
    at: list[Action] = []
    expect: list[Expectation] = Field(min_length=1)


def load(path: Path) -> Scenario:
    try:
        return Scenario.model_validate(files.parse_toml(files.read_text(path), str(path)))
    except ValidationError as error:
        raise InputError(f"{path}: {first_fault(error)}. See docs/engineer/bench.md.") from None


def seconds(time: Time, settings: Settings) -> int:
    """A sum such as "10 min + hold_s". A name is the site's longest setting so named, or 0."""
    total = 0.0
    for term in str(time).lower().split("+"):
        amount = re.fullmatch(r"\s*(\d+(?:\.\d+)?)\s*(s|min|h|days?)?\s*", term)
        named = list(_values_named(term.strip(), settings))
        if not amount and term.strip() not in _TIME_SETTINGS:
            raise InputError(f'{time!r} is not a time. Give one such as "90 s" or "2 h + hold_s".')
        total += float(amount[1]) * _UNITS_S[amount[2] or "s"] if amount else max(named, default=0)
    if total > LONGEST_S:
        raise InputError(f"{time!r} is over the limit of {LONGEST_S // 86400} days.")
    return round(total)


def _values_named(name: str, table: Mapping[str, Any]) -> Iterator[Any]:
    """At any depth, so that a device's preset counts too."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _values_named(name, value)
        elif key == name:
            yield value


def occurrences(item: Repeating, first: Time, settings: Settings) -> range:
    """The seconds at which an action happens, or an expectation begins."""
    first_s = seconds(first, settings)
    if item.every is None:
        return range(first_s, first_s + 1)
    every_s = seconds(item.every, settings)
    until_s = LONGEST_S if item.until is None else seconds(item.until, settings)
    if not every_s:
        raise InputError(f"every = {item.every!r} is under a second.")
    if until_s <= first_s:
        raise InputError(f"until = {item.until!r} is no later than {first!r}.")
    return range(first_s, until_s, every_s)
