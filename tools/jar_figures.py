"""Score the learner on plants' records: python -m tools.jar_figures [--left-out] FILE.csv...

The files are as for tools.accuracy, and docs/figures/jar-tests.md has the method. The doses are
those of the firmware on simulated pins. --left-out uses the learner alone, which is quicker, and
scores each plant with the constants that the other plants would choose.
"""

import argparse
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd

from flocboard.learning import fitting, trend
from flocboard.learning.chart import chart_dose
from flocdose.bench.bench_site import bench_site
from flocdose.bench.rig import Rig
from flocdose.compiler import compile_models
from flocdose.learn.fitting import fit_samples
from flocdose.learn.folds import forward
from flocdose.learn.jar import learned_doses
from flocdose.learn.prediction import doses_with_tests
from flocdose.learn.samples import Samples
from flocdose.link.updating import update
from flocdose.model.sugeno import Floats, Model
from tools.accuracy import EVERY, plant

_WINDOW, _ROW_S = 180, 4 * 3600
_SHORTEST_ROW_S = 900  # for the probes' filters and the ramp to settle
_TRIED = {
    (fitting, "REACH"): (0.4, 0.6, 0.8),
    (trend, "TEST_SD"): (0.1, 0.15),
    (trend, "WANDER_IN_A_DAY"): (0.01, 0.03),
}


@dataclass(frozen=True, eq=False)
class Trial:
    samples: Samples
    at_s: Floats
    first_scored: int
    models: dict[int, Model]  # by the row at which each goes on the board

    @property
    def chart(self) -> list[list[float]]:
        ntu = self.samples.readings[0, self.samples.inputs.index("turbidity")]
        return [[max(float(ntu), 0.01), float(self.samples.observed[0])]]

    @property
    def tests(self) -> Floats:
        return np.where(np.arange(len(self.samples)) % EVERY == 0, self.samples.observed, np.nan)

    def error(self, doses: Floats) -> float:
        return float(np.abs(doses - self.samples.observed)[self.first_scored :].mean())


def trials(samples: Samples) -> dict[str, list[Trial]]:
    rows, folds = len(samples), forward(len(samples))
    models = {start: fit_samples(samples.take(slice(start)))[0] for start, _ in folds}
    at_s = samples.at_s(models[folds[0][0]].row_interval_s)
    starts = range(0, rows - _WINDOW + 1, max(_WINDOW // 2, (rows - _WINDOW) // 12))
    windows = [samples.take(slice(start, start + _WINDOW)) for start in starts]
    return {
        "from nothing": [Trial(each, _ROW_S * np.arange(_WINDOW * 1.0), 1, {}) for each in windows],
        "long run, no model": [Trial(samples, at_s, folds[0][0], {})],
        "long run, with a model": [Trial(samples, at_s, folds[0][0], models)],
    }


def repeated(trial: Trial) -> Floats:
    return trial.samples.observed[(np.arange(len(trial.samples)) - 1) // EVERY * EVERY]


def by_learner(trial: Trial) -> Floats:
    readings, at_s, tests = trial.samples.readings, trial.at_s, trial.tests
    if not trial.models:
        at, chart = trial.samples.inputs.index("turbidity"), trial.chart

        def base(waters: Floats) -> Floats:
            return np.array([chart_dose(chart, ntu) for ntu in waters[:, at].tolist()])

        return learned_doses(base, readings, at, at_s, tests, guessed=True)
    doses = np.zeros(len(tests))
    for start, end in forward(len(tests)):
        found = doses_with_tests(trial.models[start], readings[:end], at_s[:end], tests[:end])
        doses[start:end] = found[start:]
    return doses


def by_firmware(trial: Trial) -> Floats:
    """One board for the whole trial. It keeps its tests when it is given a model."""
    samples, doses = trial.samples, []
    settings = bench_site(samples.inputs, dose_chart=[[10, 10]])
    settings["pumps"]["coagulant"] |= {"dose_chart": trial.chart, "min_mg_l": 0.1, "max_mg_l": 500}
    rig = Rig.running(settings, None)
    holds_s = np.diff(trial.at_s, prepend=trial.at_s[0]).clip(_SHORTEST_ROW_S).astype(int).tolist()
    for row, (water, test) in enumerate(zip(samples.readings.tolist(), trial.tests, strict=True)):
        if row in trial.models:
            update(rig.connect(), None, compile_models([trial.models[row]]).data)
        rig.set(dict(zip(samples.inputs, water, strict=True)))
        rig.run(holds_s[row], records=False)
        doses.append(rig.controller.coagulant.target_mg_l)
        if not np.isnan(test):
            rig.request("jar", dose_mg_l=float(test), sure=True)
    return np.array(doses)


def errors(plants: dict[str, dict], doser: Callable[[Trial], Floats]) -> pd.DataFrame:
    """A column for each plant, and a row for each kind of trial."""
    return pd.DataFrame(
        {
            name: {kind: np.mean([t.error(doser(t)) for t in each]) for kind, each in kinds.items()}
            for name, kinds in plants.items()
        }
    )


def _each_choice(plants: dict[str, dict]) -> Iterator[tuple[tuple, pd.DataFrame]]:
    for values in product(*_TRIED.values()):
        for (module, name), value in zip(_TRIED, values, strict=True):
            setattr(module, name, value)
        yield values, errors(plants, by_learner)


def left_out(plants: dict[str, dict]) -> pd.DataFrame:
    tables, scored = dict(_each_choice(plants)), {}
    for name in plants:
        others = {
            key: np.log(each.drop(columns=name)).mean(axis=None) for key, each in tables.items()
        }
        best = min(others, key=others.__getitem__)
        print(f"Without {name}:", dict(zip((key for _, key in _TRIED), best, strict=True)))
        scored[name] = tables[best][name]
    return pd.DataFrame(scored)


def show(title: str, table: pd.DataFrame) -> None:
    table = table.assign(geometric_mean=np.exp(np.log(table).mean(axis=1)))
    print(title, table.round(3).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--left-out", action="store_true")
    given = parser.parse_args()
    every = {path.stem: trials(plant(path)) for path in given.files}
    show("Repeating the last test", errors(every, repeated))
    if given.left_out:
        show("Each plant left out of the choice", left_out(every))
    else:
        show("The firmware", errors(every, by_firmware))
