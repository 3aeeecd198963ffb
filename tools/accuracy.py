"""Score default training on plants' records, in time order: python -m tools.accuracy FILE.csv...

A file has the columns dose and turbidity, perhaps time, and any other inputs. Models learn from the
first 40%, 60% and 80% of the rows, and each is scored on the next 20%. With jar tests, the dose of
every sixth row is revealed once that row has been predicted.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from flocdose.learn.fitting import fit_samples
from flocdose.learn.folds import forward
from flocdose.learn.prediction import doses_with_tests, model_doses
from flocdose.learn.samples import Samples
from flocdose.learn.scoring.metrics import storm_rows
from flocdose.records import read

EVERY = 6


def plant(path: Path) -> Samples:
    names = list(pd.read_csv(path, nrows=0))
    inputs = [name for name in names if name not in ("time", "dose")]
    records = read([path], {n: n for n in [*inputs, "dose"]}, time=["time"] * ("time" in names))
    return Samples.of(records, "dose", inputs)


def score(samples: Samples) -> dict[str, float]:
    """Mean absolute errors in mg/L."""
    rows, dose = np.arange(len(samples)), samples.observed
    turbidity = samples.readings[:, samples.inputs.index("turbidity")]
    tests, last = np.where(rows % EVERY == 0, dose, np.nan), (rows - 1) // EVERY * EVERY
    folds = forward(len(samples))
    said = {name: np.full(len(samples), np.nan) for name in ("fixed", "model", "jar")}
    for start, end in folds:
        model = fit_samples(samples.take(slice(start)))[0]
        at_s, plain = samples.at_s(model.row_interval_s), model_doses(model, samples.readings)
        said["fixed"][start:end], said["model"][start:end] = (
            np.median(dose[:start]),
            plain[start:end],
        )
        learned = doses_with_tests(model, samples.readings[:end], at_s[:end], tests[:end])
        said["jar"][start:end] = learned[start:]
    said["repeat"], scored = dose[last], slice(folds[0][0], None)
    errors = {name: np.abs(values - dose)[scored] for name, values in said.items()}
    storms = storm_rows(turbidity[scored])
    found = {name: error.mean() for name, error in errors.items()}
    found |= {f"{name} in storms": errors[name][storms].mean() for name in ("jar", "repeat")}
    return found


def table(paths: list[Path]) -> pd.DataFrame:
    scores = pd.DataFrame({path.stem: score(plant(path)) for path in paths})
    return scores.assign(geometric_mean=np.exp(np.log(scores).mean(axis=1)))


if __name__ == "__main__":
    print(table([Path(name) for name in sys.argv[1:]]).round(3).to_string())
