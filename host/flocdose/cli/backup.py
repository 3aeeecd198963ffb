import time
from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, connect, simulated
from flocdose.cli.terminal import confirm, progress


def command(
    port: Port = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "--output", "-o", metavar="FILE.zip", help="Default: a name with the date."
        ),
    ] = None,
    yes: Yes = False,
) -> None:
    """Save a board's settings, models, calibrations, totals and logs, while it keeps dosing."""
    from flocdose.link import backups

    out = out or Path(time.strftime("flocdose-%Y-%m-%d-%H%M%S.zip"))
    if out.is_file():
        confirm(f"{out} exists, and would be lost.", yes)
    with connect(port) as client, progress("Downloading") as advance:
        backups.save(backups.take(client, advance), out)
    print(f"Saved the {simulated(client)}board to {out}. `flocdose restore` puts it on a spare.")
