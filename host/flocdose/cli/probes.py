from typing import Annotated

import typer

from flocdose.cli.board import Port, connect
from flocdose.cli.terminal import progress


def command(
    port: Port = None,
    scan: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=247,
            metavar="N",
            help="Look for other devices at addresses 1 to N. "
            "Default: the first 8, if one of the site's is silent.",
        ),
    ] = None,
) -> None:
    """Show what answers on the probe bus: each Modbus input's reading, or what is wrong.

    Readings are as the devices send them, before any calibration. The board goes on dosing.
    The exit status is 1 if an input has no reading.
    """
    from flocdose.jobs.probes import survey

    with connect(port) as client, progress("Searching") as advance:
        answers = survey(client, advance, scan)
    for answer in answers:
        what = ", ".join(filter(None, (answer.name, answer.device)))
        print(f"Address {answer.address}{f' ({what})' if what else ''}: {answer.text}")
    if not all(answer.ok for answer in answers):
        raise typer.Exit(1)
