"""What is applied is what was confirmed, against the state that was seen, and it is on record."""

import pytest
from pytest import approx

from flocdose.errors import InputError
from flocdose.link.updating import stage, update
from tests.firmware.plant import Plant, law, site, table
from tests.firmware.test_modbus import ENABLED, read_inputs

DAY = 86400


def test_a_confirmation_of_one_model_cannot_apply_another():
    plant = Plant()
    first = stage(plant.client, None, table(plus=1))
    plant.ask("apply", preview=True, **first)
    other = plant.connect()
    other.request("apply", preview=True, **stage(other, None, table(plus=9)))
    with pytest.raises(InputError):
        plant.ask("apply", sure=True, **first)
    assert plant.after(600).fed() == approx(law(), abs=0.05)


def test_a_backup_cannot_give_one_table_under_anothers_name():
    plant = Plant(mode="off")
    name = f"table-{plant.status()['model']}.bin"
    with pytest.raises(InputError):
        plant.ask("keep", name=name, crc=plant.client.upload("file", table(plus=9)))
    plant.ask("keep", name=name, crc=plant.client.upload("file", table()))


def test_a_change_is_refused_only_if_its_own_subject_has_moved_since_it_was_seen():
    plant = Plant()
    seen = plant.status()["revision"]
    plant.ask("jar", dose_mg_l=20)
    plant.ask("mode", mode="off", seen=seen)
    plant.restart()
    with pytest.raises(InputError, match="mode"):
        plant.ask("mode", mode="hand", dose_mg_l=20, seen=seen)
    assert plant.status()["mode"] == "off"


def test_acknowledging_all_does_not_answer_a_call_that_was_not_seen():
    plant = Plant()
    seen = plant.status()["revision"]
    with pytest.raises(InputError):
        plant.after(60, turbidity=None).ask("ack", seen=seen)
    assert plant.calling


def test_a_request_that_arrives_late_is_not_carried_out():
    plant = Plant()
    until_s = plant.status()["uptime_s"] + 10
    with pytest.raises(InputError):
        plant.after(15).ask("mode", mode="off", until_s=until_s)
    assert plant.status()["mode"] == "auto"


class PowerCut(BaseException):
    pass


@pytest.mark.parametrize("writes", range(5))
def test_whenever_the_power_fails_a_change_is_both_in_effect_and_logged_or_neither(
    writes, monkeypatch
):
    plant = Plant()
    opened, left = plant.board.files.open, iter(range(writes))

    def open_until_cut(name, mode="rb"):
        if mode != "rb" and next(left, None) is None:
            raise PowerCut
        return opened(name, mode)

    with monkeypatch.context() as failing, pytest.raises(PowerCut):
        failing.setattr(plant.board.files, "open", open_until_cut)
        plant.ask("mode", mode="off")
        plant.run(600)
    plant.restart()
    is_off = plant.status()["mode"] == "off"
    assert is_off == bool(writes) and plant.events().count(("mode", "off")) == is_off


def test_no_run_of_alarms_pushes_a_change_out_of_the_log():
    plant = Plant()
    for _ in range(800):
        plant.station.journal.event("alarm", "turbidity.range")
        plant.station.journal.event("cleared", "turbidity.range")
        plant.station.recorder.flush()
    assert "boot" not in dict(plant.events()) and ("mode", "auto") in plant.events()


def test_water_that_passes_undosed_is_counted():
    plant = Plant()
    before_ml = plant.station.state["water_ml"]
    plant.after(3600, run_permissive=False)
    assert plant.station.state["water_ml"] - before_ml == approx(50e6, rel=0.001)


def test_a_long_stop_takes_a_row_of_history_a_day():
    plant = Plant().after(3600)
    rows = len(plant.log("history"))
    assert len(plant.after(3 * DAY, flow=0, run_permissive=False).log("history")) <= rows + 4


def test_an_input_keeps_its_register_when_others_come_and_go():
    plant = Plant(ENABLED | {"inputs.toc": {"kind": "lab"}, "inputs.uva": {"kind": "lab"}})
    plant.ask("value", name="uva", value=0.08)
    update(
        plant.client,
        site(ENABLED | {"inputs.iron": {"kind": "lab"}, "inputs.uva": {"kind": "lab"}}),
    )
    plant.ask("value", name="iron", value=55)
    plant.restart()
    found = read_inputs(plant.after(1))
    assert (found["other_2"], found["other_3"]) == (approx(0.08), 55)
    assert plant.status()["registers"]["uva"] == 62
