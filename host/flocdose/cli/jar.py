from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, assignments, connect, show_status
from flocdose.cli.terminal import asking, flags
from flocdose.errors import InputError


def command(
    dose: Annotated[
        str | None,
        typer.Argument(metavar="DOSE", help="The best dose in mg/L, on the site's basis."),
    ] = None,
    port: Port = None,
    minutes_ago: Annotated[
        str, typer.Option("--minutes-ago", "--ago", metavar="N", help="When the water was sampled.")
    ] = "0",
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
    from flocdose.jobs import operating
    from flocdose.units import Units
    from flocdose.words.describing import reading_text

    if clear == (dose is not None):
        raise InputError("Give either a dose, as in `flocdose jar 24`, or --clear.")
    readings = assignments(reading or [], "turbidity=85")
    with connect(port) as client, flags(minutes_ago="--minutes-ago", readings="--reading"):
        before = client.status()
        if dose is None:
            operating.clear_jars(client, asking(yes))
            print("The correction is cleared. The tests stay in the log.")
        else:
            kept = operating.enter_jar(client, dose, minutes_ago, readings, asking(yes))
            water = ", ".join(
                f"{name} {reading_text(name, value, Units.of(before))}"
                for name, value in sorted(kept["readings"].items())
            )
            print(f"Kept {kept['dose_mg_l']:g} mg/L for water of {water}.")
            if kept["replaced"]:
                print("It replaces the earlier test of the same sample.")
        print(f"The dose before this was {before['pumps']['coagulant']['target_mg_l']:.4g} mg/L.\n")
        show_status(client)
