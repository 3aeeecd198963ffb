import json
from itertools import product

import numpy as np
import pytest
import skfuzzy
from pytest import approx

from flocdose.errors import InputError
from flocdose.model import files
from flocdose.model.sugeno import ANY
from tools import sample_models


@pytest.mark.parametrize("seed", [0, 1, 2, 5, 6, 7])
def test_the_model_agrees_with_one_built_from_scikit_fuzzy(seed):
    model = sample_models.anything(seed)
    readings, rules = sample_models.readings(model, 200), model.rules
    x = model.scale(readings)
    weights = np.tile(rules.weights, (len(x), 1))
    for r, i in product(range(len(rules.weights)), range(x.shape[1])):
        if (k := rules.premises[r, i]) != ANY:
            s = rules.sets[i][k]
            if s.shape == "gauss":
                weights[:, r] *= skfuzzy.gaussmf(x[:, i], s.centre, s.width)
            else:
                weights[:, r] *= skfuzzy.gbellmf(x[:, i], s.width, s.slope, s.centre)
    results = x @ rules.consequents[:, :-1].T + rules.consequents[:, -1]
    assert model.predict(readings) == approx(np.average(results, 1, weights))


@pytest.mark.parametrize("seed", range(8))
def test_a_saved_model_comes_back_exactly(tmp_path, seed):
    model = sample_models.anything(seed)
    files.save(model, tmp_path / "m.json")
    assert files.dumps(files.load(tmp_path / "m.json")) == files.dumps(model)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda d: d.update(version=2), "Upgrade flocdose"),
        (lambda d: d.update(format="other"), "not a flocdose model"),
        (lambda d: d["rules"][0]["then"].pop(), "rules.0.then"),
        (lambda d: d["rules"][1].update({"if": [9, 0]}), "picks set 9"),
        (lambda d: d["inputs"][0].update(low=float("nan")), "inputs.0.low"),
        (lambda d: d["output"].update(colour="red"), "output.colour"),
    ],
)
def test_a_damaged_file_is_refused_with_the_place(tmp_path, spoil, message):
    document = json.loads(files.dumps(sample_models.grid(2)))
    spoil(document)
    (tmp_path / "m.json").write_text(json.dumps(document))
    with pytest.raises(InputError, match=message):
        files.load(tmp_path / "m.json")
