"""The docs say what the product does."""

import json
import re
import shlex
from pathlib import Path

import pytest

from flocdose.records import read
from flocdose.site import files
from tools import recipe_records, write_docs

DOCS = write_docs.DOCS
SAMPLE = Path(__file__).with_name("stored") / "0.2.0"
PAGES = [*DOCS.parent.glob("*.md"), *DOCS.rglob("*.md")]
RIVER = {"temperature": "Water Temperature", "ph": "pH", "turbidity": "Turbidity"}
RIVER |= {"conductivity": "Conductivity", "do": "Dissolved Oxygen (mg/L)"}
RIVER |= {"bod5": "5-Day Biochemical Oxygen Demand", "cod": "Chemical Oxygen Demand"}
RIVER |= {"ammonia": "Ammonia-Nitrogen", "phosphorus": "Total Phosphorus"}


def text_of(name):
    return (DOCS / name).read_text(encoding="utf-8")


def commands(text):
    code = "".join(text.split("```")[1::2]) or text
    lines = re.findall(r"(?m)^ *flocdose (.*)", code.replace("\\\n", ""))
    return [shlex.split(line, comments=True) for line in lines]


RECIPES = dict(re.findall(r"(?s)## ([^\n]*)\n+```sh\n(.*?)```", text_of("engineer/recipes.md")))


@pytest.fixture
def plant(sim, tmp_path, monkeypatch):
    """Work in an empty folder, with a simulator as the board."""

    def start(**options):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setenv("FLOCDOSE_PORT", sim(**options).url)

    return start


@pytest.mark.parametrize("title", RECIPES)
def test_each_recipe_ends_with_a_dosing_board(flocdose, plant, data, tmp_path, title):
    plant()
    recipe_records.write(tmp_path)
    jar_tests = (data / "dose/vietnam.csv").read_text().splitlines(keepends=True)
    (tmp_path / "plant.csv").write_text("".join(jar_tests[:1500]))
    read([data / "rivers/hong-kong-2015.csv"], RIVER).values.to_csv("river.csv", index=False)
    for command in commands(RECIPES[title]):
        flocdose(*command)
    status = json.loads(flocdose("status", "--json").out)
    assert all(pump["source"] == "model" and pump["duty"] for pump in status["pumps"].values())


def commission(flocdose):
    for command in commands(text_of("engineer/commissioning.md")):
        if command[0] == "init":
            flocdose(*command)
            site = Path("site.toml")
            site.write_text(re.sub(r'= "\?"(.*Such as (.*))', r"= \2\1", site.read_text()))
        elif command[0] not in ("install", "selftest", "calibrate"):  # these need a real board
            flocdose(*command)


def test_commissioning_a_plant_with_no_records(flocdose, plant):
    plant(blank=True, speed=2000, water={"flow": 80})
    commission(flocdose)
    flocdose("jar", 24)
    status = json.loads(flocdose("status", "--json").out)
    assert status["model"] is None and status["duty"] > 0
    assert status["pumps"]["coagulant"]["jar_mg_l"] == pytest.approx(24)


def test_changing_the_model(flocdose, plant):
    plant(speed=2000, settings=files.load(SAMPLE / "site.toml"))
    Path("site.toml").write_bytes((SAMPLE / "site.toml").read_bytes())
    Path("model.json").write_bytes((SAMPLE / "model.json").read_bytes())
    flocdose("demo", "--out", "demo")
    Path("records.csv").write_text(Path("demo/simulated-history.csv").read_text())
    flocdose("flash", "model.json")
    flocdose("jar", 24)
    first = json.loads(flocdose("status", "--json").out)
    change = text_of("operator/operating.md").partition("## Changing")[2].partition("## Logs")[0]
    for command in commands(change):
        flocdose(*command, *["--simulated"] * (command[0] == "train"))
    status = json.loads(flocdose("status", "--json").out)
    assert status["model"] != first["model"] and status["duty"] > 0


def test_the_example_scenario_passes(flocdose, tmp_path):
    (tmp_path / "s.toml").write_text(
        re.search(r"(?s)```toml\n(.*?)```", text_of("engineer/bench.md"))[1]
    )
    assert "1 passed" in flocdose("scenario", tmp_path / "s.toml").out


def test_the_tables_from_the_code_are_current():
    for path, text in write_docs.pages().items():
        assert path.read_text(encoding="utf-8") == text, "run python -m tools.write_docs"


def anchors(page):
    titles = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def test_every_page_that_is_named_exists_and_every_page_is_named():
    named = set()
    for page in PAGES:
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = (page.parent / file).resolve() if file else page
            assert target.exists(), f"{page.name} links to {file}"
            assert not anchor or anchor in anchors(target), f"{page.name} links to {file}#{anchor}"
            named.add(target)
    assert set(DOCS.rglob("*.md")) <= named
    for folder in ("host", "firmware"):
        for source in (DOCS.parent / folder).rglob("*.py"):
            for name in re.findall(r"docs/([\w/-]+\.md)", source.read_text(encoding="utf-8")):
                assert (DOCS / name).exists(), f"{source.name} names {name}"
