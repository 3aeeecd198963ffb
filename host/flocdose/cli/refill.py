from typing import Annotated

import typer

from flocdose.cli.board import Port, connect, show_status
from flocdose.cli.terminal import say
from flocdose.message import Message
from flocdose.names import named


def command(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[PUMP] [AMOUNT]",
            help="The pump, where several have a tank, and what its tank now holds. Default: full.",
        ),
    ] = None,
    port: Port = None,
) -> None:
    """Record a delivery of chemical, so that the board knows its stock.

    The amount is all that the tank now holds, not what was added. A bare number is in litres, or in
    gallons on a site with US units; 800L and 200gal say which.
    """
    from flocdose.jobs.operating import refill

    words = list(words or ())
    pump = words.pop(0) if words and words[0][:1].isalpha() else None
    with connect(port) as client:
        name = refill(client, pump, " ".join(words) or None)
        say(Message("The refill of the {0} tank is recorded.\n", named(name)))
        show_status(client)
