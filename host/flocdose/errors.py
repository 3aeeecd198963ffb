"""The errors that a command reports in one message, without a traceback."""

from collections.abc import Mapping
from types import MappingProxyType
from typing import Any


class _Reported(Exception):
    """Give a `Message` where the text has values in it, so that a page can translate it."""

    # Where it is the board that refused: its code, and the values in standard units.
    code: str | None = None
    values: Mapping[str, Any] = MappingProxyType({})


class InputError(_Reported, ValueError):
    """Something the user gave cannot be used. The message names the file, the place and the fix.

    `field` is the name of the job's parameter that is at fault, where one is. A page shows the
    message beside that field, and a command puts its flag in front.
    """

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class NeedsConfirming(InputError):
    """The board will do this only if it is asked again with sure=True."""


class LinkError(_Reported):
    """The board could not be reached, or stopped answering. The message says what to try."""
