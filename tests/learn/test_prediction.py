"""Storms beyond the records, and jar tests, in `predict`."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from flocboard.control.storm import carried_on
from flocdose.model.files import save
from tests.firmware import plant

MODEL = plant.model()  # 0.1 NTU + 2 pH, up to 300 NTU: it rises by 22.5 from 75 NTU


@pytest.fixture
def predict(flocdose, tmp_path):
    def run(model, *options, **columns):
        save(model, tmp_path / "m.json")
        pd.DataFrame({"ph": 7} | columns).to_csv(tmp_path / "in.csv", index=False)
        paths = tmp_path / "m.json", tmp_path / "in.csv", "-o", tmp_path / "out.csv"
        flocdose("predict", *paths, *options)
        return pd.read_csv(tmp_path / "out.csv")["prediction"].tolist()

    return run


@pytest.mark.parametrize("options", [(), ("--compiled",)])
def test_a_storm_gets_the_last_rise_again_for_each_factor_of_four(predict, options):
    found = predict(MODEL, *options, turbidity=[1, 300, 1200, None, 4800], ph=[7, 7, 7, 7, 8])
    assert found == approx([14.2, 44, 66.5, np.nan, 91], abs=0.01, nan_ok=True)


@pytest.mark.parametrize("options", [(), ("--compiled",)])
def test_a_jar_test_in_a_storm_is_judged_against_the_carried_on_dose(predict, options):
    columns = {"turbidity": [1200, 1200, 4800, 10], "jar": [70, None, None, None]}
    found = predict(MODEL, "--jar", "jar", "--row-hours", 0.01, *options, **columns)
    assert found[:2] == approx([66.5, 70], abs=0.01)
    assert found[2:] == approx([89 * 70 / 66.5, 15], rel=0.01)


def test_a_soft_sensor_is_held_at_its_edge(predict):
    assert predict(replace(MODEL, made={"kind": "estimate"}), turbidity=[1200]) == approx([44])


@pytest.mark.parametrize("options", [(), ("--compiled",)])
def test_a_wide_top_step_does_not_hide_the_rise(predict, options):
    stepped = replace(MODEL, output=replace(MODEL.output, steps=(20.0, 50.0)))
    found = predict(stepped, *options, turbidity=[18.75, 75, 300, 301, 1200])
    assert found == approx([20, 50, 50, 50.04, 65], abs=0.01)


@pytest.mark.parametrize(("low", "high"), [(0, 0), (5, 5), (-1, 100), (0, 100), (90, 100)])
def test_a_storm_never_gets_less_than_the_edge(low, high):
    assert carried_on(lambda ntu: 30 - 0.1 * ntu, low, high, 900) == 30 - 0.1 * high
    assert carried_on(lambda ntu: 30 + 0.1 * ntu, low, high, 900) >= 30 + 0.1 * high
