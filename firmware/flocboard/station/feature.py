"""What the station asks of a feature. Each overrides only what it needs."""

from flocboard.control.kept import Kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.contract.status import Status


class Feature(Kept):
    """It is built anew with each controller, and then recalls its `KEPT` and `LIVE` attributes."""

    VERBS: tuple = ()  # its methods that the serial protocol may call, each with the request

    def start(self) -> None:
        """When it has recalled what it knew, and before its first step."""

    def read(self, signals: "dict[str, Any]") -> None:
        """Add its own signals to those of the wiring, before the inputs are read."""

    def step(self) -> None:
        """In each control step, once the inputs are read and before the doses are set.

        The chemicals still show what they have given for the last `clock.dt_s` seconds.
        """

    def poll(self) -> None:
        """Between steps. It must not wait."""

    def idle_ms(self) -> int | None:
        """How soon it needs `poll` again, if that is sooner than usual."""
        return None

    def time_set(self, origin: str, confirmed: bool) -> None:
        """The board's clock has been set. A `confirmed` time is one that a person asked for."""

    def report(self, status: "Status") -> None:
        """Fill in its own keys of the status."""

    def history(self) -> list[tuple]:
        """Its columns of the history, as (name, value)."""
        return []

    def close(self) -> None:
        """The site no longer has it, or the board is stopping."""
