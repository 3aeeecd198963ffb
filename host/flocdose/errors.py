"""The errors that a command reports in one message, without a traceback."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the file, the place and the fix.

    `field` is the name of the job's parameter that is at fault, where one is. A page shows the
    message beside that field, and a command puts its flag in front. Give a `Message` where
    the text has values in it, so that a page can translate it.
    """

    code: str | None = None  # where it is the board that refused

    def __init__(self, message: str, field: str | None = None) -> None:
        super().__init__(message)
        self.field = field


class LinkError(Exception):
    """The board could not be reached, or stopped answering. The message says what to try."""
