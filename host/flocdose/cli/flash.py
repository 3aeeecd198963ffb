from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, connect, simulated, update


def command(
    models: Annotated[
        list[Path],
        typer.Argument(metavar="MODEL.json...", help="All the site's models, or one TABLE.bin."),
    ],
    port: Port = None,
    yes: Yes = False,
) -> None:
    """Put models on a board, which keeps dosing meanwhile.

    It shows the old and the new dose for the water now at the probes. The board keeps the model
    that it had, for `flocdose rollback`.
    """
    from flocdose.compiler import load_table

    table = load_table(models)
    with connect(port) as client:
        report = update(client, yes, None, table.data)
        print(f"The {simulated(client)}board now runs model {table.id}, verified.")
        if report["old"] not in ("", table.id):
            print(f"`flocdose rollback` goes back to model {report['old']}.")
        if not report["after"]:
            print("It has no settings yet, so its pump is off. Next: flocdose configure site.toml")
