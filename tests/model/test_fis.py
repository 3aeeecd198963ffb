import numpy as np
import pytest
from pytest import approx

from flocdose.model import files
from tools import sample_models

FALLING = """[System]
Name='falling'
Type='sugeno'
NumInputs=1
NumOutputs=1
NumRules=1
AndMethod='prod'
DefuzzMethod='wtaver'
[Input1]
Name='turbidity'
Range=[0 100]
NumMFs=1
MF1='all':'gaussmf',[50 50]
[Output1]
Name='dose'
Range=[0 40]
NumMFs=1
MF1='less':'linear',[-0.1 30]
[Rules]
1, 1 (1) : 1
"""


@pytest.fixture
def imported(flocdose, tmp_path):
    def run(path, *options, status=0):
        result = flocdose("import", path, "-o", tmp_path / "m.json", *options, status=status)
        return result.err if status else files.load(tmp_path / "m.json")

    return run


@pytest.mark.parametrize("name", ["fpeaks", "invkine1", "sugeno1", "tanksg"])
def test_imports_give_fuzzylites_outputs(imported, data, name):
    rows = np.loadtxt(data / f"reference/fis/{name}.fld", skiprows=1)
    model = imported(data / f"reference/fis/{name}.fis")
    # fuzzylite leaves out rules weaker than 1e-6, which shows where consequents are huge.
    slack = 2e-3 if name == "invkine1" else 1e-5
    assert model.predict(rows[:, :-1]) == approx(rows[:, -1], abs=slack, rel=1e-5)


def test_what_the_model_type_cannot_hold_is_refused_by_name(imported, data):
    assert "trapmf" in imported(data / "reference/fis/tippersg.fis", status=2)


@pytest.mark.parametrize("name", ["matlab-anfis", "cancelling-consequents", "invkine1"])
def test_matlabs_files_survive_a_round_trip_exactly(imported, flocdose, data, tmp_path, name):
    first = imported(data / f"reference/fis/{name}.fis")
    flocdose("export", tmp_path / "m.json", "-o", tmp_path / "again.fis")
    assert (imported(tmp_path / "again.fis").rules.consequents == first.rules.consequents).all()


@pytest.mark.parametrize("seed", range(8))
def test_any_model_survives_a_round_trip(imported, flocdose, tmp_path, seed):
    model = sample_models.anything(seed)
    files.save(model, tmp_path / "own.json")
    flocdose("export", tmp_path / "own.json", "-o", tmp_path / "own.fis")
    readings = sample_models.readings(model, 50)
    assert imported(tmp_path / "own.fis").predict(readings) == approx(model.predict(readings))


@pytest.mark.parametrize(
    ("old", "new"), [("sugeno", "mamdani"), ("gaussmf", "trimf"), ("wtaver", "wtsum")]
)
def test_other_systems_are_refused_by_name(imported, tmp_path, old, new):
    (tmp_path / "f.fis").write_text(FALLING.replace(old, new))
    assert new in imported(tmp_path / "f.fis", status=2).lower()


def test_an_imported_dose_is_checked_too(imported, flocdose, tmp_path):
    compile_it = ["compile", tmp_path / "m.json", "-o", tmp_path / "t.bin"]
    (tmp_path / "f.fis").write_text(FALLING)
    imported(tmp_path / "f.fis")
    assert "falls by 10 mg/L" in flocdose(*compile_it, status=2).err
    assert "MAY FALL" in flocdose(*compile_it, "--allow-falling").out
    (tmp_path / "f.fis").write_text(FALLING.replace("-0.1 30", "0.5 -10"))
    imported(tmp_path / "f.fis")
    assert "negative" in flocdose(*compile_it, status=2).err
