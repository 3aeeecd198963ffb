"""The simulated plant behind `console --demo`, which adapts to any model that is tried on it."""

import math
import threading
from pathlib import Path
from typing import Any

from tzlocal import get_localzone_name

from flocboard.contract.settings import Settings
from flocboard.quantities import COAGULANT, DOSED_PH, SETTLED
from flocdose.bench.bench_site import bench_site
from flocdose.bench.plant.demo import demo_loop, demo_site
from flocdose.bench.server import Server
from flocdose.bench.site_water import steady_water
from flocdose.console.console import Console
from flocdose.console.models import needs_of
from flocdose.console.mqtt import Broker
from flocdose.jobs import backups
from flocdose.link.client import Client
from flocdose.link.updating import require_settings
from flocdose.site import files


def demo_console(folder: Path, broker: Broker | None = None) -> Console:
    """Its plant runs until the program ends."""
    site = demo_site()
    site["site"]["timezone"] = get_localzone_name() or "UTC"
    loop = demo_loop(settings=files.checked(dict(site), "the demo's site"))
    with loop.rig.connect() as client:  # far quicker than through the port
        backup = backups.take(client)
    server = Server(loop.rig, loop=loop)
    threading.Thread(target=server.serve, name="simulated plant", daemon=True).start()
    console = Console(server.url, folder, broker)
    console.demo = True
    console.archive.keep(backup)
    return console


def site_for(client: Client, model: Path) -> Settings:
    """With a probe for each of the model's inputs, and a pump that can give its doses."""
    site: dict[str, Any] = dict(require_settings(client))
    needs = needs_of(model)
    probes = [name for name, spec in site["inputs"].items() if spec["kind"] != "lab"]
    if set(needs.ranges) - {*probes, "flow"}:
        treated = [name for name in (SETTLED, DOSED_PH) if name in site["inputs"]]
        site["inputs"] = bench_site([*needs.ranges, *treated], needs.ranges)["inputs"]
        site["limits"] = {name: each for name, each in site["limits"].items() if name in treated}
    pump = site["pumps"][COAGULANT]
    if (times := math.ceil(needs.most_mg_l / pump["max_mg_l"])) > 1:
        pump |= {key: times * pump[key] for key in ("max_mg_l", "daily_max_l") if key in pump}
        for machine in filter(None, (pump, pump.get("standby"))):
            machine["curve"] = [[duty, times * ml_min] for duty, ml_min in machine["curve"]]
    pump["basis"] = needs.basis or pump["basis"]
    return files.checked(site, "the simulated plant")


def pour_water_for(ranges: dict[str, tuple[float, float]], client: Client) -> None:
    """Bring each reading that is outside the model's experience into it."""
    readings = client.status()["readings"]
    steady = steady_water(require_settings(client), ranges)
    for name, (low, high) in ranges.items():
        if name in readings and ((value := readings[name]) is None or not low <= value <= high):
            client.request("water", **{name: steady[name]})
