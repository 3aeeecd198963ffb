"""The errors that a command reports in one message, without a traceback."""


class InputError(ValueError):
    """Something the user gave cannot be used. The message names the file, the place and the fix."""


class LinkError(Exception):
    """The board could not be reached, or stopped answering. The message says what to try."""
