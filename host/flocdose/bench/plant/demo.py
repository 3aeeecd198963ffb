"""A whole simulated works, ready to show: river, plant, board and some weeks of learning."""

import time
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from flocboard.contract.settings import Settings
from flocboard.quantities import COAGULANT, DOSED_PH, SETTLED
from flocboard.requests import entries, jars
from flocdose.bench import simulated
from flocdose.bench.bench_site import bench_site
from flocdose.bench.plant import river
from flocdose.bench.plant.loop import Loop
from flocdose.bench.plant.sizing import design_for, fitted
from flocdose.bench.plant.treatment import Plant
from flocdose.bench.rig import Rig
from flocdose.link.updating import stage
from flocdose.site import files

_DAY_S, _ROW_S = 86400, 900
_TESTED_AGO_S, _REFILL_DAYS = 4 * 3600, 14
_HUMIC_SPREAD = 0.08  # steadier organics than most, so that the learned curve has something to show
_CHART = [[10.0, 14.0]]  # NTU and mg/L: one usual dose, which is rather low
_RIVER_DAYS = 365  # after which it repeats


def demo_site() -> Settings:
    inputs = ["turbidity", "ph", "conductivity", SETTLED, DOSED_PH]
    site: Any = bench_site(inputs, dose_chart=_CHART)
    site["site"]["name"] = "Demo works"
    site["inputs"]["alkalinity"] = {"kind": "lab", "valid_s": 7 * _DAY_S}
    site["pumps"][COAGULANT] |= {"basis": "dry", "tank": {"capacity_l": 1000}}
    site["trim"] = {"target_ntu": 2, "basin_m3": 150}
    return files.checked(site, "the demo's site")


def demo_loop(days: int = 35, folder: Path | None = None, settings: Settings | None = None) -> Loop:
    """In Auto with no model, after that many days with a jar test on each. They end now."""
    settings = settings or demo_site()
    start_s = int(time.time()) - days * _DAY_S
    rows = river.trace(_RIVER_DAYS, pd.Timestamp(start_s, unit="s"), seed=13).drop(columns="time")
    names, values = list(rows), rows.to_numpy()

    def water(now_s: float) -> dict[str, float]:
        row, part = divmod(now_s / _ROW_S % (len(values) - 1), 1)
        between = values[int(row)] * (1 - part) + values[int(row) + 1] * part
        return dict(zip(names, between.tolist(), strict=True))

    rig = Rig(folder)
    rig.set(water(0))
    with rig.connect() as client:
        rig.set_clock(start_s)
        client.request("apply", sure=True, **stage(client, settings, None))
        client.request("mode", mode="auto")
    doses = simulated.plain_model().predict(rows[["turbidity", "ph"]].to_numpy())
    design = fitted(design_for(settings), rows["turbidity"].to_numpy(), doses)
    loop = Loop(rig, Plant(replace(design, humic_spread=_HUMIC_SPREAD)), water)
    _operate(loop, days)
    rig.set_clock()  # as all that took some seconds
    return loop


def _operate(loop: Loop, days: int) -> None:
    """Each day an operator does the tests, answers any call and sees to the tank."""
    station, request, plant = loop.rig.station, loop.rig.asking(), loop.plant
    for day in range(days):
        if "tank" in station.features and day % _REFILL_DAYS == 0:
            station.features["tank"].refill(request)
        if station.configured().settings["inputs"].get("alkalinity", {}).get("kind") == "lab":
            entries.enter_value(request, "alkalinity", plant.design.alkalinity_mg_l)
        _run(loop, _DAY_S - _TESTED_AGO_S)
        jars.add_jar(request, round(plant.jar_test(), 1))
        _run(loop, _TESTED_AGO_S)
        if station.configured().calling:
            loop.rig.request("ack")


def _run(loop: Loop, seconds: int) -> None:
    """With records kept only at each row of the history, as saving the state takes longest."""
    for _ in range(seconds // _ROW_S):
        loop.run(_ROW_S, records=False)
        loop.rig.station.keep_records()
