"""What the commands that talk to a board share."""

from typing import TYPE_CHECKING, Annotated, Any

import typer

from flocdose.cli.terminal import confirm, progress
from flocdose.errors import InputError

if TYPE_CHECKING:
    from flocdose.link.client import Client

Port = Annotated[
    str | None,
    typer.Option(
        "--port",
        "-p",
        metavar="PORT",
        envvar="FLOCDOSE_PORT",
        help="Such as /dev/ttyACM0, COM3 or the simulator's socket://127.0.0.1:N. "
        "Default: the one board that is plugged in.",
    ),
]
Yes = Annotated[
    bool, typer.Option("--yes", "-y", help="Go ahead with a change that needs confirming.")
]


def connect(port: str | None) -> "Client":
    from flocdose.link import client

    return client.connect(port)


def ask(client: "Client", yes: bool, verb: str, /, **arguments: Any) -> Any:
    """Make a request, and put it to the user if the board wants it confirmed."""
    from flocdose.link.client import NeedsConfirming

    try:
        return client.request(verb, **arguments)
    except NeedsConfirming as warning:
        confirm(str(warning), yes)
        return client.request(verb, sure=True, **arguments)


def assignments(texts: list[str], example: str) -> dict[str, str]:
    """NAME=VALUE arguments, by name."""
    pairs = {}
    for text in texts:
        name, equals, value = (part.strip() for part in text.partition("="))
        if not (name and equals) or name.lower() in pairs:
            raise InputError(f"Cannot use {text!r}. Give each name once, as in {example}.")
        pairs[name.lower()] = value
    return pairs


def show_status(client: "Client") -> dict:
    """Read the board back, so that the user sees what a change has done."""
    from flocdose.link.describing import describe

    print(describe(status := client.status()))
    return status


def swap(client: "Client", yes: bool, verb: str, /, **arguments: Any) -> dict:
    """Show what an `apply` or a `rollback` would do to each dose, then do it."""
    report = client.request(verb, preview=True, **arguments)
    if report["after"]:
        print("For the water now at the probes:")
    for name, after in sorted(report["after"].items()):
        before = report["before"].get(name)
        print(f"  {name}: {f'old {_feed(before)}, ' if before else ''}new {_feed(after)}")
    return ask(client, yes, verb, **arguments)


def _feed(pump: dict) -> str:
    note = "; fallback dose, for want of a model or a probe" if pump["source"] == "fallback" else ""
    return f"{pump['dose_mg_l']:.4g} mg/L ({pump['feed_l_h']:.3g} L/h{note})"


def update(client: "Client", yes: bool, settings: dict | None, table: bytes | None) -> dict:
    """Send new settings, a new table or both, show the effect, swap, and read back."""
    from flocdose.link import updating

    with progress("Sending") as advance:
        staged = updating.stage(client, settings, table, advance)
    report = swap(client, yes, "apply", **staged)
    updating.verify(client, settings, report["new"])
    return report


def simulated(client: "Client") -> str:
    """A word to put before "board", so that the simulator is never taken for a plant."""
    return "simulated " if client.hello["simulated"] else ""
