"""The figures of docs/figures/outcome.md: models retrained on a simulated board's own history.

python -m tools.outcome_figures ../shared/data [--seeds N] [--organics SHARE]
"""

import argparse
import itertools
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from flocboard.quantities import COAGULANT, SETTLED
from flocdose.bench.bench_site import bench_site
from flocdose.bench.plant import river
from flocdose.bench.plant.curves import Curve, read_curves
from flocdose.bench.plant.loop import Loop
from flocdose.bench.plant.treatment import Design, Plant
from flocdose.bench.rig import Rig
from flocdose.compiler import compile_models
from flocdose.learn.passage import Basin
from flocdose.learn.sources import Source
from flocdose.learn.training import train
from flocdose.logbook import exports, logs
from flocdose.model.sugeno import Model
from flocdose.site import files

TARGET_NTU, BASIN_M3, JAR_TESTS = 2.0, 150.0, 15
_ROW_S, _ROWS_A_DAY, _DOWNLOAD_DAYS = 900, 96, 30
_INPUTS = {"turbidity": "turbidity"}


@dataclass(frozen=True)
class Errors:
    """Mean absolute errors in mg/L, against the true need of water that came after all training."""

    first: float
    retrained: float
    as_fed: float  # of a model that took the history's doses for right
    best: float  # of a model that was told the true need of the same water


def experiment(
    folder: Path, curves: Sequence[Curve], trim: bool, seed: int, organics: float, days: int = 90
) -> Errors:
    """A jar test a day for a fortnight, `days` on that model with none, then as long to score.

    The tests are made while the hidden organics stand at `organics` times their later level.
    """
    design = Design(TARGET_NTU, BASIN_M3, curves, alkalinity_mg_l=200, seed=seed)
    water = river.trace(JAR_TESTS + 2 * days, seed=seed)
    truth = Plant(design)
    water["need"] = [truth.pass_time(_ROW_S, ntu) for ntu in water["turbidity"]]
    start, end = (_ROWS_A_DAY * day for day in (JAR_TESTS, JAR_TESTS + days))

    def learned(rows: pd.DataFrame) -> Model:
        rows.to_csv(sheet := folder / "jars.csv", index=False)
        return train(Source([sheet], "need", _INPUTS, ["time"])).model

    earlier = Plant(replace(design, humic_mg_l=organics * design.humic_mg_l))
    tested = water[:start].assign(
        need=[earlier.pass_time(_ROW_S, ntu) for ntu in water["turbidity"][:start]]
    )[::_ROWS_A_DAY]
    first = learned(tested.assign(need=[earlier.jar_test(need) for need in tested["need"]]))
    history = _run(folder, design, first, trim, water, start, days)
    logged = {"files": history, "target": "dose_mg_l", "inputs": _INPUTS, "time": ["time"]}
    outcome = {"settled": SETTLED, "settled_max": TARGET_NTU, "basin": Basin(BASIN_M3)}
    models = (
        first,
        train(Source(**logged, **outcome, simulated=True)).model,  # type: ignore[arg-type]
        train(Source(**logged, simulated=True)).model,  # type: ignore[arg-type]
        learned(water[start:end:6]),
    )
    later = water[end:]
    doses = (model.predict(later[["turbidity"]].to_numpy()) for model in models)
    return Errors(*(float(np.abs(each - later["need"]).mean()) for each in doses))


def _run(
    folder: Path, design: Design, model: Model, trim: bool, water: pd.DataFrame, row: int, days: int
) -> list[Path]:
    """The real firmware doses the plant, and its history is downloaded every month."""
    site: Any = bench_site(["turbidity", SETTLED]) | {"limits": {SETTLED: {"high": 90}}}
    site["pumps"][COAGULANT] |= {"max_mg_l": 150, "daily_max_l": 2000}
    site["pumps"][COAGULANT]["curve"] = [[0.002, 0.8], [1, 400]]
    if trim:
        site["trim"] = {"target_ntu": TARGET_NTU, "basin_m3": BASIN_M3}
    columns = {name: water[name].to_numpy() for name in ("turbidity", "flow")}

    def flowing(now_s: float) -> dict[str, float]:
        return {name: float(values[int(now_s // _ROW_S)]) for name, values in columns.items()}

    plant, table = Plant(design), compile_models([model]).data
    plant.now_s = row * _ROW_S
    rig = Rig.running(files.checked(site, "the site"), table, **flowing(plant.now_s))
    loop, downloads = Loop(rig, plant, flowing), []
    for day in range(0, days, _DOWNLOAD_DAYS):
        loop.run(86400 * min(_DOWNLOAD_DAYS, days - day))
        with rig.connect() as client:
            rows = exports.stored_rows(logs.download(client, ["history"]), "history")
        downloads.append(folder / f"history-{day}.csv")
        downloads[-1].write_text(exports.csv_text(rows))
    return downloads


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--organics", type=float, default=1.0)
    asked = parser.parse_args()
    seeds = range(200, 200 + asked.seeds)
    plants = {
        "Published flocculation": [],
        "Real jar curves": read_curves(asked.data / "jar-curves.csv", TARGET_NTU),
    }
    print("| Plant | Trim | First | Retrained | Runs improved | Doses as fed | True need |")
    print("|---|---|---|---|---|---|---|")
    for (name, curves), trim in itertools.product(plants.items(), (False, True)):
        with tempfile.TemporaryDirectory() as folder:
            runs = [experiment(Path(folder), curves, trim, seed, asked.organics) for seed in seeds]
        mean = pd.DataFrame(runs).mean()
        improved = sum(run.retrained < run.first for run in runs)
        print(
            f"| {name} | {'on' if trim else 'off'} | {mean['first']:.2f} | {mean['retrained']:.2f} "
            f"| {improved} of {len(runs)} | {mean['as_fed']:.2f} | {mean['best']:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main()
