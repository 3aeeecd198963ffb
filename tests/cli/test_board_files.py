"""The files that the operator's commands write and read: none is damaged, and no row is lost."""

import json
import zipfile
from dataclasses import replace
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flocdose.errors import LinkError
from flocdose.jobs import backups
from flocdose.link.client import Client, connect
from flocdose.logbook import exports, logs, recording
from flocdose.site import files
from tests.firmware import plant


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_no_result_damages_a_file_of_another_kind(board, flocdose, model_file):
    run = board()
    model, other = model_file(), model_file(plus=1)
    Path("site.toml").write_text("# Our plant\n" + files.to_toml(plant.site()))
    Path("records.csv").write_text("turbidity,ph\n40,7\n")
    Path("notes.json").write_text('{\n "a": 1\n}\n')
    run("backup", "-o", "b.zip")
    before = {path: path.read_bytes() for path in Path().iterdir()}

    for path in (model, "site.toml", "b.zip", "notes.json"):
        assert str(path) in run("monitor", "--log", path, "--count", 1, status=2)
    for path in (model, "site.toml", "b.zip"):
        assert "another name" in run("log", "-o", path, "--yes", status=2)
        assert "another name" in flocdose("predict", other, "records.csv", "-o", path, status=2).err
    for path in (model, "site.toml", "records.csv"):
        assert "another name" in run("backup", "-o", path, "--yes", status=2)
        assert "another name" in flocdose("compile", other, "-o", path, status=2).err
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_result_whose_file_is_open_in_excel_goes_beside_it(board, monkeypatch, caplog):
    run, replace = board(), Path.replace
    Path("events.csv").write_text("time\n")

    def as_on_windows(source, target):
        if Path(target).name == "events.csv":
            raise PermissionError(13, "Access is denied")
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", as_on_windows)
    assert run("log", "events", "-o", "events.csv").endswith("events-2.csv.\n")
    assert "events-2.csv instead" in caplog.text
    assert Path("events-2.csv").read_text() == run("log", "events")
    assert Path("events.csv").read_text() == "time\n"


@pytest.mark.parametrize("closed_in_time", [True, False])
def test_monitor_loses_no_row_while_its_log_is_open_in_excel(board, monkeypatch, closed_in_time):
    run, append, tries = board(), recording.append, []

    def as_on_windows(path, row):
        if path.name == "log.csv":
            tries.append(row)
            if 2 < len(tries) < (6 if closed_in_time else 99):
                raise PermissionError(13, "Access is denied")
        return append(path, row)

    monkeypatch.setattr(recording, "append", as_on_windows)
    run("monitor", "--log", "log.csv", "--interval", 0.05, "--count", 7)
    found = {path.name: pd.read_csv(path)["time"] for path in sorted(Path().glob("log*.csv"))}
    counts = {"log.csv": 7} if closed_in_time else {"log.csv": 2, "log-waiting.csv": 5}
    assert {name: times.nunique() for name, times in found.items()} == counts
    assert found["log.csv"].is_monotonic_increasing


def rewritten(source, change):
    with zipfile.ZipFile(source) as old, zipfile.ZipFile("changed.zip", "w") as new:
        for name in old.namelist():
            new.writestr(name, change(name, old.read(name)))
    return "changed.zip"


def test_a_damaged_line_of_a_log_is_left_out_and_counted(board, flocdose):
    run = board()
    run("jar", 24)
    run("backup", "-o", "b.zip")
    whole = flocdose("log", "jars", "--backup", "b.zip").out
    row = json.loads(zipfile.ZipFile("b.zip").read("jars-000000.log").splitlines()[-1])
    stamps = ["noon", 1e300, 10**30, [1]]
    damage = [b"7", b"null", b"[1,2", b"\xff\xfe", b"[" * 50000, b"[1]"]
    damage += [json.dumps([stamp, *row[1:]]).encode() for stamp in stamps]
    damage += [b'{"columns":5}', json.dumps(row).encode(), b"{}", b'{"columns":["a"]}\n[1]']
    changed = rewritten("b.zip", lambda name, data: data + b"\n".join(damage) * (".log" in name))
    result = flocdose("log", "jars", "--backup", changed)
    assert result.out == whole and f"Left out {len(damage)} damaged lines" in result.err

    changed = rewritten("b.zip", lambda name, data: b"[]" if "settings" in name else data)
    assert "not a whole backup" in flocdose("log", "--backup", changed, status=2).err


def test_a_backup_with_fewer_stored_keys_restores_and_a_newer_one_is_refused(board):
    run, spare = board(), board(blank=True)
    run("backup", "-o", "b.zip")

    def with_state(change):
        def edit(name, data):
            if name != "backup.json":
                return data
            return json.dumps(json.loads(data) | {"state": change(json.loads(data)["state"])})

        return rewritten("b.zip", edit)

    newer = with_state(lambda state: state | {"format": 99})
    assert "from a newer flocdose" in spare("restore", newer, status=2)
    older = with_state(lambda state: {key: state[key] for key in ("format", "settings", "table")})
    spare("restore", older)
    assert spare.status()["model"] == run.status()["model"]


def test_an_interrupted_restore_leaves_nothing_for_the_next_to_adopt(board, monkeypatch):
    theirs, ours, spare = board({"site.name": "Elk Bend"}), board(), board(blank=True)
    theirs("jar", 24)
    assert "flocdose-elk-bend-20" in theirs("backup")
    ours("backup", "-o", "ours.zip")
    request = Client.request

    def pulled_out(client, verb, /, **arguments):
        if verb == "restore":
            raise LinkError("Lost the port.")
        return request(client, verb, **arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Client, "request", pulled_out)
        spare("restore", next(Path().glob("flocdose-elk-bend-*.zip")), status=3)
    spare("restore", "ours.zip")
    assert spare.log("jars") == [] and spare.status()["model"] == ours.status()["model"]


@pytest.mark.parametrize("log, rows", [("history", 4), ("events", 11), ("jars", 1), ("days", 0)])
def test_the_first_releases_logs_are_read_whole(flocdose, log, rows):
    result = flocdose("log", log, "--backup", Path(__file__).parents[1] / "stored/0.1.0/backup.zip")
    assert len(result.out.splitlines()) == 1 + rows and not result.err


def test_a_second_download_fetches_only_what_is_new_and_notices_another_board(board):
    run, other = board(), board({"pumps.coagulant.max_mg_l": 70})
    other("jar", 21)
    with connect(run.server.url) as client:
        first = backups.take(client)
        run("jar", 24)
        whole, starts, download = backups.take(client), [], client.download
        client.download = lambda *asked, start: (
            starts.append(start) or download(*asked, start=start)
        )
        assert backups.take(client, known=first).files == whole.files
        assert starts.count(0) < len(whole.files)
    with connect(other.server.url) as client:
        stored = logs.download(client, ["jars"], known=whole)
    assert [row["dose"] for row in logs.timed_rows(stored, "jars")] == [21]


@pytest.fixture(scope="module")
def full_backup():
    rig = plant.Plant({"site.units": "us", "pumps.coagulant.tank": {"capacity_gal": 100}})
    rig.ask("refill")
    rig.ask("jar", dose_mg_l=20)
    rig.after(1000)
    plant.update(rig.client, plant.site({"site.units": "us"}))
    return backups.take(rig.client)


@given(
    log=st.sampled_from(["history", "events", "jars", "days"]),
    at=st.integers(0, 30),
    value=st.sampled_from([None, True, -1, 1e308, 10**400, "time", "=1+1", [], [[1, "a"]], {}]),
)
def test_no_wrong_value_in_a_log_spoils_the_download(full_backup, log, at, value):
    name = f"{log}-000000.log"
    lines = [json.loads(line) for line in full_backup.files[name].splitlines() if line]
    rows = [line for line in lines if isinstance(line, list)]
    damaged = [
        [value if i == at % len(row) else each for i, each in enumerate(row)] for row in rows
    ]
    more = "".join(json.dumps(row) + "\n" for row in damaged).encode()
    backup = replace(full_backup, files=full_backup.files | {name: full_backup.files[name] + more})
    text = exports.csv_text(exports.stored_rows(backup, log))
    assert text.count("\n") > 1 and ",=" not in text
