from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, connect, simulated
from flocdose.cli.terminal import asking, progress


def command(
    file: Annotated[Path, typer.Argument(metavar="FILE.zip", help="From `flocdose backup`.")],
    port: Port = None,
    yes: Yes = False,
) -> None:
    """Put a backup on a board, which then restarts in the mode Off."""
    from flocdose.jobs import backups

    backup = backups.load(file)
    with connect(port) as client, progress("Sending") as advance:
        backups.restore(client, backup, asking(yes), advance)
    print(f"The {simulated(client)}board holds {file}, verified, and its mode is Off.")
    print("Check its readings against a sample with `flocdose status`, then `flocdose mode auto`.")
