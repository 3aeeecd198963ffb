"""What is applied is what was confirmed, and each "verified" is a check that can fail."""

from dataclasses import replace

import pytest
from pytest import approx

from flocdose.errors import InputError, LinkError
from flocdose.jobs import backups, changes, operating
from flocdose.jobs.confirming import confirmed
from flocdose.link.client import connect
from tests.firmware.plant import Plant, law


@pytest.fixture
def linked(board):
    run = board()

    def link():
        return connect(run.server.url)

    return run, link


def test_a_confirmation_cannot_apply_a_model_that_someone_else_has_staged(linked, model_file):
    run, link = linked
    running = run.status()["model"]
    with link() as client:
        first = changes.flash(client, [model_file(plus=1)])
        changes.flash(client, [model_file(plus=9)])  # previewed, and then cancelled
        with pytest.raises(InputError):
            changes.carry_out(client, first, confirmed)
    assert run.status()["model"] == running


def test_a_board_that_runs_another_model_than_was_sent_is_not_verified(linked, model_file):
    with linked[1]() as client:
        change = replace(changes.flash(client, [model_file(plus=1)]), table_id="12345678")
        with pytest.raises(LinkError, match="not running the model that was sent"):
            changes.carry_out(client, change, confirmed)


def test_a_confirmation_is_refused_if_the_mode_moved_while_it_was_asked_for(linked):
    with linked[1]() as client:
        with pytest.raises(InputError, match="changed the mode") as refusal:
            operating.set_mode(client, "hand", 50, 30, lambda _: client.request("mode", mode="off"))
        assert refusal.value.code == "moved" and client.status()["mode"] == "off"


def test_a_change_is_made_against_the_status_that_was_seen(linked):
    with linked[1]() as client:
        seen = client.status()["revision"]
        operating.set_mode(client, "off")
        with client.as_seen(seen), pytest.raises(InputError, match="changed the mode"):
            operating.set_mode(client, "auto")
        operating.set_mode(client, "auto")


def test_a_change_that_waited_in_the_cable_is_not_made(monkeypatch):
    plant = Plant()
    client = plant.client
    request = client.request

    def slowly(verb, **arguments):
        plant.after(15 if verb == "mode" else 0)
        return request(verb, **arguments)

    monkeypatch.setattr(client, "request", slowly)
    with pytest.raises(InputError, match="too late"):
        operating.set_mode(client, "off")
    assert plant.fed() == approx(law(), rel=0.01)


def test_a_restore_that_did_not_happen_is_not_verified(linked):
    run, link = linked
    run("calibrate", "ph", "--point", "7.1=7", "--point", "4.2=4")
    with link() as client:
        backup = backups.take(client)
        backups.verify(client, backup)
    run("calibrate", "ph", "--clear")
    with link() as client, pytest.raises(LinkError, match="does not hold the backup"):
        backups.verify(client, backup)


def test_a_backup_whose_model_is_another_says_so_and_restores_the_rest(linked, tmp_path):
    run, link = linked
    with link() as client:
        backup = backups.take(client)
    name = next(name for name in backup.files if name.startswith("table-"))
    wrong = backup.files | {name: backup.files[name][::-1]}
    backups.save(replace(backup, files=wrong), tmp_path / "b.zip")
    run("mode", "off")
    assert "missing or damaged" in run("restore", tmp_path / "b.zip", status=2)
    run("restore", tmp_path / "b.zip", "--yes")
    assert run.status()["configured"]
