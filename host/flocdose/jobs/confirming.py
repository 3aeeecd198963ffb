"""How a job gets a person's word for a change that needs it. No job prints or prompts."""

from collections.abc import Callable
from typing import Any

from flocdose.errors import InputError
from flocdose.link.client import Client, NeedsConfirming
from flocdose.units import Units
from flocdose.wording import printable

Confirm = Callable[[str], None]  # takes the warning, and returns only if the person agrees


def unconfirmed(warning: str) -> None:
    """For a first try. Nothing has changed, so the job can be done again with `confirmed`."""
    raise NeedsConfirming(warning)


def confirmed(warning: str) -> None:
    """For a person who has agreed already."""


def ask(
    client: Client, confirm: Confirm, verb: str, field: str | None = None, /, **arguments: Any
) -> Any:
    """Make a request, and put it to the person if the board wants it confirmed.

    What is confirmed is what was warned of: if its subject moves meanwhile, it is refused.
    `field` is the job's parameter at which a refusal points.
    """
    seen = client.revision_seen()
    try:
        return client.change(verb, seen, **arguments)
    except InputError as error:
        message = printable(Units.of(client.status()).restate(str(error)))
        if not isinstance(error, NeedsConfirming):
            raise InputError(message, field) from None
    confirm(message)
    return client.change(verb, seen, sure=True, **arguments)
