from typing import Annotated

import typer

from flocdose.cli.board import Port, connect, show_status


def command(
    alarm: Annotated[
        str | None, typer.Argument(metavar="[ALARM]", help="As `status` names it. Default: all.")
    ] = None,
    port: Port = None,
) -> None:
    """Acknowledge alarms. One whose cause has gone clears, and its pump may start again."""
    with connect(port) as client:
        before = client.status()["alarms"]
        client.request("ack", name=alarm and alarm.strip().lower())
        remaining = show_status(client)["alarms"]
    if cleared := [name for name in before if name not in remaining]:
        print(f"Cleared: {', '.join(cleared)}")
