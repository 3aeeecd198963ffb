"""The manual's screens are what the display shows after the buttons written above them."""

import re
from pathlib import Path

import pytest

from tests.panel.person import at_panel, buttons

DOCS = Path(__file__).parents[2] / "docs"
PAGE = (DOCS / "operator/panel.md").read_text(encoding="utf-8")
WALKS = dict(re.findall(r"(?s)\n## ([^\n]*)\n(?:(?!\n## ).)*?```text\n(.*?)\n```", PAGE))
SITES = {
    "Spanish and US units": {"site.language": "es", "site.units": "us"},
}
EDGE = "+" + "-" * 20 + "+"


def redrawn(title):
    plant, person = at_panel(SITES.get(title))
    if "alarm" in title:
        plant.after(60, ph=None).loop(1500)
    rows = []
    for row in WALKS[title].split("\n\n"):
        screens = []
        for caption in re.split(r"\s{2,}", row.splitlines()[0]):
            person.press(*buttons(caption))
            screens.append([caption, EDGE, *(f"|{line}|" for line in person.lines()), EDGE])
        lines = ("".join(f"{part:26}" for part in parts) for parts in zip(*screens, strict=True))
        rows.append("\n".join(map(str.rstrip, lines)))
    return "\n\n".join(rows)


@pytest.mark.parametrize("title", WALKS)
def test_each_walk_shows_its_screens(title):
    assert WALKS[title] == redrawn(title)


def test_each_job_has_its_screens():
    assert len(WALKS) == PAGE.count("```text") >= 7
