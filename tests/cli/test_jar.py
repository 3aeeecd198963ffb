"""`jar` and `chart` on a board that has no model."""

import re

import pytest

from flocdose.bench.bench_site import bench_site
from flocdose.site.files import to_toml
from tests.report.pages import Page

SITE = bench_site(["turbidity"], dose_chart=[[10, 12], [70, 24]])


@pytest.fixture
def board(flocdose, sim, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FLOCDOSE_PORT", sim(settings=SITE).url)
    return flocdose


def test_tests_are_entered_listed_corrected_and_removed(board):
    assert "no jar test" in board("jar", "--list").out
    first, second = (
        re.search(r"It is test (\d+)", board("jar", *arguments).out)[1]
        for arguments in ([34.5], [20, "--ago", 60, "--reading", "turbidity=45"])
    )
    board("jar", 24.5, "--correct", first)
    board("jar", "--correct", second, "--reading", "turbidity=42")
    newer, older = board("jar", "--list").out.splitlines()
    assert newer.startswith(f"Test {first}: 24.5 mg/L") and older.endswith("turbidity 42 NTU.")
    board("jar", "--remove", first)
    assert board("jar", "--list").out.count("Test") == 1
    assert "no such jar test" in board("jar", "--remove", first, status=2).err
    board("log", "jars", "-o", "jars.csv")
    with open("jars.csv", encoding="utf-8-sig") as log:
        assert len(log.readlines()) == 2


@pytest.mark.parametrize(
    "arguments",
    ["", "--correct 3", "--ago 5", "24 --list", "--clear --remove 3", "--clear --correct 3"],
)
def test_half_a_request_or_two_at_once_are_refused(flocdose, arguments):
    assert "Give either a dose" in flocdose("jar", *arguments.split(), status=2).err


def test_the_chart_is_the_sites_own_or_what_the_board_has_learned(board, tmp_path):
    (tmp_path / "site.toml").write_text(to_toml(SITE))
    board("jar", 30, "--reading", "turbidity=70", "--yes")
    board("chart", "--site", "site.toml", "-o", "site.html")
    board("chart", "-o", "board.html")
    site, learned = (Page(tmp_path / f"{name}.html").text for name in ("site", "board"))
    assert re.search(r"70\s*24\.0", site) and "before any jar test" in site
    assert re.search(r"70\s*30\.0", learned) and "from 1 jar test," in learned
