"""From records to the pump, as the README has it."""

import json
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
import pandas as pd
import pytest
from pytest import approx

from flocdose.cli import COMMANDS
from flocdose.model import files

HEAVY = {"numpy", "pandas", "scipy", "sklearn", "matplotlib"}


@contextmanager
def simulator(*options):
    command = [sys.executable, "-m", "flocdose", "sim", *map(str, options)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            process.terminate()


def test_real_jar_tests_reach_the_simulators_pump(flocdose, data, tmp_path):
    records, model = data / "as-saved/vietnam-jar-tests.csv", tmp_path / "model.json"
    inputs = ["--input", "turbidity=Duc_N_SONG", "--input", "ph=pH_N_SONG"]
    inputs += ["--input", "conductivity=EC_N_SONG"]
    said = flocdose("train", records, "--target", "Jartest_N_SONG_KN", *inputs, "-o", model).out
    assert "Left out 97 of 8,038 rows:\n  1 with dose blank (line 6877)." in said

    for name, options in (("float.csv", []), ("board.csv", ["--compiled"])):
        flocdose("predict", model, records, *options, "-o", tmp_path / name)
    exact, compiled = (pd.read_csv(tmp_path / n)["prediction"] for n in ("float.csv", "board.csv"))
    trained = files.load(model)
    assert (exact.isna() == compiled.isna()).all()
    assert (exact - compiled).abs().max() <= (trained.output.high - trained.output.low) / 1000

    with simulator("--state", tmp_path / "flash") as port:
        flocdose("flash", model, "--port", port)
    with simulator("--state", tmp_path / "flash") as port:
        status = json.loads(flocdose("status", "--port", port, "--json").out)
    dose = trained.predict([[status["readings"][name] for name in trained.input_names]])[0]
    assert status["dose_mg_l"] == approx(dose, rel=0.002) and status["simulated"]
    assert status["duty"] == approx(dose * 50 / (1330 * 0.485) / 9.6, rel=0.002)

    trace, out = data / "traces/logan-main-street-2019.csv", tmp_path / "replay.csv"
    inputs = ["--input", "turbidity=turb", "--input", "ph", "--input", "conductivity=cond"]
    said = flocdose("replay", model, trace, "--time", "datetime", *inputs, "-o", out).out
    assert "mostly outside the model's trained range" in said
    assert len(pd.read_csv(out)) == 25881


def test_the_demo_follows_its_storm(flocdose, tmp_path):
    said = flocdose("demo", "--out", tmp_path).out
    assert "SIMULATED" in said and "flocdose train records.csv" in said
    assert (tmp_path / "demo-storm.png").read_bytes().startswith(b"\x89PNG")
    rows = pd.read_csv(tmp_path / "demo-replay.csv")
    before_trim = rows["dose_mg_l"] / rows["trim_factor"]
    assert np.corrcoef(np.log(rows["turbidity"]), before_trim)[0, 1] > 0.95
    assert set(rows["alarms"].dropna()) == {"ph.fault", "trim.high"}


@pytest.mark.parametrize("name", COMMANDS)
def test_each_command_has_help(flocdose, name):
    assert f"Usage: flocdose {name}" in flocdose(name, "--help").out


def test_help_and_status_load_no_numerical_library(sim):
    for arguments in (["--help"], ["status", "--port", sim().url]):
        command = [sys.executable, "-X", "importtime", "-m", "flocdose", *arguments]
        imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
        assert "typer" in imports and not HEAVY & set(imports.split())
