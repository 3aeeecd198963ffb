from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, carry_out, connect, say_model
from flocdose.cli.terminal import progress, say


def command(
    models: Annotated[
        list[Path],
        typer.Argument(metavar="MODEL.json...", help="All the site's models, or one TABLE.bin."),
    ],
    port: Port = None,
    name: Annotated[
        str, typer.Option(metavar="TEXT", help="What to call the model. Default: its file's name.")
    ] = "",
    yes: Yes = False,
) -> None:
    """Put models on a board, which keeps dosing meanwhile.

    It shows the old and the new dose for the water now at the probes. The board keeps the model
    that it had, for `flocdose rollback`.
    """
    from flocdose.jobs import changes

    with connect(port) as client:
        with progress("Sending") as advance:
            change = changes.flash(client, models, advance, name)
        report = carry_out(client, yes, change)
        say_model(client)
        if report["old"] not in ("", report["new"]):
            say("`flocdose rollback` goes back to the model before.")
        if not report["after"]:
            say("It has no settings yet, so its pump is off. Next: flocdose configure site.toml")
