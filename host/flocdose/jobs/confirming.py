"""How a job gets a person's word for a change that needs it. No job prints or prompts."""

from collections.abc import Callable
from typing import Any

from flocdose.errors import InputError, NeedsConfirming
from flocdose.link.client import Client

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
    `field` is the job's parameter at which a refusal of an argument points.
    """
    seen = client.revision_seen()
    try:
        return client.change(verb, seen, **arguments)
    except NeedsConfirming as error:
        warning = str(error)
    except InputError as error:
        error.field = error.field and (field or error.field)
        raise
    confirm(warning)
    return client.change(verb, seen, sure=True, **arguments)
