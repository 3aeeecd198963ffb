import sys
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from flocboard.quantities import quantity_of
from flocdose.cli.board import Port, Yes, ask, assignments, connect
from flocdose.cli.terminal import number, progress
from flocdose.errors import InputError

if TYPE_CHECKING:
    from flocdose.link.client import Client

_STANDARDS = {
    "ph": "two or three buffers, such as 7 and then 4",
    "conductivity": "one to three standards near your water, by their values in uS/cm at 25 C",
    "turbidity": "one to three standards in NTU, such as clean water and one near your worst",
}


class Step(StrEnum):
    HOLD = "hold"
    READ = "read"
    DONE = "done"


def command(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[PROBE|PUMP]", help="Such as ph or coagulant. Default: list them."),
    ] = None,
    port: Port = None,
    step: Annotated[
        Step | None,
        typer.Option(
            metavar="hold|read|done",
            help="Unguided: take a probe out of service, print its steady uncalibrated reading, "
            "or put it back in service.",
        ),
    ] = None,
    run: Annotated[
        float | None, typer.Option(metavar="DUTY", help="Unguided: run a pump at this duty.")
    ] = None,
    seconds: Annotated[int, typer.Option(metavar="N", help="The length of each pump run.")] = 60,
    point: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A=B",
            help="Unguided: keep each READING=STANDARD of a probe, or DUTY=ML_MIN of a pump.",
        ),
    ] = None,
    clear: Annotated[bool, typer.Option("--clear", help="Go back to the site's values.")] = False,
    yes: Yes = False,
) -> None:
    """Calibrate a probe against standards, or a pump by a drawdown test, step by step.

    While a probe is out of the water the board holds its dose. A pump test needs Off or Shadow.
    """
    from flocdose.link.updating import require_settings

    if (unguided := sum(map(bool, (step, run is not None, point, clear)))) > bool(name):
        raise InputError("Name a probe or a pump, with one of --step, --run, --point and --clear.")
    with connect(port) as client:
        settings = require_settings(client)
        probes = {key: spec for key, spec in settings["inputs"].items() if "channel" in spec}
        subjects = [*probes, *settings["pumps"]]
        name = name and {"pump": "coagulant"}.get(name.lower(), name.lower())
        if not name:
            _show(client, subjects)
        elif name not in subjects:
            raise InputError(f"There is no {name} to calibrate. Choose from {', '.join(subjects)}.")
        elif step:
            _step(client, name, probes.get(name, {}), step)
        elif run is not None:
            _run(client, name, run, seconds)
        elif unguided:
            _keep(
                client, yes, name, _points(client, name, name in probes, point) if point else None
            )
        elif not sys.stdin.isatty():
            raise InputError(
                "The guide needs a terminal. Without one, use --step, --run and --point."
            )
        elif name in probes:
            _guide_probe(client, name, probes[name])
        else:
            _guide_pump(client, yes, name, settings["pumps"][name]["curve"][0][0], seconds)


def _show(client: "Client", names: list[str]) -> None:
    from flocdose.link.calibrating import describe

    kept = client.request("list")["state"]["calibrations"]
    for name in names:
        print(f"{name}: {describe(name, kept.get(name))}")


def _keep(client: "Client", yes: bool, name: str, points: list | None) -> None:
    ask(client, yes, "calibrate", name=name, points=points and sorted(points))
    _show(client, [name])


def _points(client: "Client", name: str, is_probe: bool, texts: list[str]) -> list[list]:
    celsius = [client.request("sample", name=name)["celsius"]] if is_probe else []
    pairs = assignments(texts, "--point 7.12=7").items()
    return [[number("--point", a), number("--point", b), *celsius] for a, b in pairs]


def _step(client: "Client", name: str, spec: dict, step: Step) -> None:
    if step == Step.READ:
        print(_read(client, name, spec)["nominal"])
        return
    client.request("hold", name=name, held=step == Step.HOLD)
    left_s = client.request("sample", name=name)["held_s"]
    print(f"The dose is held, and the {name} probe is trusted again in {left_s} s.")


def _read(client: "Client", name: str, spec: dict) -> dict:
    from rich.console import Console

    from flocdose.link.calibrating import steady_sample

    with Console(stderr=True).status("Reading") as spinner:
        return steady_sample(client, name, spec, lambda v: spinner.update(f"Settling: {v:.4g}"))


def _run(client: "Client", name: str, duty: float, seconds: int) -> None:
    from flocdose.link.calibrating import run_pump

    with progress(f"Duty {duty:g}") as advance:
        run_pump(client, name, duty, seconds, advance)
    print(f"The {name} pump ran at duty {duty:g} for {seconds} s.")


def _prompt(question: str) -> float | None:
    while text := typer.prompt(question, default="", show_default=False).strip():
        try:
            return number("That", text)
        except InputError as error:
            print(error)
    return None


def _guide_probe(client: "Client", name: str, spec: dict) -> None:
    _step(client, name, spec, Step.HOLD)
    print(f"Use {_STANDARDS.get(quantity_of(name), 'one to three standards')}.")
    points: list[list] = []
    question = "Rinse the probe and put it in a standard. Its value (or Enter to finish)"
    try:
        while len(points) < 3 and (standard := _prompt(question)) is not None:
            sample = _read(client, name, spec)
            print(f"Steady at {sample['nominal']:.4g}, uncalibrated.")
            points.append([sample["nominal"], standard, sample["celsius"]])
        if points:
            _keep(client, False, name, points)
    finally:
        # A probe that is trusted while it stands in a standard would set the dose from that.
        client.request("hold", name=name, held=True)
        if typer.confirm("Is the probe back in the water?", default=None):
            _step(client, name, spec, Step.DONE)
        else:
            print(f"When it is, run `flocdose calibrate {name} --step done`.")


def _guide_pump(client: "Client", yes: bool, name: str, lowest: float, seconds: int) -> None:
    from flocdose.link.updating import is_dosing

    if is_dosing(client.status()):
        raise InputError("The board is dosing. Stop the plant and run `flocdose mode off` first.")
    print(
        "Feed the pump from a measuring cylinder, against its usual back pressure, and lead what "
        f"it gives to waste. It will run for {seconds} s at each of four duties. Ctrl-C stops it."
    )
    points = []
    for share in (0, 1 / 3, 2 / 3, 1):
        duty = round(lowest + (1 - lowest) * share, 3)
        typer.confirm(f"Fill the cylinder and note its level. Run at duty {duty:g}?", abort=True)
        _run(client, name, duty, seconds)
        if drawn_ml := _prompt("How many mL did it draw? (Enter if it stalled)"):
            points.append([duty, round(drawn_ml * 60 / seconds, 4)])
    _keep(client, yes, name, points)
