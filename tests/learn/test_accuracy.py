"""Default training on real records, against the best that other methods have done on them."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor

from flocdose.records import read
from tests.report.pages import Page
from tools import accuracy

BEST_PEER = {"vietnam": 2.62, "ontario": 4.21, "atima": 1.21, "alauca": 0.85, "agalteca": 4.32}
WITH_TESTS_IN_0_2_0 = dict(zip(BEST_PEER, (1.36, 1.71, 0.75, 0.66, 4.73), strict=True))
PROBES = {"temperature": "Water Temperature", "ph": "pH", "turbidity": "Turbidity"}
PROBES |= {"conductivity": "Conductivity"}


def test_five_plants_with_and_without_jar_tests(data):
    scores = accuracy.table([data / "dose" / f"{name}.csv" for name in BEST_PEER])
    overall = scores.pop("geometric_mean")
    assert overall["model"] <= 2.15 and overall["jar"] <= 1.40
    for name, plant in scores.items():
        assert plant["model"] <= 1.1 * BEST_PEER[name], name
        assert plant["jar"] <= 1.1 * WITH_TESTS_IN_0_2_0[name], name
        assert plant["jar in storms"] < plant["repeat in storms"], name


@pytest.mark.parametrize(
    ("name", "column", "verdict"),
    [
        ("do", "Dissolved Oxygen (mg/L)", "better than a fixed value"),
        ("bod5", "5-Day Biochemical Oxygen Demand", "barely predictable"),
    ],
)
def test_compiled_soft_sensors_match_boosted_trees(flocdose, data, tmp_path, name, column, verdict):
    *earlier, last = sorted((data / "rivers").glob("*.csv"))
    model, report, out = tmp_path / "m.json", tmp_path / "r.html", tmp_path / "p.csv"
    inputs = [part for key, heading in PROBES.items() for part in ("--input", f"{key}={heading}")]
    target = ["--target", f"{name}={column}", "--time", "Dates"]
    flocdose("train", *earlier, *target, *inputs, "-o", model, "--report", report)
    flocdose("predict", model, last, "--compiled", "-o", out)
    assert verdict in Page(report).text

    known, later = (read(paths, PROBES | {name: column}).values for paths in (earlier, [last]))
    known, later["ours"] = known.dropna(), pd.read_csv(out)["prediction"]
    later = later.dropna()
    trees = HistGradientBoostingRegressor(loss="absolute_error", random_state=0)
    theirs = trees.fit(known[[*PROBES]], known[name]).predict(later[[*PROBES]])
    errors = [np.abs(said - later[name]).mean() for said in (later["ours"], theirs)]
    assert errors[0] <= 1.03 * errors[1]
