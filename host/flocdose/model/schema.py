"""What a model file may hold."""

from itertools import pairwise
from typing import Annotated, Any, Literal, Self

from pydantic import Field, ValidationError, model_validator

from flocboard.quantities import BASES
from flocdose.model.sugeno import Shape, Transform
from flocdose.strict import Strict, first_fault

Name = Annotated[str, Field(min_length=1)]
Number = Annotated[float, Field(ge=-1e100, le=1e100)]  # whose products cannot overflow
Positive = Annotated[float, Field(ge=1e-50, le=1e100)]


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise ValueError(message)


class _Set(Strict):
    shape: Shape
    centre: Number
    width: Positive
    slope: Number = 0.0

    @model_validator(mode="after")
    def _check(self) -> Self:
        _require(self.shape == "gauss" or self.slope > 0, "a bell's slope must be above 0")
        return self


class _Quantity(Strict):
    name: Name
    unit: str
    low: Number
    high: Number
    column: str = ""

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        _require(self.low <= self.high, "low is above high")
        return self


class _Input(_Quantity):
    transform: Transform = "none"
    sets: list[_Set]

    @model_validator(mode="after")
    def _check(self) -> Self:
        _require(self.transform == "none" or self.low > -1, "log1p needs a low above -1")
        return self


class _Output(_Quantity):
    basis: str | None = None
    floor: Number | None = None
    ceiling: Number | None = None
    steps: list[Number] = []
    rises_with: list[str] = []

    @model_validator(mode="after")
    def _check(self) -> Self:
        _require(self.basis in (None, *BASES), f"basis must be one of {', '.join(BASES)}")
        _require(all(a < b for a, b in pairwise(self.steps)), "steps must rise")
        if self.floor is not None and self.ceiling is not None:
            _require(self.floor <= self.ceiling, "floor is above ceiling")
        return self


class _Rule(Strict):
    premise: list[int | None] = Field(alias="if")
    then: list[Number]
    weight: Positive = 1.0


class _Document(Strict):
    format: str
    version: Literal[1]
    output: _Output
    inputs: list[_Input] = Field(min_length=1)
    rules: list[_Rule] = Field(min_length=1)
    jar: dict[str, float] = {}
    row_interval_s: Positive = 86400.0
    made: dict[str, Any] = {}
    scores: dict[str, Any] = {}

    @model_validator(mode="after")
    def _check(self) -> Self:
        names = [item.name for item in self.inputs]
        _require(len(set(names)) == len(names), "two inputs have the same name")
        _require(set(self.output.rises_with) <= set(names), "output.rises_with names no input")
        for r, rule in enumerate(self.rules):
            _require(len(rule.premise) == len(names), f"rules.{r}.if needs one entry an input")
            _require(
                len(rule.then) == len(names) + 1,
                f"rules.{r}.then needs a slope for each input, then a constant",
            )
            for k, item in zip(rule.premise, self.inputs, strict=True):
                _require(
                    k is None or 0 <= k < len(item.sets),
                    f"rules.{r}.if picks set {k}, which {item.name} does not have",
                )
        return self


def validate(document: dict[str, Any]) -> dict[str, Any]:
    """The document with its defaults filled in, or a ValueError that names the first fault."""
    try:
        return _Document.model_validate(document).model_dump()
    except ValidationError as error:
        raise ValueError(first_fault(error)) from None
