"""`init` and `configure`."""

import re

import pytest

from flocdose.site import boards, files


@pytest.fixture
def filled(flocdose, tmp_path):
    """A new site file, with each blank given the example beside it."""

    def write(board="pico"):
        flocdose("init", "--board", board, "-o", tmp_path / f"{board}.toml")
        text = (tmp_path / f"{board}.toml").read_text()
        return re.sub(r'= "\?"(.*Such as (.*))', r"= \2\1", text)

    return write


@pytest.fixture
def check(flocdose, tmp_path):
    def run(text, status=2):
        (tmp_path / "site.toml").write_text(text)
        return flocdose("configure", tmp_path / "site.toml", "--check", status=status).err

    return run


@pytest.mark.parametrize("board", boards.names())
def test_a_new_file_needs_its_blanks_filled_and_then_goes_onto_a_board(
    flocdose, sim, filled, check, tmp_path, board
):
    text = filled(board)
    blanks = check((tmp_path / f"{board}.toml").read_text())
    assert re.search(r"line \d+: pumps.coagulant.max_mg_l", blanks)
    check(re.sub(r"(?m)^# (?=\[|\w+ = )", "", text), status=0)  # with every option taken up
    port = sim(blank=True).url
    assert "mode is Off" in flocdose("configure", tmp_path / "site.toml", "--port", port).out
    shown = flocdose("configure", "--show", "--port", port).out
    assert files.parse(shown, "") == files.load(tmp_path / "site.toml")


@pytest.mark.parametrize("board", boards.names())
def test_the_bench_rig_is_complete_and_init_overwrites_nothing(flocdose, tmp_path, board):
    init = ["init", "--board", board, "--bench", "-o", tmp_path / "rig.toml"]
    flocdose(*init)
    assert files.load(tmp_path / "rig.toml")["inputs"]["ph"]["kind"] == "sen0161"
    assert "would be lost" in flocdose(*init, status=2).err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_mg_l = 60", "max_mgl = 60", "Did you mean max_mg_l?"),
        ("pwm_hz = 1000", "pwm_hz = 5", "from 50 to 40000"),
        ("fallback_mg_l = 25", "fallback_mg_l = 90", "inside the dose limits"),
        ("pump_pin = 16", "pump_pin = 15", "contacts.healthy_pin uses too. Free for this job"),
        ("pump_pin = 16", "pump_pin = 25", "cannot do that on the Raspberry Pi Pico"),
        ('channel = "ads1"', 'channel = "gpio2"', "Free for this job: 26, 27, 28"),
        ("shunt_ohm = 100", "shunt_ohm = 250", "Use 100 ohm"),
        ("gravity = 1.33", "gravity = 1,33", "a point for decimals"),
        ("gravity = 1.33", 'gravity = "1.33"', "must be a number"),
    ],
)
def test_a_slip_is_refused_with_its_line_and_its_fix(filled, check, old, new, message):
    said = check(filled().replace(old, new, 1))
    assert message in said and re.search(r"site.toml.*line \d+", said)


def test_a_site_must_know_when_water_stops(filled, check):
    fixed = '[flow]\nkind = "fixed"\nunit = "gpm"\nnominal = 200\n[contacts]\n#'
    text = re.sub(r"(?s)\[flow\].*?\[contacts\]\n", fixed, filled())
    assert "no way to know that water has stopped" in check(text)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_as_windows_saves_it_means_the_same(filled, tmp_path, encoding):
    text = filled()
    shouted = text.replace('"m3/h"', '" M3/H"').replace("[flow]", "[Flow]").replace("\n", "\r\n")
    (tmp_path / "site.toml").write_bytes(shouted.encode(encoding))
    assert files.load(tmp_path / "site.toml") == files.parse(text, "")
