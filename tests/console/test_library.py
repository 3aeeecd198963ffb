"""Models are kept with their verdicts, and can be trained again with the board's jar tests."""

import shutil

import pytest

from flocdose.bench import simulated
from flocdose.bench.bench_site import bench_site
from flocdose.console import models
from flocdose.console.library import Library, Recipe
from flocdose.errors import InputError
from flocdose.jobs import backups
from flocdose.link.client import connect
from flocdose.link.updating import update
from flocdose.progress import silent
from flocdose.site import files


def board_with_tests(sim, doses):
    """The backup of a board that has had a jar test on each basis in turn."""
    with connect(sim().url) as client:
        for at, (basis, dose) in enumerate(doses):
            site = bench_site(["turbidity"], dose_chart=[[40, 20]])
            site["pumps"]["coagulant"]["basis"] = basis
            update(client, files.checked(site, "the test"))
            sample = {"readings": {"turbidity": 40 + at}, "ago_s": 3600 * (len(doses) - at)}
            client.request("jar", dose_mg_l=dose, sure=True, **sample)
        return backups.take(client)


def test_retraining_adds_the_tests_on_the_sheets_basis_and_a_reopened_model_is_the_same(
    sim, tmp_path
):
    records = simulated.history(15)[["time", "turbidity", "dose"]]
    records.to_csv(tmp_path / "log.csv", index=False, header=["Date", "Raw NTU", "Alum"])
    source = {"target": "Alum", "inputs": {"turbidity": "Raw NTU"}, "time": ["Date"]}
    options = {"basis": "dry", "method": "linear"}
    recipe = Recipe("log", ["log.csv"], source | {"simulated": True}, {}, options)
    logs = board_with_tests(sim, [("product", 44), ("dry", 21), ("dry", 22)])
    library = Library(tmp_path / "models")
    path = models.trained(recipe, tmp_path, logs, library, silent)

    (kept,) = library.models()
    notes = " ".join(kept.notes("en"))
    assert "30 rows from log.csv" in notes
    assert "2 rows from jar-tests" in notes
    assert (kept.recipe, [each.name for each in kept.sheets.iterdir()]) == (recipe, ["log.csv"])
    assert kept.sentences("es")[0].startswith("El modelo")
    downloaded = shutil.copy(path, tmp_path / "downloaded.json")
    assert models.opened(downloaded, library, silent) == path
    assert library.models() == [kept]


def test_a_file_that_is_no_model_is_not_kept(tmp_path):
    (path := tmp_path / "model.json").write_text("{}")
    library = Library(tmp_path / "models")
    with pytest.raises(InputError):
        models.opened(path, library, silent)
    assert library.paths() == []
