"""The judgement names whatever beat the model, and calls it fit only when it is."""

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from flocdose.learn.scoring.recorded import judge_recorded
from tests.learn.plants import HISTORY, PROBES

WATER = {name: HISTORY[name].to_numpy() for name in PROBES}
DOSE, AT_S = HISTORY["dose"].to_numpy(), 43200.0 * np.arange(len(HISTORY))


def test_a_model_that_follows_the_water_is_fit_to_dose(train):
    said, model = train(HISTORY)
    assert "The model is fit to dose, after a trial" in said and "beaten" not in said
    assert model.scores["verdict"] in said


def test_a_dose_that_the_water_does_not_explain_is_called_so(train):
    shuffled = HISTORY.assign(dose=HISTORY["dose"].sample(frac=1, random_state=0).to_numpy())
    said = train(shuffled)[0]
    assert "not fit to dose" in said and "no better than a fixed dose" in said


def test_a_drifting_plant_is_told_that_the_last_jar_test_wins(train):
    drift = 12 * np.sin(np.arange(len(HISTORY)) / 60)
    said = train(HISTORY.assign(dose=HISTORY["dose"] + 12 + drift))[0]
    assert "beaten by repeating the last jar test" in said
    assert "fit to dose only with regular jar tests" in said


@pytest.mark.parametrize("distinct", [12, 60])
@pytest.mark.parametrize("order", ["tiled", "shuffled", "held"])
def test_repeating_noise_does_not_make_it_look_learned(train, distinct, order):
    random = np.random.default_rng(0)
    noise = HISTORY[PROBES][:distinct].assign(dose=random.uniform(10, 30, distinct).round(1))
    rows = np.tile(np.arange(distinct), 4)
    rows = {"tiled": rows, "shuffled": random.permutation(rows), "held": np.sort(rows)}[order]
    said = train(noise.iloc[rows], "--method", "pnn", status=2 * (distinct < 15))[0]
    assert f"Left out {3 * distinct} rows that other rows repeat" in said
    assert ("Only 12 rows" if distinct < 15 else "no better than a fixed dose") in said


def test_coarse_readings_that_repeat_by_chance_are_all_kept(train):
    random = np.random.default_rng(0)
    turbidity = random.lognormal(2.5, 0.6, 1500).round()
    dose = 2 * np.round(2 * np.log1p(turbidity) + random.normal(4, 0.4, 1500))
    said, model = train(pd.DataFrame({"turbidity": turbidity, "dose": dose}))
    assert model.made["rows"] == 1500 and "is better than a fixed dose" in said


def test_a_line_that_wins_is_named():
    verdict = judge_recorded(DOSE + 1.5, DOSE, WATER, AT_S)
    assert "beaten by a straight line" in str(verdict)
    assert verdict.scores["model"].mae == approx(1.5)


def test_underdosing_only_the_worst_storms_makes_a_model_unfit():
    peaks = WATER["turbidity"] > np.quantile(WATER["turbidity"], 0.975)
    verdict = judge_recorded(np.where(peaks, DOSE / 2, DOSE), DOSE, WATER, AT_S)
    assert verdict.level == "poor" and "It underdoses storms" in str(verdict)
    own = verdict.scores["model"]
    assert (own.underdosed, own.storm_underdosed) == approx((0.025, 0.25), abs=0.003)


def test_rows_without_a_recorded_dose_are_not_judged():
    recorded = np.where(np.arange(len(DOSE)) % 2, DOSE, np.resize([0, 0, np.nan], len(DOSE)))
    assert judge_recorded(DOSE, recorded, WATER, AT_S).scores["model"].mae == 0
    assert judge_recorded(DOSE, 0 * DOSE, WATER, AT_S) is None


def test_storms_that_the_scored_rows_lack_are_called_untested(train):
    stormy = HISTORY.copy()
    stormy.loc[50:54, "turbidity"] = [900, 2000, 4000, 2500, 1000]
    stormy.loc[50:54, "dose"] = [45, 52, 60, 55, 46]
    assert "The records reach 4000 NTU, but these rows only" in train(stormy)[0]
    assert "not tested" not in train(HISTORY)[0]
