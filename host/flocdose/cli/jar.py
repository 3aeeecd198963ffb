from typing import TYPE_CHECKING, Annotated

import typer

from flocdose.cli.board import Port, Yes, assignments, connect, show_status
from flocdose.cli.terminal import asking, flags, say
from flocdose.errors import InputError
from flocdose.message import Message, joined

if TYPE_CHECKING:
    from flocdose.jobs.jars import Test
    from flocdose.units import Units


def command(
    dose: Annotated[
        str | None,
        typer.Argument(metavar="DOSE", help="The best dose in mg/L, on the site's basis."),
    ] = None,
    port: Port = None,
    minutes_ago: Annotated[
        str | None,
        typer.Option("--minutes-ago", "--ago", metavar="N", help="When the water was sampled."),
    ] = None,
    reading: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=VALUE",
            help="A measurement of the sample, in place of the probe's. May be repeated.",
        ),
    ] = None,
    listing: Annotated[
        bool, typer.Option("--list", help="Show the tests that stand, with their numbers.")
    ] = False,
    correct: Annotated[
        int | None,
        typer.Option(metavar="NUMBER", help="Give that test this dose, time or reading instead."),
    ] = None,
    remove: Annotated[int | None, typer.Option(metavar="NUMBER", help="Remove that test.")] = None,
    clear: Annotated[
        bool, typer.Option("--clear", help="Remove every test, and dose by the model or the chart.")
    ] = False,
    yes: Yes = False,
) -> None:
    """Give the board a jar test's result, from which it learns its dose.

    `flocdose log jars` downloads the tests as training rows.
    """
    from flocdose.jobs import jars
    from flocdose.units import Units

    readings = assignments(reading or [], "turbidity=85")
    describes = dose is not None or minutes_ago is not None or bool(readings)
    is_whole = describes == (dose is not None or correct is not None)
    if not is_whole or describes + listing + (remove is not None) + clear != 1:
        raise InputError(
            "Give either a dose, as in `flocdose jar 24`, or one of --list, --remove NUMBER and "
            "--clear. To correct a test: `flocdose jar 24 --correct NUMBER`."
        )
    with connect(port) as client, flags(minutes_ago="--minutes-ago", readings="--reading"):
        before = client.status()
        units = Units.of(before)
        if listing:
            lines = [_line(test, units) for test in jars.standing(client)]
            say(joined(lines, "\n") or "The board has no jar test yet.")
            return
        if correct is not None:
            test = jars.correct(client, correct, dose, minutes_ago, readings, asking(yes))
            say(_line(test, units))
        elif dose is not None:
            test = jars.enter(client, dose, minutes_ago or 0, readings, asking(yes))
            kept = "Kept {0:g} mg/L for water of {1}. It is test {2}."
            say(Message(kept, test["dose_mg_l"], _water(test, units), test["id"]))
            if test["replaced"]:
                say("It replaces the earlier test of the same sample.")
        elif remove is not None:
            jars.remove(client, remove, asking(yes))
            say(Message("Test {0} is removed.", remove))
        else:
            jars.clear(client, asking(yes))
            say("The correction is cleared. The tests stay in the log.")
        target_mg_l = before["pumps"]["coagulant"]["target_mg_l"]
        say(Message("The dose before this was {0:.4g} mg/L.\n", target_mg_l))
        show_status(client)


def _line(test: "Test", units: "Units") -> Message:
    from flocdose.wording import duration

    values = test["id"], test["dose_mg_l"], duration(test["age_s"]), _water(test, units)
    return Message("Test {0}: {1:g} mg/L, {2} ago, for water of {3}.", *values)


def _water(test: "Test", units: "Units") -> Message:
    from flocdose.names import named
    from flocdose.words.describing import reading_text

    parts = [
        Message("{0} {1}", named(name), reading_text(name, value, units))
        for name, value in sorted(test["readings"].items())
    ]
    return joined(parts, ", ") or Message("unknown readings")
