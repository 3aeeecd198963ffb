"""`compare`, and the reports of it and of `train`."""

import pytest

from flocdose.bench import simulated
from flocdose.learn.methods import METHODS
from flocdose.model import files
from tests.report.pages import Page

HOSTILE = "<script>alert($x^$)</script>"


@pytest.fixture
def records(tmp_path):
    frame = simulated.history(100).rename(columns={"conductivity": HOSTILE})
    frame.to_csv(tmp_path / "plant.csv", index=False)
    inputs = ["--input", "turbidity", "--input", "ph", "--input", HOSTILE]
    return [tmp_path / "plant.csv", "--target", "dose", "--time", "time", *inputs]


def test_every_method_is_ranked_and_the_winner_is_saved(flocdose, records, tmp_path):
    flocdose("compare", *records, "-o", tmp_path / "r.html", "--model", tmp_path / "m.json")
    page = Page(tmp_path / "r.html")
    headings, *ranking = page.tables[0]
    assert {row[0] for row in ranking} == {*METHODS, "fixed dose", "last jar test"}
    errors = [float(row[1]) for row in ranking]
    assert headings[1].startswith("MAE") and errors == sorted(errors) and errors[0] < errors[-1] / 3
    assert files.load(tmp_path / "m.json").made["method"] == ranking[0][0]
    assert page.is_self_contained() and HOSTILE in page.text


def test_a_random_split_is_called_flattering(flocdose, records, tmp_path):
    flocdose(
        "compare", *records, "--method", "linear", "--split", "random", "-o", tmp_path / "r.html"
    )
    assert "expect larger errors in service" in Page(tmp_path / "r.html").text


def test_the_training_report_opens_with_its_verdict_and_keeps_text_as_text(
    flocdose, records, tmp_path
):
    flocdose("train", *records, "-o", tmp_path / "m.json", "--report", tmp_path / "r.html")
    page = Page(tmp_path / "r.html")
    assert page.text.index("better than a fixed dose") < page.text.index("No step overflows")
    assert page.is_self_contained() and HOSTILE in page.text and HOSTILE in page.figure_text
