"""The figures of docs/figures/trim.md: the firmware's trim on simulated plants and real rivers.

python tools/trim_figures.py ../shared/data healthy|faults [--days N] [--seed N] [--rivers NAME...]
"""

import argparse
import functools
import itertools
import math
import tempfile
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from flocboard.quantities import SETTLED
from flocdose import Bench
from flocdose.bench.bench_site import FLOW_M3_H, bench_site
from flocdose.bench.plant import river
from flocdose.bench.plant.curves import Curve, read_curves
from flocdose.bench.plant.treatment import Design, Plant, step_s
from flocdose.bench.plant.trial import MARGIN, Outcome, Trial
from flocdose.model.sugeno import Floats
from flocdose.site.files import to_toml

TARGET_NTU, DAY_S = 2.0, 86400
NARROW = 1.8  # water that loses the target again at this many times its need counts as a fault
RECORDS = {
    "Logan": ("traces/logan-main-street-2019.csv", "datetime", "turb_cor"),
    "Ontario": ("dose/ontario.csv", "time", "turbidity"),
    "Agalteca": ("dose/agalteca.csv", "time", "turbidity"),
}
_MOST_MG_L = 300
_G_PER_L = 1000 * 1.33 * 0.485  # of the bench site's alum


@dataclass(frozen=True)
class Case:
    """What is wrong. A meter, a pump or Shadow is so on the last `days` of every ten."""

    days: int = 3
    meter: Callable[[float, float], float | None] | None = None  # from the truth and the last good
    pump: float = 1.0  # the share of its dose that it gives
    shadow: bool = False
    hand: bool = False
    reboots: bool = False
    night_stops: bool = False
    hourly_runs: bool = False
    small_pump: bool = False
    soft: bool = False
    clear: bool = False
    jar_days: int = 1
    high_jars: bool = False
    basin_hours: float = 2.0
    basin_given: float = 1.0  # basin_m3 in the site, over the true volume
    overdose: float = Design.overdose


def _reading(share: float, days: int = 3) -> Case:
    return Case(days, lambda ntu, _: share * ntu)


HEALTHY = Case()
FAULTS = {
    "None": HEALTHY,
    "Weekly jar tests": Case(jar_days=7),
    "Basins of 80 minutes": Case(basin_hours=4 / 3),
    "Basins of 4.5 hours": Case(basin_hours=4.5),
    "`basin_m3` is half the true volume": Case(basin_given=0.5),
    "Overdose at 1.8 times the need": Case(overdose=NARROW),
    "The same, and every fifth jar test 80% high": Case(overdose=NARROW, high_jars=True),
    "The pump gives 70%": Case(pump=0.7),
    "The meter reads 0.3 times": _reading(0.3),
    "The meter reads 0.7 times": _reading(0.7),
    "The meter always reads 0.7 times": _reading(0.7, days=10),
    "The meter reads double": _reading(2),
    "The meter is frozen": Case(meter=lambda _, last: last),
    "The meter is stuck at 3 NTU": Case(meter=lambda *_: 3.0),
    "The meter is dead": Case(meter=lambda *_: None),
    "A power cut every 7 hours": Case(reboots=True),
    "Runs of an hour": Case(hourly_runs=True),
    "A stop every night": Case(night_stops=True),
    "Hand for 4 hours a day": Case(hand=True),
    "Shadow": Case(shadow=True),
    "A pump that is too small a fifth of the time": Case(small_pump=True),
    "Soft water whose pH collapses": Case(soft=True),
    "Raw water mostly under the target": Case(clear=True),
}


@dataclass(frozen=True)
class Run:
    outcome: Outcome
    fed_mg_l: Floats  # by row, as the firmware drove the pump's pin
    raised: Counter[str]  # how often each of the trim's alarms was raised


class Works:
    """A plant on a river. It has no records: its chart is its first jar test."""

    def __init__(self, turbidity: pd.Series, curves: Sequence[Curve], seed: int = 0) -> None:
        self._turbidity = turbidity
        self._design = Design(TARGET_NTU, curves=curves, alkalinity_mg_l=200, seed=seed)

    def trial(self, case: Case) -> Trial:
        design = replace(
            self._design, basin_m3=case.basin_hours * FLOW_M3_H, overdose=case.overdose
        )
        seconds, record = step_s(design, FLOW_M3_H), self._turbidity
        time = pd.date_range(record.index[0], record.index[-1], freq=f"{seconds}s", unit="s")
        ntu = np.exp(np.interp(time.asi8, record.index.as_unit("s").asi8, np.log(record)))
        if case.clear:
            ntu *= 0.7 * TARGET_NTU / np.median(ntu)
        flow = river.daily_flow(time) * ((time.hour >= 8) | (not case.night_stops))
        flow *= (time.hour % 2 == 0) | (not case.hourly_runs)
        rows = pd.DataFrame({"time": time, "turbidity": ntu, "flow": flow})
        if case.soft:  # its pH starts to matter at a fifth more than a high need
            high_mg_l = np.quantile(Trial(design, rows, seconds).need_mg_l, 0.9)
            design = replace(design, alkalinity_mg_l=0.505 * 1.2 * high_mg_l / 0.75)
        return Trial(design, rows, seconds)

    def run(self, case: Case, trim: bool, margin: float = 1.0) -> Run:
        trial = self.trial(case)
        plant, seconds = Plant(trial.design), trial.step_s
        tests = margin * trial.jar_tests(case.jar_days * DAY_S)
        bench = _bench(case, trial, trim, tests)
        if case.high_jars:
            tests[np.flatnonzero(tests > 0)[4::5]] *= 1.8
        usual_mg_l = MARGIN * float(trial.need_mg_l.mean())
        fed, settled, last_good, was_faulty = [], [], TARGET_NTU, False
        raised, alarms = Counter[str](), set[str]()
        water = zip(trial.rows["turbidity"], trial.rows["flow"], tests.tolist(), strict=True)
        for row, (ntu, flow, test) in enumerate(water):
            now_s = row * seconds
            faulty = now_s // DAY_S % 10 >= 10 - case.days
            true_ntu = plant.readings.get(SETTLED, 0.8 * TARGET_NTU)
            last_good = last_good if faulty else true_ntu
            reading = case.meter(true_ntu, last_good) if faulty and case.meter else true_ntu
            bench.set(turbidity=ntu, flow=flow, run_permissive=flow > 0, **{SETTLED: reading})
            if case.shadow and faulty != was_faulty:
                bench.request("mode", mode="shadow" if faulty else "auto", sure=True)
            if case.hand and (now_s + DAY_S // 2) % DAY_S < seconds:
                bench.request("mode", mode="hand", dose_mg_l=usual_mg_l, seconds=14400, sure=True)
            if case.reboots and now_s % (7 * 3600) < seconds:
                bench.reboot(off_s=0)
            was_faulty, litres = faulty, bench.run(seconds)
            dose = 3600 * litres * _G_PER_L / (flow * seconds) if flow else 0.0
            fed.append(usual_mg_l if case.shadow and faulty else dose)
            plant.advance(seconds, ntu, flow, fed[-1] * (case.pump if faulty else 1))
            settled.append(plant.settled_ntu)
            if test > 0:
                bench.request("jar", dose_mg_l=test, readings={"turbidity": ntu}, sure=True)
            before, alarms = alarms, {each.name for each in bench.rig.controller.alarms.raised()}
            raised.update(name for name in alarms - before if name.startswith("trim."))
        given = np.array(fed)
        return Run(trial.outcome("", given, np.array(settled)), given, raised)


def _bench(case: Case, trial: Trial, trim: bool, tests: Floats) -> Bench:
    site: Any = bench_site(["turbidity", SETTLED])
    wanted_g_h = MARGIN * trial.need_mg_l * trial.rows["flow"]
    g_h = np.quantile(wanted_g_h, 0.8) if case.small_pump else 2 * FLOW_M3_H * _MOST_MG_L
    ml_min, first = float(g_h) / _G_PER_L / 0.06, int(np.argmax(tests > 0))
    ntu = float(trial.rows["turbidity"][first])
    site["pumps"]["coagulant"] |= {
        "follow": "learned",
        "dose_chart": [[max(ntu, 0.1), float(tests[first])]],
        "max_mg_l": _MOST_MG_L,
        "curve": [[0.002, 0.002 * ml_min], [0.5, ml_min / 2], [1, ml_min]],
        "daily_max_l": 2000,
    }
    if trim:
        basin_m3 = case.basin_given * trial.design.basin_m3
        site["trim"] = {"target_ntu": TARGET_NTU, "basin_m3": basin_m3}
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "site.toml")).write_text(to_toml(site))
        bench = Bench(path, None, turbidity=ntu)
    if not case.reboots:  # saving takes most of the time, and only a reboot reads it
        bench.rig.station.keep_records = lambda: None  # type: ignore[method-assign]
    return bench


def pi(trial: Trial, base_mg_l: Floats, aim: float, gain: float, reset: float) -> Outcome:
    """A clamped PI on the logs of settled turbidity and of a factor, with `reset` per volume."""
    plant, integral, factor, fed, settled = Plant(trial.design), 0.0, 1.0, [], []
    low, high = math.log(0.9), math.log(2)
    for ntu, flow, base in zip(trial.rows["turbidity"], trial.rows["flow"], base_mg_l, strict=True):
        fed.append(base * factor)
        plant.advance(trial.step_s, ntu, flow, fed[-1])
        settled.append(plant.settled_ntu)
        error = math.log(plant.readings[SETTLED] / (aim * TARGET_NTU))
        volumes = flow * trial.step_s / 3600 / trial.design.basin_m3
        integral = min(max(integral + reset * volumes * error, low), high)
        factor = math.exp(min(max(integral + gain * error, low), high))
    return trial.outcome("", np.array(fed), np.array(settled))


def healthy(works: Works) -> None:
    """With a jar test a week."""

    def show(way: str, outcome: Outcome, raised: object = "") -> None:
        print(f"{way:34}{100 * outcome.above:7.1f}{outcome.chemical:10.2f}", raised, flush=True)

    weekly = Case(jar_days=7)
    trial, base = works.trial(weekly), works.run(weekly, trim=False).fed_mg_l
    print(f"{'':34}% above  chemical")
    show("No trim, and 10% added", trial.outcome("", MARGIN * base))
    tunings = itertools.product((0, 0.1, 0.25), (0.05, 0.1, 0.2, 0.4))
    show("A tuned PI", min((pi(trial, base, 0.8, *t) for t in tunings), key=lambda o: o.above))
    for way, case in (
        ("The trim", weekly),
        ("The trim, and a weak pump", replace(weekly, pump=0.7)),
        ("The trim, on runs of an hour", replace(weekly, hourly_runs=True)),
    ):
        run = works.run(case, trim=True)
        show(way, run.outcome, dict(run.raised))


def faults(works: Works) -> None:
    @functools.cache
    def without_trim(case: Case) -> float:
        return works.run(case, trim=False, margin=MARGIN).outcome.above

    print(f"{'% above':46}no trim   trim")
    for fault, case in FAULTS.items():
        meter_only = case.meter or case.basin_given != 1
        bare = without_trim(HEALTHY if meter_only else case)
        trimmed = works.run(case, trim=True).outcome.above
        verdict = "  WORSE" if trimmed > bare else ""
        print(f"{fault:46}{100 * bare:7.1f}{100 * trimmed:7.1f}{verdict}", flush=True)


def real_turbidity(data: Path, name: str, days: int) -> pd.Series:
    """That many days from the middle of a record, with its rows that are not water left out."""
    path, time, column = RECORDS[name]
    record = pd.read_csv(data / path, usecols=[time, column], index_col=time, parse_dates=True)
    ntu = record[column][record[column].between(0.1, 4000)].sort_index()
    start = ntu.index[len(ntu) // 2] - pd.Timedelta(days=days / 2)
    return ntu[start : start + pd.Timedelta(days=days)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("table", choices=["healthy", "faults"])
    parser.add_argument("--days", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--rivers", nargs="+", choices=list(RECORDS), default=list(RECORDS))
    given = parser.parse_args()
    curves = read_curves(given.data / "jar-curves.csv", TARGET_NTU)
    for name, kind in itertools.product(given.rivers, ([], curves)):
        works = Works(real_turbidity(given.data, name, given.days), kind, given.seed)
        print(f"\n{name}, on {works.trial(HEALTHY).design.description}")
        (healthy if given.table == "healthy" else faults)(works)


if __name__ == "__main__":
    main()
