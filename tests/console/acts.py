"""What a person does on a page."""

import time
from pathlib import Path

PATIENCE_S = 90
# To the first run's questions.
ANSWERS = {"flow": "50", "flow_top": "120", "turbidity": "15", "turbidity_top": "1000"}
ANSWERS |= {"dose": "20", "pump_top": "12", "travel": "90", "strokes": "180"}


def until(condition):
    give_up = time.monotonic() + PATIENCE_S
    while not (found := condition()):
        assert time.monotonic() < give_up, "it never happened"
        time.sleep(0.05)
    return found


def connected(page):
    page.wait_for_function("window.socket?.connected", polling=50)


def go(page, link):
    with page.expect_navigation():
        page.get_by_role("link", name=link).first.click()
    connected(page)


def tap(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def on_screen(page, locator):
    """Whether all of it can be seen without scrolling, between the bars at the top and bottom."""
    top, place = page.locator("header").bounding_box(), locator.bounding_box()
    bottom = page.locator("nav").bounding_box()["y"]
    return top["height"] <= place["y"] and place["y"] + place["height"] <= bottom


def choose(page, label, option):
    page.locator(".q-select", has=page.get_by_text(label, exact=True)).locator(
        ".q-field__control"
    ).click(position={"x": 20, "y": 30})
    page.get_by_role("option", name=option, exact=True).click()


def upload(page, button, path):
    with page.expect_file_chooser() as chooser:
        tap(page, button)
    chooser.value.set_files(path)


def download(page, button):
    """Its name, and where it is."""
    with page.expect_download() as started:
        tap(page, button)
    return started.value.suggested_filename, Path(started.value.path())
