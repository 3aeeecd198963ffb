from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, connect, simulated
from flocdose.cli.terminal import confirm, progress
from flocdose.errors import InputError


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="From `flocdose backup`.")],
    port: Port = None,
    yes: Yes = False,
) -> None:
    """Put a backup on a board, which then restarts in the mode Off."""
    from flocdose.link import backups
    from flocdose.link.client import reconnect
    from flocdose.link.updating import is_dosing

    backup = backups.load(file)
    with connect(port) as client:
        if backup.simulated and not client.hello["simulated"]:
            raise InputError(
                f"{file} is of a simulated board, whose calibrations and logs are not real. "
                "Use `flocdose configure` and `flocdose flash` instead."
            )
        status = client.status()
        if is_dosing(status):
            raise InputError("The board is dosing. Restoring needs `flocdose mode off` first.")
        if status["configured"]:
            confirm("This replaces the board's own settings, calibrations, totals and logs.", yes)
        with progress("Sending") as advance:
            backups.restore(client, backup, advance)
    with reconnect(client.name) as client:
        backups.verify(client, backup)
    print(f"The {simulated(client)}board holds {file}, verified, and its mode is Off.")
    print("Check its readings against a sample with `flocdose status`, then `flocdose mode auto`.")
