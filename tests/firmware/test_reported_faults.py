"""Kinds of fault that other dosing controllers have had. test_board.py has those of the board."""

import math
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from flocdose.bench.rig import Rig
from flocdose.compiler import compile_models
from flocdose.errors import InputError, LinkError
from flocdose.link.updating import stage, update
from flocdose.model.sugeno import FuzzySet, Model, Output, Rules
from flocdose.paths import FIRMWARE_PACKAGE
from flocdose.site import modbus_plan
from flocdose.site.schema import SECTIONS
from tests.firmware.plant import PUMP, TURBIDITY, Plant, law, site, table


def test_a_board_that_was_never_configured_drives_nothing():
    rig = Rig()
    client = rig.connect()
    update(client, table=table())
    with pytest.raises(InputError, match="configure"):
        client.request("mode", mode="auto")
    rig.run(600)
    assert not any(rig.board.pins.values())
    update(client, site())
    rig.run(600)
    assert rig.board.pins[PUMP] == 0  # and a newly configured one is in Off


@pytest.mark.parametrize("drive", ["cycling", "strokes"])
def test_a_disabled_controller_stops_pumping_even_in_the_middle_of_a_pulse(drive):
    strokes = {"drive": "strokes", "pwm_hz": None, "strokes_per_minute": 100}
    changes = strokes if drive == "strokes" else {"curve": [[0.4, 80], [1, 200]]}
    plant = Plant({f"pumps.coagulant.{key}": value for key, value in changes.items()})
    for _ in range(2000):
        plant.loop(10)
        if plant.duty:
            break
    assert plant.duty
    plant.ask("mode", mode="off")
    for _ in range(1000):
        assert plant.duty == 0
        plant.loop(10)


@pytest.mark.parametrize("volts", [math.nan, math.inf, -1.0, None])
def test_nan_or_an_error_code_is_never_a_measurement(volts):
    plant = Plant()
    plant.board.sources["ads1115", 0, 1, 0x48].signals[1] = volts
    plant.run(60)
    assert plant.fed() == approx(law(), abs=0.05)
    assert plant.status()["readings"]["turbidity"] is None


def test_a_probe_that_flaps_or_thrashes_does_not_leave_a_stale_reading_in_use():
    for readings in ([None, 280], [280, 2]):
        plant = Plant()
        for second in range(200):
            plant.after(1, turbidity=readings[second % 2])
        assert "turbidity.fault" in plant.alarms
        assert plant.fed() == approx(law(), abs=0.05)


def test_success_is_not_reported_when_nothing_was_kept(monkeypatch):
    plant = Plant()
    before, opener = plant.status()["model"], plant.board.files.open

    def full(name, mode="rb"):
        if name.startswith("state") and mode != "rb":
            raise OSError(28)
        return opener(name, mode)

    monkeypatch.setattr(plant.board.files, "open", full)
    with pytest.raises(LinkError, match="flash"):
        update(plant.client, table=table(plus=5))
    assert plant.status()["model"] == before
    assert plant.after(1000).fed() == approx(law(), abs=0.05)
    assert "storage" in plant.alarms
    with pytest.raises(LinkError, match="a restart would undo it"):
        plant.ask("mode", mode="off")
    assert plant.duty == 0


def test_an_update_never_silently_changes_the_pump_calibration():
    plant = Plant()
    plant.ask("calibrate", name="coagulant", points=[[0.05, 8], [0.5, 80], [1, 160]])
    duty = plant.duty
    assert plant.fed() == approx(law() * 200 / 160, abs=0.05)
    update(plant.client, site({"timing.hold_s": 600}), table(plus=0.0001))
    plant.restart()
    assert plant.after(600).duty == approx(duty, rel=1e-3)
    changed = site({"pumps.coagulant.pwm_hz": 200})
    with pytest.raises(InputError, match="discards the calibration of coagulant"):
        plant.ask("apply", **stage(plant.client, changed, None))
    assert plant.after(5).duty == approx(duty, rel=1e-3)


def test_simulated_readings_say_so():
    plant = Plant()
    assert plant.duty > 0
    assert plant.client.hello["simulated"] and plant.status()["simulated"]


def test_a_terminal_opening_and_closing_disturbs_nothing():
    plant = Plant()
    duty = plant.duty
    for _ in range(20):
        wire = plant.plug()
        wire.incoming += b"\x03\x03\x04\r\nimport machine; machine.reset()\r\n@1 sta"
        plant.loop(300)
        plant.unplug(wire)
        plant.connect().close()
        assert plant.duty == duty and plant.healthy


def test_a_setting_that_would_never_be_used_is_refused():
    with pytest.raises(InputError, match="no use"):
        site({"pumps.coagulant.strokes_per_minute": 100})
    with pytest.raises(InputError, match="neither an input nor"):
        Plant({"limits.colour": {"high": 5}})


ONLY_NAME_THEM = ("meanings.py", "formats.py", "settings.py")


def test_the_firmware_reads_every_setting():
    files = (path for path in FIRMWARE_PACKAGE.rglob("*.py") if path.name not in ONLY_NAME_THEM)
    # The host reads a Modbus probe's settings, into the plan that the board follows.
    source = "".join(path.read_text() for path in (*files, Path(modbus_plan.__file__)))
    keys = {field[0] for title, fields in SECTIONS.items() if title != "site" for field in fields}
    unread = {key for key in keys if f'"{key}"' not in source}
    # These are looked up as a contact's name plus a suffix.
    assert all(f'"{key.rpartition("_")[0]}"' in source for key in unread), unread
    assert all(key.endswith(("_pin", "_when")) for key in unread), unread


def test_water_far_from_every_rule_still_gets_a_dose():
    sets = ((FuzzySet("gauss", 10, 12), FuzzySet("gauss", 290, 12)),)
    rules = Rules(sets, np.array([[0], [1]]), np.array([[0, 15.0], [0, 40.0]]), np.ones(2))
    model = Model((TURBIDITY,), Output("dose", "mg/L", 15, 40, "dry", 0), rules)
    plant = Plant(data=compile_models([model]).data, turbidity=140)
    assert plant.fed() == approx(15, abs=0.05)
