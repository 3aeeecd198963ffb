import time
from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, connect
from flocdose.cli.terminal import confirm


def command(
    port: Port = None,
    out: Annotated[
        Path | None,
        typer.Option(
            "--out", "--output", "-o", metavar="FILE.txt", help="Default: a name with the date."
        ),
    ] = None,
    board: Annotated[
        str | None,
        typer.Option(help="For a board with no settings: ready-made, or not recognised."),
    ] = None,
    yes: Yes = False,
) -> None:
    """Check a board and what is wired to it. No pump runs, and the board restarts.

    It saves a report, and exits with status 1 if a check fails.
    """
    from flocdose.jobs import selftest
    from flocdose.saving import save

    out = out or Path(time.strftime("flocdose-selftest-%Y-%m-%d-%H%M%S.txt"))
    if out.is_file():
        confirm(f"{out} exists, and would be lost.", yes)
    with connect(port) as client:
        report = selftest.run(client, lambda warning: confirm(warning, yes), board_name=board)
    print(*report.checks, report.verdict, sep="\n")
    save(out, report.text())
    print(f"Saved the report to {out}.")
    if not report.passed:
        raise typer.Exit(1)
