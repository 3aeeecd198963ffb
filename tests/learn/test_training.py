"""`train` and `predict`, on simulated records."""

import json

import numpy as np
import pandas as pd
import pytest
from pytest import approx
from sklearn.utils.estimator_checks import check_estimator

from flocdose import SugenoRegressor
from flocdose.compiler import compile_models, error_bound
from flocdose.model import files, probes
from tests.learn.plants import HISTORY, PROBES, true_error


@pytest.mark.parametrize(
    "options",
    [
        "",
        "--shape bell",
        "--method grid --sets 2",
        "--method grid --sets 2 --shape bell --tuner hybrid --epochs 20",
        "--method grid --consequents constant",
        "--method subtractive",
        "--method subtractive --radius 0.4 --squash 1.5 --accept 0.6 --reject 0.2",
        "--method fcm --rules 4",
    ],
)
def test_each_method_learns_the_law_and_compiles(train, options):
    said, model = train(HISTORY, *options.split())
    assert "is better than a fixed dose" in said
    assert true_error(model) < (0.8 if options else 0.35)
    assert "Never negative." in compile_models([model]).proofs[0].safety


def test_the_same_records_give_the_same_file_in_any_order(train):
    assert files.dumps(train(HISTORY)[1]) == files.dumps(train(HISTORY[::-1])[1])


def test_thirty_jar_tests_are_enough_and_ten_are_not(train):
    assert true_error(train(HISTORY[::36])[1]) < 1
    assert "training needs 15" in train(HISTORY[:10], status=2)[0]


def test_typing_errors_hardly_move_the_model(train):
    slipped = HISTORY.copy()
    slipped.loc[::40, "dose"] *= 10
    slipped.loc[7::60, "ph"] *= 10
    said, model = train(slipped)
    assert "18 with ph outside 2 to 12" in said and true_error(model) < 0.35


def test_the_reported_error_is_of_rows_that_no_choice_saw(train):
    changed = HISTORY.copy()
    changed.loc[changed.index[-216:], "dose"] += 5
    assert train(changed)[1].scores["mae"]["model"] == approx(5, abs=0.3)


@pytest.mark.parametrize("method", ["auto", "grid", "subtractive", "linear"])
def test_a_falling_dose_is_held_level_until_the_user_lifts_that(train, method):
    falling = HISTORY.assign(dose=50 - HISTORY["dose"])
    said, model = train(falling, "--method", method)
    assert "--allow-falling" in said
    assert probes.largest_fall(model, "turbidity").size <= error_bound(model.output)
    assert (
        probes.largest_fall(
            train(falling, "--method", method, "--allow-falling")[1], "turbidity"
        ).size
        > 5
    )


def test_a_raw_sheet_gives_the_lowest_dose_that_settled(train):
    jars = HISTORY[:200].loc[lambda frame: frame.index.repeat(8)].copy()
    needed, jars["dose"] = jars["dose"], np.tile(np.arange(10, 42, 4), 200)
    jars["after"] = np.where(jars["dose"] >= needed, 0.8, 6)
    assert "ladder of doses" in train(jars, status=2)[0]
    said, model = train(jars, "--settled", "after", "--settled-max", 1)
    assert "took the lowest such dose" in said
    assert (model.predict(HISTORY[PROBES][:200]) - HISTORY["dose"][:200]).mean() == approx(
        1.8, abs=0.6
    )


def test_a_log_keeps_only_the_rows_where_treatment_was_good(train):
    bad = HISTORY.index % 3 > 0
    log = HISTORY.assign(dose=HISTORY["dose"] * np.where(bad, 0.5, 1), after=np.where(bad, 9, 1))
    said, model = train(log, "--settled", "after", "--settled-max", 2)
    assert "Kept 360 rows" in said and true_error(model) < 0.4


def test_a_jar_test_corrects_later_rows_only_and_stands(train, flocdose, tmp_path):
    plain = train(HISTORY)[1].predict([[20, 7.2, 180]])[0]
    days = pd.to_timedelta([0, 1, 1.1, 1.2, 400], "D")
    rows = pd.DataFrame({"time": pd.Timestamp("2026-01-01") + days, "turbidity": 20, "ph": 7.2})
    rows = rows.assign(
        conductivity=[180, 180, None, 180, 180], jar=[None, plain + 6, None, None, None]
    )
    rows.to_csv(tmp_path / "new.csv", index=False)
    flocdose(
        "predict",
        tmp_path / "model.json",
        tmp_path / "new.csv",
        "--jar",
        "jar",
        "-o",
        tmp_path / "p.csv",
    )
    found = pd.read_csv(tmp_path / "p.csv")["prediction"] - plain
    assert found[[0, 1, 4]].tolist() == approx([0, 0, 6], abs=1e-4)
    assert np.isnan(found[2]) and found[3] == approx(6, abs=1e-4)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--method magic", "Choose from auto"),
        ("--method grid --sets 12", "the limit is 729"),
        ("--input colour=turbidty", "turbidity"),
        ("--basis wet", "product, dry, metal"),
    ],
)
def test_bad_requests_are_refused_and_write_nothing(train, tmp_path, options, message):
    assert message in train(HISTORY, *options.split(), status=2)[0]
    assert not (tmp_path / "model.json").exists()


def test_the_model_records_how_it_was_made(train, tmp_path):
    train(HISTORY, "--basis", "dry", "--steps", "10,20,30,40")
    stored = json.loads((tmp_path / "model.json").read_text())
    assert (stored["output"]["basis"], stored["output"]["unit"]) == ("dry", "mg/L")
    assert [item["unit"] for item in stored["inputs"]] == ["NTU", "pH", "uS/cm"]
    assert stored["made"]["method"] == "auto" and stored["row_interval_s"] == 12 * 3600
    assert set(files.load(tmp_path / "model.json").predict(HISTORY[PROBES][:300])) <= {20, 30, 40}


def test_scikit_learns_estimator_checks():
    results = check_estimator(SugenoRegressor(), on_skip=None)
    assert sum(result["status"] == "passed" for result in results) > 40


def test_each_input_may_have_its_own_count_of_sets(train):
    frame = HISTORY[:200]
    model = train(frame, "--method", "grid", "--sets", "2,3,1")[1]
    assert list(map(len, model.rules.sets)) == [2, 3, 1] and len(model.rules.weights) == 6
    fitted = SugenoRegressor("grid", sets=[2, 3, 2]).fit(frame[PROBES], frame["dose"])
    assert list(map(len, fitted.model_.rules.sets)) == [2, 3, 2]
    for sets, why in (("2,3", "2 counts for 3 inputs"), ("2.5", "a count"), ("2,0,2", "from 1")):
        assert why in train(frame, "--method", "grid", "--sets", sets, status=2)[0]
    with pytest.raises(ValueError, match="a whole number"):
        SugenoRegressor("grid", sets=[2, 2.5, 2]).fit(frame[PROBES], frame["dose"])
