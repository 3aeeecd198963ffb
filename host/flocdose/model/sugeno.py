"""The one model type: Gaussian or bell sets, product AND, linear consequents, weighted average."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from flocdose.model.tolerance import round_up

Floats = NDArray[np.float64]
Shape = Literal["gauss", "bell"]
Transform = Literal["none", "log1p"]

ANY = -1  # in a rule: this input plays no part
_BLOCK_CELLS = 1 << 18  # rows x rules evaluated at once, which bounds memory


@dataclass(frozen=True)
class Input:
    """A measurement. `low` and `high` are its trained range, in `unit`."""

    name: str
    unit: str
    low: float
    high: float
    transform: Transform = "none"
    column: str = ""

    def scale(self, values: ArrayLike) -> Floats:
        """Clamp to the trained range and transform: the space that sets and consequents use."""
        clamped = np.clip(np.asarray(values, dtype=float), self.low, self.high)
        return np.log1p(clamped) if self.transform == "log1p" else clamped

    @property
    def ends(self) -> Floats:
        """The trained range, scaled."""
        return self.scale([self.low, self.high])

    def unscale(self, values: ArrayLike) -> Floats:
        scaled = np.asarray(values, dtype=float)
        return np.expm1(scaled) if self.transform == "log1p" else scaled


@dataclass(frozen=True)
class Output:
    """The result. `low` to `high` is the span of the training targets.

    The result is clipped to `floor` and `ceiling`, then rounded up to the next of `steps`.
    `rises_with` names the inputs along which it must never fall.
    """

    name: str
    unit: str
    low: float
    high: float
    basis: str | None = None
    floor: float | None = None
    ceiling: float | None = None
    steps: tuple[float, ...] = ()
    rises_with: tuple[str, ...] = ()
    column: str = ""


@dataclass(frozen=True)
class FuzzySet:
    """exp(-z^2 / 2), or the bell 1 / (1 + |z|^(2 slope)), of z = (x - centre) / width."""

    shape: Shape
    centre: float
    width: float
    slope: float = 0.0

    def exponent(self, x: Floats) -> Floats:
        """Minus the natural log of the membership."""
        z = (x - self.centre) / self.width
        if self.shape == "gauss":
            return 0.5 * z * z
        return np.logaddexp(0.0, self.slope * np.log(np.maximum(z * z, 1e-300)))


@dataclass(frozen=True, eq=False)
class Rules:
    """A rule base over scaled inputs.

    `sets[i]` are the sets of input i, `premises[r, i]` picks one of them (or ANY) for rule r, and
    `consequents[r]` holds a slope for each input, then a constant.
    """

    sets: tuple[tuple[FuzzySet, ...], ...]
    premises: NDArray[np.int_]
    consequents: Floats
    weights: Floats

    def firing(self, x: Floats) -> Floats:
        """Each rule's share of each row. Rows sum to 1, however far they lie from every rule."""
        exponents = np.tile(-np.log(self.weights), (len(x), 1))
        for i, sets in enumerate(self.sets):
            # The last column stays 0, and is the one that ANY picks.
            by_set = np.zeros((len(x), len(sets) + 1))
            for k, fuzzy_set in enumerate(sets):
                by_set[:, k] = fuzzy_set.exponent(x[:, i])
            exponents += by_set[:, self.premises[:, i]]
        shares = np.exp(exponents.min(axis=1, keepdims=True) - exponents)
        return shares / shares.sum(axis=1, keepdims=True)

    def evaluate(self, x: Floats) -> Floats:
        result = np.empty(len(x))
        rows = max(1, _BLOCK_CELLS // len(self.weights))
        for start in range(0, len(x), rows):
            block = x[start : start + rows]
            plane = self.firing(block) @ self.consequents
            result[start : start + rows] = (plane[:, :-1] * block).sum(axis=1) + plane[:, -1]
        return result


@dataclass(frozen=True, eq=False)
class Model:
    """A rule base with its units, its jar-test coefficients, and how it was made and scored."""

    inputs: tuple[Input, ...]
    output: Output
    rules: Rules
    jar: Mapping[str, float] = field(default_factory=dict)
    row_interval_s: float = 86400.0
    made: Mapping[str, Any] = field(default_factory=dict)
    scores: Mapping[str, Any] = field(default_factory=dict)

    @property
    def input_names(self) -> list[str]:
        return [item.name for item in self.inputs]

    @property
    def is_estimate(self) -> bool:
        """Whether it was trained as a measurement's estimate, and not as a chemical's dose."""
        return self.made.get("kind") == "estimate"

    def scale(self, readings: ArrayLike) -> Floats:
        table = np.asarray(readings, dtype=float)
        return np.column_stack([item.scale(table[:, i]) for i, item in enumerate(self.inputs)])

    def surface(self, readings: ArrayLike) -> Floats:
        """The output for rows of readings in real units, before any rounding to steps."""
        values = self.rules.evaluate(self.scale(readings))
        low, high = self.output.floor, self.output.ceiling
        return np.clip(values, -np.inf if low is None else low, np.inf if high is None else high)

    def predict(self, readings: ArrayLike) -> Floats:
        """The output as the plant gets it: the surface, rounded up to steps if there are any."""
        return round_up(self.output, self.surface(readings))
