"""The console's folder, as release 0.2.0 left it."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from tests.console.acts import download, go, tap
from tools import console_driver
from tools.cable import Cable

pytestmark = pytest.mark.browser
STORED = Path(__file__).parents[1] / "stored" / "0.2.0" / "console"


@pytest.fixture
def console(tmp_path, phone):
    """With its board away, so that all that it shows is from the folder."""
    folder, cable = shutil.copytree(STORED, tmp_path / "files"), Cable()
    people = json.loads((folder / "recipients.json").read_text())
    people[0]["address"] = phone.address  # in place of a port that has long closed
    (folder / "recipients.json").write_text(json.dumps(people))
    with console_driver.console(tmp_path, "--port", f"socket://127.0.0.1:{cable.port}") as running:
        yield running
    cable.close()


def test_its_models_logs_and_people_are_all_there(visit, console, phone):
    page = visit("/model")
    entry = page.locator(".kept.good", has_text="works-log")
    expect(entry).to_contain_text("2 Jan 2027")
    expect(entry).to_contain_text("The model is fit to dose")
    entry.click()
    expect(entry).to_contain_text("off by 0.627 mg/L")
    (model,) = STORED.glob("models/*/*.json")
    assert download(page, "Download the model")[1].read_bytes() == model.read_bytes()

    go(page, "History")
    assert len(download(page, "History")[1].read_text().splitlines()) > 10
    go(page, "Notifications")
    expect(page.get_by_text("Duty phone")).to_be_visible()
    tap(page, "Send a test")
    while "This is a test" not in phone.next()["message"]:
        pass
    assert (console.folder / "secret").read_bytes() == (STORED / "secret").read_bytes()
