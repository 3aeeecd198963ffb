"""What a caller may ask of training, and what a method hands back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any, Literal, get_args

import numpy as np

from flocdose.errors import InputError
from flocdose.message import Message, flag
from flocdose.model.sugeno import Rules, Shape

Kind = Literal["coagulant", "chemical", "estimate"]
Consequents = Literal["linear", "constant"]
Tuner = Literal["lm", "hybrid"]
Zeros = Literal["auto", "keep", "drop"]

MAX_RULES = 729

_WORDS = {"shape": Shape, "consequents": Consequents, "tuner": Tuner, "kind": Kind, "zeros": Zeros}
_COUNTS = ("sets", "rules", "epochs", "hidden")
_BOUNDS = {
    "sets": (1, 30),
    "rules": (1, MAX_RULES),
    "epochs": (0, 10_000),
    "penalty": (0, 1e9),
    "radius": (0.05, 5),
    "squash": (1, 5),
    "accept": (0.01, 1),
    "reject": (0.01, 1),
    "hidden": (1, 20),
}


def check_interval(row_interval_s: float | None) -> None:
    if row_interval_s is not None and not 0.1 <= row_interval_s <= 366 * 86400:
        raise InputError(Message("{0} must be above 0 and at most a year.", flag("--row-hours")))


@dataclass(frozen=True)
class Options:
    """None leaves a choice to the method, or to the output's name."""

    method: str = "auto"
    sets: int | Sequence[int] | None = None  # grid: one count for every input, or one for each
    rules: int | None = None  # fcm: clusters; pnn and the networks: rules to end with
    shape: Shape = "gauss"
    consequents: Consequents = "linear"
    tuner: Tuner = "lm"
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
    zeros: Zeros = "auto"  # whether a coagulant's doses of zero are learned
    row_interval_s: float | None = None
    turbidity_at: int | None = None  # its place among the inputs, which fitting tells the method

    def __post_init__(self) -> None:
        for name, words in _WORDS.items():
            if getattr(self, name) not in (*get_args(words), getattr(Options, name)):
                raise InputError(
                    Message(
                        "{0} must be one of {1}.", flag(f"--{name}"), ", ".join(get_args(words))
                    )
                )
        for name, (low, high) in _BOUNDS.items():
            given = getattr(self, name)
            for value in () if given is None else np.ravel(given) if name == "sets" else [given]:
                if not isinstance(value, Integral if name in _COUNTS else Real):
                    kind = Message("a whole number") if name in _COUNTS else Message("a number")
                    raise InputError(
                        Message("{0} must be {1}, not {2}.", flag(f"--{name}"), kind, value)
                    )
                if not low <= float(value) <= high:
                    raise InputError(
                        Message(
                            "{0} must be from {1:g} to {2:g}, not {3:g}.",
                            flag(f"--{name}"),
                            low,
                            high,
                            value,
                        )
                    )
        if self.reject > self.accept:
            raise InputError(
                Message("{0} must not be above {1}.", flag("--reject"), flag("--accept"))
            )
        check_interval(self.row_interval_s)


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
