"""The operator's commands when the board's flash has failed, or the computer's clock is wrong."""

import time
from types import SimpleNamespace

import pytest
from pytest import approx

from flocdose.jobs import backups
from flocdose.link import client
from tests.cli.conftest import wait_for
from tests.firmware.plant import PUMP

DAY_S = 86400


@pytest.fixture
def computer(monkeypatch):
    """Put the computer's clock out by this many seconds."""

    def shift(seconds):
        shifted = vars(time) | {"time": lambda: time.time() + seconds}
        monkeypatch.setattr(client, "time", SimpleNamespace(**shifted))

    return shift


def fail_flash(run):
    files = run.rig.board.files
    opener = files.open

    def read_only(name, mode="rb"):
        if mode != "rb":
            raise OSError(5, "EIO")
        return opener(name, mode)

    files.open = read_only


def test_a_change_that_was_not_saved_is_not_a_success(board, model_file):
    run = board({"pumps.coagulant.tank": {"capacity_l": 1000}})
    before = run.status()["model"]
    fail_flash(run)
    for command in (["flash", model_file(plus=1)], ["set", "max_mg_l=55"]):
        assert "Nothing has changed" in run(*command, status=3)
    assert run.status()["model"] == before
    for command in (["jar", 24], ["refill"], ["mode", "off"], ["mode", "off"]):
        assert "a restart would undo it" in run(*command, status=3)
    assert run.rig.board.pins[PUMP] == 0 and run.status()["jar"]["dose_mg_l"] == 24


def test_reading_needs_no_write(board, tmp_path):
    run = board()
    run("jar", 24)
    fail_flash(run)
    run("mode", "off", status=3)
    wait_for(lambda: "Take a backup" in run("status"))
    run("backup", "-o", tmp_path / "b.zip")
    assert backups.load(tmp_path / "b.zip").jars[0]["dose"] == 24
    assert [row["dose"] for row in run.log("jars")] == ["24"]


def test_a_computer_in_2010_can_still_stop_the_pump(board, computer):
    run = board()
    before_s = run.status()["time"]
    computer(1262304000 - time.time())
    run("mode", "off")
    assert run.rig.board.pins[PUMP] == 0
    assert "clock cannot be right" in run("set", "time=now", status=2)
    assert run.status()["time"] >= before_s


def test_a_time_that_was_not_believed_is_shown_and_can_be_confirmed(board, flocdose, computer):
    run = board()
    run("jar", 24)
    before = run.status()
    computer(20 * DAY_S)
    shown = flocdose("status", "--port", run.server.url)
    assert "which was not believed" in shown.out and "set time=now` confirms it" in shown.out
    assert not shown.err  # a simulator may run at another speed
    run.rig.board.simulated = False
    assert "clock is 20 days behind" in flocdose("status", "--port", run.server.url).err
    assert run.status()["time"] < before["time"] + DAY_S

    run("set", "time=now")
    after = run.status()
    assert after["time"] > before["time"] + 19 * DAY_S and after["time_offered"] is None
    assert after["jar"]["age_s"] == approx(before["jar"]["age_s"], abs=300)
    changed = [row for row in run.log("events") if row["event"] == "time set"][-1]
    assert changed["via"] == "usb" and changed["new"] > changed["old"]


def test_commands_leave_a_fast_simulators_log_in_order(board):
    run = board(speed=2000)
    started = len(run.log("events"))
    for dose in (20, 21, 22):
        run("mode", "hand", "--dose", dose)
    events = run.log("events")[started:]
    times = [row["time"] for row in events]
    assert times == sorted(times) and len(times) >= 3
    assert "time set" not in [row["event"] for row in events]
