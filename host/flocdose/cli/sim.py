import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.water import JarCurves, WithPlant, parse_water
from flocdose.errors import InputError


def command(
    state: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Keep the board's flash here, from one run to the next."),
    ] = None,
    modbus: Annotated[
        bool, typer.Option("--modbus", help="Serve Modbus RTU on a second port.")
    ] = False,
    site: Annotated[
        Path | None, typer.Option(metavar="SITE.toml", help="Run this site, not the bench site.")
    ] = None,
    blank: Annotated[
        bool, typer.Option("--blank", help="Start with no settings, as a new board does.")
    ] = False,
    water: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=VALUE", help="Such as turbidity=250. May be repeated."),
    ] = None,
    speed: Annotated[
        float, typer.Option(min=0.01, max=10000, help="Simulated seconds in each real one.")
    ] = 1.0,
    listen: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="The TCP port. Default: a free one.")
    ] = 0,
    plant: WithPlant = False,
    jar_curves: JarCurves = None,
    panel: Annotated[
        bool, typer.Option("--panel", help="Show the wall panel here, with keys for its buttons.")
    ] = False,
    probe_bus: Annotated[
        str | None,
        typer.Option(
            metavar="socket://HOST:PORT",
            help="Read the site's Modbus inputs from this server of RTU frames.",
        ),
    ] = None,
) -> None:
    """Run the firmware as a simulated board, until Ctrl-C.

    The first line of output is the port to give other commands. With --modbus, the second is the
    Modbus RTU port. `flocdose water` changes its water while it runs.
    """
    from flocdose.bench.server import Server, prepared_rig
    from flocdose.site import files

    settings = files.load(site) if site else None
    plant = plant or bool(jar_curves)
    if (plant or panel) and blank and not site:
        raise InputError(f"--{'plant' if plant else 'panel'} needs a site. Leave out --blank.")
    if probe_bus and speed != 1:
        raise InputError("The devices of --probe-bus answer in real time. Leave out --speed.")
    start = parse_water(water or [])
    rig = prepared_rig(state, settings, blank, modbus, start, speed != 1, plant, panel, probe_bus)
    loop = None
    if plant:
        from flocdose.bench.plant.loop import Loop

        loop = Loop.around(rig, jar_curves)
    view = None
    if panel:
        from flocdose.bench.panel_view import PanelView

        view = PanelView(rig, speed)
    server = Server(rig, listen, modbus, speed, loop)
    for stop in (signal.SIGINT, signal.SIGTERM):
        signal.signal(stop, lambda *_: server.stop())
    print("\n".join(filter(None, (server.url, server.modbus_url))), flush=True)
    dosing = f", dosing {loop.plant.design.description}" if loop else ""
    print(f"Simulated board{dosing}. Try: flocdose status --port {server.url}", file=sys.stderr)
    if view:
        with view:
            server.serve(view.poll)
    else:
        server.serve()
