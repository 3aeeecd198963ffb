from enum import StrEnum
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, ask, connect, show_status
from flocdose.errors import InputError


class Mode(StrEnum):
    OFF = "off"
    AUTO = "auto"
    HAND = "hand"
    SHADOW = "shadow"


def command(
    mode: Annotated[Mode, typer.Argument(case_sensitive=False, metavar="off|auto|hand|shadow")],
    port: Port = None,
    dose: Annotated[
        float | None,
        typer.Option(metavar="MG_L", help="The coagulant dose in Hand. Default: the present one."),
    ] = None,
    minutes: Annotated[
        float | None,
        typer.Option(min=0, max=1440, metavar="N", help="How long Hand lasts. Default: 30."),
    ] = None,
    yes: Yes = False,
) -> None:
    """Set a board's mode.

    Off stops the pumps. Auto doses by the model. Hand feeds a dose that you give, for a limited
    time. Shadow works out and logs the dose while other equipment doses.
    """
    if mode != Mode.HAND and (dose, minutes) != (None, None):
        raise InputError("--dose and --minutes are for Hand: flocdose mode hand --dose 20")
    seconds = None if minutes is None else 60 * minutes
    with connect(port) as client:
        ask(client, yes, "mode", mode=mode, dose_mg_l=dose, seconds=seconds)
        show_status(client)
