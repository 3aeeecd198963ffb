"""What a caller may ask of training, and what a method hands back."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from flocdose.errors import InputError
from flocdose.model.sugeno import Rules, Shape

Progress = Callable[[float], None]  # takes the fraction done
Kind = Literal["coagulant", "chemical", "estimate"]


def silent(done: float) -> None:
    """The progress function of a caller that shows none."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress function of a stage that takes the whole from `start` to `end`."""
    return lambda done: progress(start + (end - start) * done)


def check_interval(row_interval_s: float | None) -> None:
    if row_interval_s is not None and not 0.1 <= row_interval_s <= 366 * 86400:
        raise InputError("--row-hours must be above 0 and at most a year.")


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the method, or to the output's name."""

    method: str = "auto"
    sets: int | None = None  # grid: sets for each input
    rules: int | None = None  # fcm: clusters; pnn and the networks: rules to end with
    shape: Shape = "gauss"
    consequents: Literal["linear", "constant"] = "linear"
    tuner: Literal["lm", "hybrid"] = "lm"
    epochs: int | None = None
    penalty: float | None = None
    radius: float | None = None
    squash: float = 1.25
    accept: float = 0.5
    reject: float = 0.15
    hidden: int | None = None
    kind: Kind | None = None
    unit: str | None = None
    basis: str | None = None
    steps: tuple[float, ...] = ()
    allow_falling: bool = False
    row_interval_s: float | None = None


@dataclass(frozen=True)
class Curve:
    """A learning curve: the error, in the output's unit, after each epoch."""

    measure: str = "RMSE"
    training: Sequence[float] = ()
    check: Sequence[float] = ()  # empty when no rows were set aside to pick the epoch
    best: int | None = None  # the index of the epoch that was kept


@dataclass(frozen=True)
class Fit:
    rules: Rules
    curve: Curve = Curve()
    notes: Sequence[str] = ()  # sentences for the user
    chosen: Mapping[str, Any] = field(default_factory=dict)  # JSON values, kept in the model
