"""The types of a board's answers. docs/reference/protocol.md describes each key."""

from typing import Any, NotRequired, TypedDict


class Refusal(TypedDict):
    code: str
    field: str | None
    values: dict[str, Any]


class Hello(TypedDict):
    protocol: int
    firmware: str
    platform: str
    machine: str | None
    simulated: bool
    image: bool
    time: int | None
    units: str
    language: str


class ChemicalStatus(TypedDict):
    source: str
    model_mg_l: float | None
    storm_mg_l: float | None
    jar_mg_l: float | None
    trim_mg_l: float | None
    target_mg_l: float
    dose_mg_l: float
    fed_mg_l: float
    wanted_l_h: float
    feed_l_h: float
    duty: float
    standby: bool
    day_ml: int
    total_ml: int


class Stock(TypedDict):
    litres: float | None
    days_left: float | None


class LastJar(TypedDict):
    dose_mg_l: float
    age_s: int


class DrawdownStatus(TypedDict):
    pump: str
    duty: float
    left_s: int


class LearningStatus(TypedDict):
    base: str
    tests: int
    revision: int
    low_mg_l: float | None
    high_mg_l: float | None
    wanted: str | None
    suspect: str | None
    drift: float | None
    disagrees: dict[str, list[float | None]]  # the sample's reading, and the probe's


class Status(TypedDict):
    simulated: bool
    configured: bool
    plant: str
    units: str
    language: str
    model: str | None
    model_name: str | None
    model_date: str | None
    time: int | None
    time_offered: int | None
    boot: int
    uptime_s: int
    revision: int
    mode: str
    hand_left_s: int | None
    dose_mg_l: float
    duty: float
    healthy: bool
    opens: list[str]
    calling: bool
    calls: list[str]
    notices: list[str]
    alarms: list[str]
    unacknowledged: list[str]
    alarm_age_s: dict[str, int]
    beyond: dict[str, str]
    flow_m3_h: float | None
    flow_unit: str
    settling_s: int
    readings: dict[str, float | None]
    held: dict[str, int]
    unproven: list[str]
    pumps: dict[str, ChemicalStatus]
    drawdown: DrawdownStatus | None
    estimates: dict[str, float | None]
    classes: dict[str, int]
    jar: LastJar | None
    stock: dict[str, Stock]
    registers: dict[str, int]
    learning: LearningStatus | None
    trim: dict[str, Any] | None
    ph: dict[str, Any] | None
    free_heap: NotRequired[int | None]
