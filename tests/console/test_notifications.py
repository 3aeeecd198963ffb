"""Remote alarms, against a loopback server."""

import itertools
import stat
import zipfile
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from flocdose.console import notifier as notifying
from flocdose.console.notices import DAY_S, REMINDER_S, Notices
from flocdose.console.notifier import Notifier
from flocdose.errors import InputError
from tests.console.acts import download, go
from tests.firmware import waterworks

SECRETS = ("hunter2", "t0ken")


@pytest.mark.browser
def test_a_call_and_its_clearing_reach_a_phone_and_its_address_stays_secret(plant, phone, console):
    board, page = plant("/notifications", speed=20, name="Río Claro")
    expect(page.get_by_text("no alarm reaches a phone")).to_be_visible()
    page.get_by_role("button", name="Add someone").click()
    page.get_by_label("Name").fill("On call")
    page.get_by_label("Apprise address").fill("nonsense://hunter2")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".q-field--error")).to_contain_text("not a whole Apprise address")
    page.get_by_label("Apprise address").fill(phone.address)
    page.get_by_role("button", name="Save").click()

    phone.working = False
    page.get_by_role("button", name="Send a test").click()
    expect(page.get_by_text("It could not be sent")).to_be_visible()
    phone.working = True
    page.get_by_role("button", name="Send a test").click()

    def told(text):
        while text not in (message := phone.next())["message"]:
            pass
        return message

    assert told("This is a test")["title"] == "[SIMULATED] Río Claro: Test"
    board.request("water", ph=None)
    call = told("[ph.fault]")
    assert call["type"] == "failure"
    assert call["title"].startswith("[SIMULATED] Río Claro: CALL: ")
    expect(page.get_by_text("The plant needs someone now")).to_be_visible()
    board.request("ack")
    board.request("water", ph=7)
    assert "[ph.fault]" in told("Cleared: ")["message"]

    page.reload()
    shown = page.content() + console.log.read_text()
    go(page, "Commissioning")
    with zipfile.ZipFile(download(page, "Download a backup")[1]) as archive:
        shown += str([archive.read(name) for name in archive.namelist()])
    assert not [secret for secret in SECRETS if secret in shown]
    assert stat.S_IMODE((console.folder / "recipients.json").stat().st_mode) == 0o600

    go(page, "Notifications")
    page.get_by_role("button", name="Remove").click()
    page.get_by_role("button", name="Yes, go ahead").click()
    expect(page.get_by_text("no alarm reaches a phone")).to_be_visible()


def test_the_list_outlives_a_restart_and_a_lost_board_is_told_in_the_plants_language(
    phone, tmp_path
):
    board = SimpleNamespace(status={"language": "es", "plant": "El Salto"}, silent_s=60)
    parts = (board, SimpleNamespace(settings=None), tmp_path / "recipients.json")
    (first := Notifier(*parts)).add("Guardia", phone.address)
    first.stop()
    (notifier := Notifier(*parts)).start()
    assert phone.next()["title"] == "El Salto: LLAMADA: se perdió la placa"
    board.silent_s = 0
    assert phone.next()["title"] == "El Salto: Resuelto: la placa vuelve a responder"
    notifier.stop()


def test_a_damaged_list_is_an_error_that_quotes_no_address(tmp_path):
    (path := tmp_path / "recipients.json").write_text('[{"address": "json://hunter2@')
    with pytest.raises(InputError, match=r"recipients\.json") as error:
        Notifier(None, None, path)
    assert "hunter2" not in str(error.value)


def test_notices_go_in_one_message_and_a_restart_sends_no_second(phone, tmp_path, monkeypatch):
    monkeypatch.setattr(notifying, "LOOK_S", 0.01)
    status = waterworks.bench().status() | {"plant": "Mill", "simulated": False}
    status |= {"notices": ["ph.frozen", "coagulant.low_stock"]}
    board = SimpleNamespace(status=status, silent_s=0)
    parts = (board, SimpleNamespace(settings=None), tmp_path / "recipients.json")
    (first := Notifier(*parts)).start()
    first.add("On call", phone.address)
    message = phone.next()
    first.stop()
    assert (message["title"], message["type"]) == ("Mill: For the next visit", "info")
    assert "[ph.frozen]" in message["message"] and "[coagulant.low_stock]" in message["message"]

    board.status = status | {"notices": ["storage"], "calls": ["undosed"], "alarms": ["undosed"]}
    (second := Notifier(*parts)).start()
    messages = [phone.next()["message"]]
    board.status = status | {"notices": ["storage"]}
    messages.append(phone.next()["message"])
    second.stop()
    assert "CALL" in messages[0] and "Cleared" in messages[1]
    assert "[storage]" not in str(messages)


@given(st.lists(st.tuples(st.integers(1, 2 * DAY_S), st.sets(st.sampled_from("abc"))), max_size=30))
def test_notices_go_at_most_once_a_day_and_none_waits_longer(tmp_path_factory, steps):
    path, now_s, sent = tmp_path_factory.mktemp("notices") / "notices.json", 2e9, []
    for wait_s, standing in [*steps, (1, {"z"}), (DAY_S, {"z"})]:
        if names := Notices(path).due(now_s := now_s + wait_s, sorted(standing)):
            assert set(names) == standing
            sent.append((now_s, names))
    assert all(later[0] - earlier[0] >= DAY_S for earlier, later in itertools.pairwise(sent))
    assert [names for _, names in sent].count(["z"]) == 1
    assert Notices(path).due(now_s + REMINDER_S, ["z"]) == ["z"]
