"""The steps of `calibrate` at a terminal, one at a time or as a guide."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

import typer
from rich.console import Console

from flocdose.cli.board import carry_out
from flocdose.cli.terminal import asking, progress
from flocdose.errors import InputError
from flocdose.jobs import calibrating
from flocdose.link.client import Client
from flocdose.typed import number
from flocdose.units import Units
from flocdose.wording import duration
from flocdose.words.describing import unit_of


def keep(client: Client, yes: bool, name: str, points: list | None) -> None:
    print(f"{name}: {calibrating.keep(client, name, points, asking(yes))}")


def keep_loop(client: Client, yes: bool, name: str, points: list) -> None:
    carry_out(client, yes, calibrating.loop_change(client, name, points))
    print("Read back and verified. Make the same change in your site file, then test the pump.")


def hold(client: Client, name: str, held: bool) -> None:
    left_s = calibrating.hold(client, name, held)
    print(f"The dose is held, and the {name} probe is trusted again in {duration(left_s)}.")


def read(client: Client, name: str) -> None:
    with _settling() as show:
        print(_shown(client, name, calibrating.steady_sample(client, name, show)["nominal"]))


def run(client: Client, name: str, duty: float, seconds: int, raw: bool = False) -> None:
    with progress(f"Duty {duty:g}") as advance:
        calibrating.run_pump(client, name, duty, seconds, advance, raw)
    print(f"The {name} pump ran at duty {duty:g} for {seconds} s.")


def guide_probe(client: Client, name: str) -> None:
    hold(client, name, True)
    print(f"Use {calibrating.standards_for(name)}.")
    points: list[list] = []
    question = "Rinse the probe and put it in a standard. Its value (or Enter to finish)"
    try:
        while len(points) < calibrating.MOST_STANDARDS and (value := _prompt(question)) is not None:
            with _settling() as show:
                points.append(calibrating.read_standard(client, name, value, show))
            print(f"Steady at {_shown(client, name, points[-1][0]):.4g}, uncalibrated.")
        if points:
            keep(client, False, name, points)
    finally:
        # A probe that is trusted while it stands in a standard would set the dose from that.
        calibrating.hold(client, name)
        if typer.confirm("Is the probe back in the water?", default=None):
            hold(client, name, False)
        else:
            print(f"When it is, run `flocdose calibrate {name} --step done`.")


def guide_pump(client: Client, yes: bool, name: str, spec: dict, seconds: int) -> None:
    calibrating.require_idle(client)
    print(
        "Feed the pump from a measuring cylinder, against its usual back pressure, and lead what "
        f"it gives to waste. It will run for {seconds} s at each of four duties. Ctrl-C stops it."
    )
    points = []
    for duty in calibrating.drawdown_duties(spec):
        typer.confirm(f"Fill the cylinder and note its level. Run at duty {duty:g}?", abort=True)
        run(client, name, duty, seconds)
        if drawn_ml := _prompt("How many mL did it draw? (Enter if it stalled)"):
            points.append(calibrating.drawdown_point(duty, drawn_ml, seconds))
    keep(client, yes, name, points)


def guide_loop(client: Client, yes: bool, name: str, spec: dict, seconds: int) -> None:
    duties, points = calibrating.loop_duties(spec), []
    calibrating.require_idle(client)
    print(
        "Put a milliammeter in series with the loop. Switch the pump off, or lead what it gives to "
        f"waste. The loop will be held at a low and then a high current, each for {seconds} s."
    )
    for duty in duties:
        typer.confirm(f"Hold the loop at duty {duty:g}?", abort=True)
        calibrating.start_pump(client, name, duty, seconds, raw=True)
        try:
            if (ma := _prompt("How many mA does the meter show? (Enter to give up)")) is None:
                raise typer.Abort
        finally:
            held = calibrating.stop_pump(client)
        if not held:
            raise InputError(
                "The loop was no longer held, so that reading may be wrong. Allow more time.",
                "seconds",
            )
        points.append([duty, ma])
    keep_loop(client, yes, name, points)


def _shown(client: Client, name: str, reading: float) -> float:
    return round(Units.of(client.status()).shown(reading, unit_of(name)), 4)


@contextmanager
def _settling() -> Iterator[Callable[[float], None]]:
    with Console(stderr=True).status("Reading") as spinner:
        yield lambda value: spinner.update(f"Settling: {value:.4g}")


def _prompt(question: str) -> float | None:
    while text := typer.prompt(question, default="", show_default=False).strip():
        try:
            return number(text, "That")
        except InputError as error:
            print(error)
    return None
