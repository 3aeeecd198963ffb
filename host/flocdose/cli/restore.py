from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, connect, the_board
from flocdose.cli.terminal import asking, progress, say
from flocdose.message import Message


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
    say(Message("{0} holds {1}, verified, and its mode is Off.", the_board(client), file))
    say("Check its readings against a sample with `flocdose status`, then `flocdose mode auto`.")
