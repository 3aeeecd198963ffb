from typing import Annotated

import typer

from flocdose.cli.board import Port, connect, show_status
from flocdose.cli.terminal import say
from flocdose.message import Message


def command(
    alarm: Annotated[
        str | None, typer.Argument(metavar="[ALARM]", help="As `status` names it. Default: all.")
    ] = None,
    port: Port = None,
) -> None:
    """Acknowledge alarms. One whose cause has gone clears, and its pump may start again."""
    from flocdose.jobs.operating import acknowledge

    with connect(port) as client:
        cleared = acknowledge(client, alarm)
        show_status(client)
    if cleared:
        say(Message("Cleared: {0}", ", ".join(cleared)))
