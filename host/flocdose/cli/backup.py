from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, connect, simulated
from flocdose.cli.terminal import confirm, progress, say
from flocdose.saving import BACKUP, free_name, refuse_other_kind


def command(
    port: Port = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "--output", "-o", metavar="FILE.zip", help="Default: the plant and the time."
        ),
    ] = None,
    yes: Yes = False,
) -> None:
    """Save a board's settings, models, calibrations, totals and logs, while it keeps dosing."""
    from flocdose.jobs import backups

    if out and out.is_file():
        refuse_other_kind(out, BACKUP)
        confirm(f"{out} exists, and would be lost.", yes)
    with connect(port) as client, progress("Downloading") as advance:
        backup = backups.take(client, advance)
    out = out or free_name(Path(backups.default_name(backup, client.board_time())))
    backups.save(backup, out)
    print(f"Saved the {simulated(client)}board to {out}. `flocdose restore` puts it on a spare.")
    if backup.damaged():
        say(backups.DAMAGED)
