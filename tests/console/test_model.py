"""The model page, in Chromium, with its dose curve and a model that came as a file."""

from dataclasses import replace

import pytest
from playwright.sync_api import expect

from flocdose.bench import simulated
from flocdose.model import files
from tests.console.acts import tap, until, upload

pytestmark = pytest.mark.browser


def test_a_model_is_compared_flashed_once_and_rolled_back(plant, visit, tmp_path):
    board, page = plant("/model", speed=300)
    first, law = board.status()["model"], simulated.plain_model()
    richer = replace(law.rules, consequents=1.2 * law.rules.consequents)
    files.save(replace(law, rules=richer), path := tmp_path / "richer.json")
    upload(page, "Open a model file", path)
    until(lambda: board.log("history"))
    tap(page, "Compare with the running model")
    expect(page.get_by_role("row", name="Mean dose")).to_contain_text("24.1 mg/L20.1 mg/L")

    other = visit("/model")
    for each in (other, page):
        tap(each, "Put it on the board")
        expect(each.get_by_text("Nothing has changed yet.")).to_be_visible()
    assert board.status()["model"] == first
    page.get_by_role("button", name="Make the change").dblclick()
    expect(page.locator(".pair", has_text="On the board")).to_contain_text("richer")
    expect(page.get_by_role("row", name="Mean dose")).to_be_hidden()
    expect(page.get_by_text("have changed since")).to_be_visible()
    tap(other, "Make the change")
    expect(other.get_by_role("dialog").get_by_role("alert")).to_be_visible()

    tap(page, "Go back to the previous model")
    tap(page, "Make the change")
    until(lambda: board.status()["model"] == first)
    assert len(board.events("update")) == 3


def test_a_test_is_corrected_from_the_picture_and_removed_from_the_list(plant):
    board, page = plant("/model", speed=20)
    tap(page, "Jar test")
    page.get_by_label("Best dose").fill("34.5")
    tap(page, "Save")
    page.locator("circle.test").click()
    page.get_by_label("Best dose").fill("24.5")
    tap(page, "Save")
    expect(page.locator(".line")).to_contain_text("24.5 mg/L")
    until(lambda: board.status()["pumps"]["coagulant"]["jar_mg_l"] == pytest.approx(24.5, abs=0.2))
    page.locator(".line").click()
    tap(page, "Remove")
    tap(page, "Yes, go ahead")
    expect(page.locator("circle.test")).to_have_count(0)
    assert board.status()["jar"] is None
