from enum import StrEnum
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, connect, show_status
from flocdose.cli.terminal import asking, flags


class Mode(StrEnum):
    OFF = "off"
    AUTO = "auto"
    HAND = "hand"
    SHADOW = "shadow"


def command(
    mode: Annotated[Mode, typer.Argument(case_sensitive=False, metavar="off|auto|hand|shadow")],
    port: Port = None,
    dose: Annotated[
        str | None,
        typer.Option(metavar="MG_L", help="The coagulant dose in Hand. Default: the present one."),
    ] = None,
    minutes: Annotated[
        str | None,
        typer.Option(metavar="N", help="How long Hand lasts. Default: 30."),
    ] = None,
    yes: Yes = False,
) -> None:
    """Set a board's mode.

    Off stops the pumps. Auto doses by the model. Hand feeds a dose that you give, for a limited
    time. Shadow works out and logs the dose while other equipment doses.
    """
    from flocdose.jobs.operating import set_mode

    with connect(port) as client, flags(dose="--dose", minutes="--minutes"):
        set_mode(client, mode, dose, minutes, asking(yes))
        show_status(client)
