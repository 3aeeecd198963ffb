from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, carry_out, connect, simulated
from flocdose.cli.terminal import progress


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
    from flocdose.words.describing import model_text

    with connect(port) as client:
        with progress("Sending") as advance:
            change = changes.flash(client, models, advance, name)
        report = carry_out(client, yes, change)
        print(
            f"The {simulated(client)}board now runs model {model_text(client.status())}, verified."
        )
        if report["old"] not in ("", report["new"]):
            print("`flocdose rollback` goes back to the model before.")
        if not report["after"]:
            print("It has no settings yet, so its pump is off. Next: flocdose configure site.toml")
