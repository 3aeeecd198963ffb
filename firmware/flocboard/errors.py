"""The two ways in which the board turns down a request."""


class Refused(ValueError):
    """The request is not allowed. Nothing was changed."""


class NeedsConfirming(Refused):
    """The request is allowed, but only if it is sent again as confirmed."""


def bounded(value: object, low: float, high: float, what: str) -> float:
    """`value`, if it is a number from `low` to `high`. NaN never is."""
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not low <= value <= high:
        raise Refused(f"{what} must be a number from {low:g} to {high:g}.")
    return value


def need(condition: object, message: str) -> None:
    if not condition:
        raise Refused(message)
