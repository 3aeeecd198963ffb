"""The operator's commands, against a simulator."""

import json
import os
import threading
from datetime import datetime

import pandas as pd
import pytest
from pytest import approx

from flocboard.control.recent import Recent
from flocdose.site import files
from tests.cli.conftest import wait_for
from tests.firmware import plant
from tests.firmware.plant import PUMP, law

LAB = {"inputs.alkalinity": {"kind": "lab"}}


def test_modes(board):
    run = board()
    assert "SIMULATED" in run("status")
    assert "for 5 min more" in run("mode", "HAND", "--dose", 30, "--minutes", 5)
    assert run.status()["dose_mg_l"] == 30
    assert "Add --yes" in run("mode", "hand", "--dose", 6, status=2)
    assert "--minutes: The time in Hand must be from 0 to 240 min" in run(
        "mode", "hand", "--minutes", 300, status=2
    )
    assert "--dose: The dose must be from 5 to 60" in run(
        "mode", "hand", "--dose", 600, "--yes", status=2
    )
    assert "are for Hand" in run("mode", "auto", "--dose", 20, status=2)
    run("mode", "off")
    assert run.rig.board.pins[PUMP] == 0


def test_flash_shows_both_doses_and_rollback_undoes_it(board, model_file):
    run = board()
    first = run.status()["model"]
    assert "Add --yes" in run("flash", model_file(plus=25), status=2)
    assert "basis is metal" in run("flash", model_file(basis="metal"), "--yes", status=2)
    assert run.status()["model"] == first
    said = run("flash", model_file(plus=3))
    assert f"old {law():g} mg/L" in said and f"new {law() + 3:g} mg/L" in said
    assert run.status()["model"] != first
    run("rollback")
    assert run.status()["model"] == first
    assert "rolled back before" in run("rollback", status=2)
    assert run.status()["model"] == first


def test_a_model_keeps_its_name_and_date_through_a_rollback(board, model_file):
    run, path = board(), model_file(plus=1)
    os.utime(path, (0, datetime(2026, 3, 9, 12).timestamp()))
    assert f"{path.stem} (2026-03-09)" in run("flash", path)
    run("flash", model_file(plus=2), "--name", "Crecida\x1b[2J de oto\u00f1o " * 9)
    assert run.status()["model_name"] == "Crecida [2J de oto\u00f1o Crecida [2J"
    assert f"{path.stem} (2026-03-09)" in run("rollback")


def test_shadow_and_another_plants_site_need_confirming(board, tmp_path):
    run, site = board({"site.name": "Mill Creek"}), tmp_path / "site.toml"
    site.write_text(files.to_toml(plant.site({"site.name": "Elk Bend", "flow.nominal": 50})))
    assert "dosing at Mill Creek, and the site is for Elk Bend" in run("configure", site, status=2)
    assert "other equipment must dose" in run("mode", "shadow", status=2)
    assert (run.status()["plant"], run.status()["mode"]) == ("Mill Creek", "auto")
    run("mode", "shadow", "--yes")
    assert run.rig.board.pins[PUMP] == 0


def test_a_change_says_what_it_drops(board, model_file, tmp_path):
    run, site = board(), tmp_path / "site.toml"
    run("jar", 20)
    run("calibrate", "ph", "--point", "7.1=7", "--point", "4.2=4")
    changes = {"flow.nominal": 50, "pumps.coagulant.basis": "product", "inputs.ph.at_20ma": 13}
    site.write_text(files.to_toml(plant.site(changes)))
    said = run("configure", site, "--model", model_file(basis="product"), "--yes")
    assert "are dropped: the calibration of pH, 1 jar test." in said


def test_a_rollback_takes_back_the_basis_that_came_with_a_model(board, model_file, tmp_path):
    run, site = board(), tmp_path / "site.toml"
    first = run.status()["model"]
    changes = {"flow.nominal": 50, "pumps.coagulant.basis": "product"}
    site.write_text(files.to_toml(plant.site(changes)))
    run("configure", site, "--model", model_file(basis="product"), "--yes")
    assert "its own settings come back too" in run("rollback", status=2)
    run("rollback", "--yes")
    assert run.status()["model"] == first


def test_set_changes_settings_and_enters_values(board):
    run = board(LAB)
    assert "pumps.coagulant.max_mg_l: 60 -> 70" in run("set", "max_mg_l=70")
    assert "max_mg_l = 70" in run("configure", "--show")
    assert "Did you mean max_mg_l?" in run("set", "max_mgl=70", status=2)
    assert "Add --yes" in run("set", "strength_percent=20", status=2)
    run("set", "alkalinity=62")
    assert run.status()["readings"]["alkalinity"] == 62
    assert "could be 1200 or 1.2" in run("set", "alkalinity=1,200", status=2)
    assert "measures its flow" in run("set", "flow=40", status=2)
    run("set", "flow.unit=gpm")
    assert "220.14 gpm" in run("status")


@pytest.mark.parametrize("text", ["72", "20 L/s", "317.006gpm", "0.45649 mgd"])
def test_a_flow_in_any_unit(board, text):
    run = board({"flow": {"kind": "fixed", "unit": "m3/h", "nominal": 50}})
    run("set", f"flow={text}")
    assert run.status()["flow_m3_h"] == approx(72, rel=1e-4)


def test_a_latched_alarm_says_what_to_do_and_clears_when_acknowledged(board):
    run = board(speed=100)
    run("water", "coagulant.tank_empty=open")
    wait_for(lambda: "undosed" in run.status()["alarms"])
    assert "Refill it, then acknowledge" in run("ack")
    run("water", "coagulant.tank_empty=closed")
    wait_for(lambda: "tank_empty" not in run("ack") and run.status()["duty"])
    assert "not an alarm" in run("ack", "ph.fault", status=2)


def test_jar_tests_correct_the_dose_and_download_as_training_rows(board, tmp_path):
    run = board()
    run("jar", 15, "--minutes-ago", 90, "--reading", "turbidity=20")
    assert "Kept 31.5 mg/L" in run("jar", "31,5")
    assert "--minutes-ago: The sample's age must be from 0 to 240 min" in run(
        "jar", 20, "--ago", 241, status=2
    )
    assert "replaces the earlier" in run("jar", 23)
    assert run.status()["pumps"]["coagulant"]["target_mg_l"] == approx(23, abs=0.1)
    run("log", "jars", "-o", tmp_path / "jars.csv")
    jars = pd.read_csv(tmp_path / "jars.csv")
    assert jars[["dose", "turbidity"]].to_numpy().tolist() == [[15, 20], [23, 40]]
    assert set(jars["origin"]) == {"simulated"}
    run("jar", "--clear")
    assert run.status()["pumps"]["coagulant"]["target_mg_l"] == approx(law(), abs=0.05)


def test_a_jar_test_of_water_that_the_board_never_read_names_the_flag(board):
    run = board()
    run.rig.station.recent = Recent()
    assert "--reading: The board has no trusted" in run("jar", 20, "--ago", 230, status=2)


def test_the_history_replays_and_a_download_loses_no_older_one(
    board, flocdose, model_file, tmp_path
):
    run, path = board({"flow.unit": "L/s", "flow.nominal": 15}, speed=10000), tmp_path / "log.csv"
    flashed_s = run.status()["uptime_s"]
    wait_for(lambda: run.status()["uptime_s"] > flashed_s + 3000)
    run("log", "-o", path)
    run("log", "-o", path)
    flocdose("replay", model_file(), path, "-o", tmp_path / "replay.csv")
    replayed = pd.read_csv(tmp_path / "replay.csv")
    assert replayed["dose_mg_l"].iloc[-1] == approx(pd.read_csv(path)["dose_mg_l"].iloc[-1], 0.01)
    assert set(replayed["flow"]) == {54}
    assert "would be lost" in run("log", "events", "-o", path, status=2)
    assert ",update," in run("log", "events")


@pytest.mark.parametrize("suffix", ["csv", "jsonl"])
def test_monitor_marks_a_gap_and_its_log_is_read_by_replay_and_train(
    board, sim, flocdose, model_file, tmp_path, suffix
):
    run, log = board(folder=tmp_path / "state"), tmp_path / f"log.{suffix}"

    def unplug_and_plug_in():
        wait_for(lambda: log.exists() and log.read_text().count("\n") > 3)
        run.server.stop()
        wait_for(lambda: "gap" in log.read_text())
        sim(
            folder=tmp_path / "state",
            port=int(run.server.url.split(":")[2]),
            water={"turbidity": 90},
        )

    meddler = threading.Thread(target=unplug_and_plug_in)
    meddler.start()
    said = run("monitor", "--log", log, "--interval", 0.05, "--count", 25)
    meddler.join()
    assert said.count("origin=simulated") == 25 and log.read_text().count("gap") == 1

    flocdose("replay", model_file(), log, "-o", tmp_path / "replay.csv")
    replayed = pd.read_csv(tmp_path / "replay.csv")
    assert len(replayed) == 26 and replayed["turbidity"].isna().sum() == 1
    learn = ["--target", "dose_mg_l", "--input", "turbidity", "--time", "time", "--simulated"]
    refusal = flocdose("train", log, *learn, "-o", tmp_path / "again.json", status=2).err
    assert "Read 26 rows" in refusal and "Only 2 rows can be used" in refusal  # the two waters


def test_monitor_adds_to_its_own_log_and_leaves_other_files_alone(board, tmp_path):
    run, log = board(), tmp_path / "log.csv"
    log.write_text("a,b\n1,2\n")
    for _ in range(2):
        assert json.loads(run("monitor", "-o", log, "--count", 1, "--json"))["simulated"]
    assert log.read_text() == "a,b\n1,2\n" and len(pd.read_csv(tmp_path / "log-2.csv")) == 2


def test_a_backup_goes_onto_a_spare_whole(board, flocdose, model_file, tmp_path):
    run, spare, path = board(LAB, speed=200), board(blank=True), tmp_path / "b.zip"
    run("flash", model_file(plus=2))
    run("jar", 24)
    run("calibrate", "ph", "--point", "7.1=7", "--point", "4.2=4")
    wait_for(lambda: run.status()["pumps"]["coagulant"]["total_ml"] > 20)
    run("backup", "-o", path)
    assert "would be lost" in run("backup", "-o", path, status=2)
    assert "is dosing" in run("restore", path, "--yes", status=2)

    spare("restore", path)
    status = spare.status()
    assert (status["mode"], status["model"]) == ("off", run.status()["model"])
    assert status["jar"]["dose_mg_l"] == 24 and status["pumps"]["coagulant"]["total_ml"] > 20
    for command in (["configure", "--show"], ["calibrate"], ["log", "jars"]):
        assert spare(*command) == run(*command)
    assert flocdose("log", "jars", "--backup", path).out == run("log", "jars")
    spare("rollback")
    assert "Add --yes" in spare("restore", path, status=2)

    for damaged in (
        path.read_bytes()[:-30],
        path.read_bytes()[:200] + path.read_bytes()[201:],
        b"",
    ):
        (tmp_path / "bad.zip").write_bytes(damaged)
        assert "not a whole backup" in spare("restore", tmp_path / "bad.zip", "--yes", status=2)
