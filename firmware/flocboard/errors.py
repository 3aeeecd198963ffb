"""The ways in which the board turns down a request. The host has the words for each code."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import TypeVar

    _Thing = TypeVar("_Thing")


class Refused(ValueError):
    """The request is not allowed, and nothing was changed.

    `field` is the argument at fault, if one is. Numbers among the values are in standard units.
    """

    OUTCOME = "refused"

    def __init__(self, code: str, field: str | None = None, **values: object) -> None:
        super().__init__(code)
        self.code, self.field, self.values = code, field, values


class NeedsConfirming(Refused):
    """The request is allowed, but only if it is sent again as confirmed."""

    OUTCOME = "confirm"


class Unsaved(Refused):
    """The flash failed. The code says whether the change is in effect all the same."""

    OUTCOME = "failed"


def named(things: "Mapping[str, _Thing]", name: str, field: str, kind: str) -> "_Thing":
    if name not in things:
        raise Refused("unknown_name", field, name=str(name), kind=kind, known=sorted(things))
    return things[name]


def bounded(value: object, low: float, high: float, field: str, unit: str = "") -> float:
    """`value`, if it is a number from `low` to `high`. NaN never is."""
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not low <= value <= high:
        raise Refused("out_of_range", field, low=low, high=high, unit=unit)
    return value
