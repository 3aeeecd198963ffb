from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, ask, assignments, connect, show_status
from flocdose.cli.terminal import number
from flocdose.errors import InputError


def command(
    dose: Annotated[
        float | None,
        typer.Argument(metavar="DOSE", help="The best dose in mg/L, on the site's basis."),
    ] = None,
    port: Port = None,
    minutes_ago: Annotated[
        float,
        typer.Option(
            "--minutes-ago", "--ago", min=0, metavar="N", help="When the water was sampled."
        ),
    ] = 0,
    reading: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE",
            help="A measurement of the sample, in place of the probe's. May be repeated.",
        ),
    ] = None,
    clear: Annotated[
        bool, typer.Option("--clear", help="Drop the correction, and dose by the model alone.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Give the board a jar test's result, from which it corrects its dose.

    To mend a typing error, enter the test again for the same sample time. `flocdose log jars`
    downloads the tests as training rows.
    """
    from flocdose.link.describing import reading_text

    if clear == (dose is not None):
        raise InputError("Give either a dose, as in `flocdose jar 24`, or --clear.")
    texts = assignments(reading or [], "turbidity=85")
    readings = {name: number(name, text) for name, text in texts.items()}
    with connect(port) as client:
        before = client.status()["pumps"].get("coagulant")
        if clear:
            ask(client, yes, "jar_clear")
            print("The correction is cleared. The tests stay in the log.")
        else:
            ago_s = 60 * minutes_ago
            kept = ask(client, yes, "jar", dose_mg_l=dose, ago_s=ago_s, readings=readings)
            water = (f"{n} {reading_text(n, v)}" for n, v in sorted(kept["readings"].items()))
            print(f"Kept {dose:g} mg/L for water of {', '.join(water)}.")
            if kept["replaced"]:
                print("It replaces the earlier test of the same sample.")
        print(f"The dose before this was {before['target_mg_l']:.4g} mg/L.\n")
        show_status(client)
