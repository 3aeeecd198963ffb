"""The battery clock, through outages, flat batteries and wrong computers."""

import random
import time
from datetime import UTC, datetime

import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pytest import approx

from flocboard.drivers.ds3231 import Ds3231
from flocboard.quantities import EARLIEST_UNIX_S
from flocboard.storage import days
from flocdose.bench.i2c import Bus
from tests.firmware.plant import Plant, law

DAY_S = 86400


@pytest.fixture
def plant():
    return Plant({"clock": {}})


def now(plant):
    return plant.station.clock.unix_s()


def cut_power(plant, off_s):
    plant.board.now_ms += 1000 * off_s
    plant.restart(reconnect=False)


def greet(plant, unix_s):
    plant.ask("hello", time=unix_s)


@given(st.datetimes(datetime(2026, 1, 1), datetime(2095, 1, 1)), st.integers(0, 400 * DAY_S))
@example(datetime(2028, 2, 28, 23, 59, 59), 1)
@example(datetime(2028, 2, 29, 23, 59, 59), 1)
@example(datetime(2028, 12, 31, 23, 59, 59), 1)
def test_the_drivers_calendar_is_the_real_one(moment, later_s):
    unix_s, ms = int(moment.replace(tzinfo=UTC).timestamp()), [0]
    bus = Bus(lambda: ms[0])
    bus.fit({"clock": {}})
    Ds3231(bus).write(unix_s)
    assert bus.clock.unix_s == approx(unix_s, abs=0.01)
    ms[0] = 1000 * later_s + 500
    assert Ds3231(bus).read() == unix_s + later_s


def test_ages_and_logs_are_right_straight_after_an_outage(plant):
    plant.ask("jar", dose_mg_l=24)
    before_s = now(plant)
    cut_power(plant, 3 * DAY_S)
    assert now(plant) == approx(before_s + 3 * DAY_S, abs=2)
    assert not plant.after(200).alarms
    assert all(row["time"] for row in plant.log("events") if row["boot"] == 2)
    greet(plant, None)
    assert plant.status()["jar"]["age_s"] == approx(3 * DAY_S + 200, abs=2)
    rows = [*plant.log("days"), dict(days.row(plant.station.state["day"]))]
    assert rows[-1]["date"] == now(plant) // DAY_S
    assert len({row["date"] for row in rows}) > 1 and not any(row["estimated"] for row in rows)


@pytest.mark.parametrize("error_s", [400 * DAY_S, 3600, -3600])
def test_a_wrong_computer_moves_neither_clock_unless_it_is_told_to(plant, error_s):
    right_s = now(plant)
    greet(plant, right_s + error_s)
    assert now(plant) == right_s == approx(plant.board.i2c.clock.unix_s, abs=2)
    plant.ask("time", time=right_s + error_s)
    cut_power(plant, 10)
    assert now(plant) == approx(right_s + error_s + 10, abs=2) and not plant.after(200).alarms


def test_a_computer_mends_the_chips_drift_and_the_chip_the_boards(plant):
    chip, right_s = plant.board.i2c.clock, now(plant) + 40
    greet(plant, right_s)
    assert chip.unix_s == approx(right_s, abs=1)
    chip.unix_s -= 6
    assert now(plant.after(DAY_S // 4)) == approx(chip.unix_s, abs=2) and not plant.alarms


def test_a_chip_that_stands_still_does_not_hold_the_board_back(plant):
    chip, right_s = plant.board.i2c.clock, now(plant)
    for _ in range(200):
        chip.unix_s = right_s
        plant.after(1)
    assert now(plant) == approx(right_s + 200, abs=3) and plant.alarms == {"clock.wrong"}


def test_a_computer_in_the_past_does_not_set_a_clock_whose_battery_was_flat(plant):
    right_s = plant.request("status")["time"]
    plant.board.i2c.clock.battery = False
    cut_power(plant, 60)
    plant.request("hello", time=right_s - DAY_S)
    assert now(plant) is None
    plant.request("hello", time=right_s + 60)
    assert now(plant.after(2)) == right_s + 62 == approx(plant.board.i2c.clock.unix_s, abs=2)


def test_a_module_that_this_board_never_set_is_not_believed(monkeypatch):
    with monkeypatch.context() as absent:
        absent.setattr(Bus, "fit", lambda bus, settings: None)
        plant = Plant({"clock": {}})
    right_s = now(plant)
    plant.board.i2c.fit({"clock": {}})
    plant.board.i2c.clock.unix_s = right_s + 8 * 3600  # as its maker's time zone had it
    cut_power(plant, 60)
    assert plant.after(200).alarms == {"clock.wrong"} and now(plant) is None
    plant.request("hello", time=right_s + 260)
    assert plant.board.i2c.clock.unix_s == approx(right_s + 260, abs=2)
    assert not plant.after(20).alarms


@pytest.mark.parametrize("seed", range(8))
def test_no_clock_moves_the_dose_or_makes_a_jar_test_younger_than_its_time_in_use(plant, seed):
    dice, chip, used_s = random.Random(seed), plant.board.i2c.clock, 0
    plant.ask("jar", dose_mg_l=24)
    for _ in range(25):
        error_s = dice.choice([-1, 1]) * dice.choice([30, 500, DAY_S, 100 * DAY_S])
        unix_s, move = int(time.time()) + error_s, dice.randrange(6)
        if move == 0:
            chip.unix_s = max(chip.unix_s + error_s, 1e9)
        elif move == 1:
            chip.battery, chip.plugged = dice.random() < 0.7, dice.random() < 0.7
        elif move < 4:
            plant.request(dice.choice(["hello", "time"]), time=max(unix_s, EARLIEST_UNIX_S))
        else:
            plant.station.recorder.save()
            cut_power(plant, dice.choice([1, 4000]))
        plant.run(60)
        used_s += 60
        assert plant.request("status")["jar"]["age_s"] >= used_s
        assert plant.fed() == approx(24, abs=0.05)


def test_a_new_module_is_set_when_it_is_fitted_with_no_alarm(monkeypatch):
    fit = Bus.fit

    def fit_new(bus, settings):
        fit(bus, settings)
        bus.clock.battery = False
        bus.lose_power()

    monkeypatch.setattr(Bus, "fit", fit_new)
    plant = Plant({"clock": {}})
    assert plant.board.i2c.clock.unix_s == approx(now(plant), abs=2) and not plant.alarms


def test_a_flat_battery_is_an_alarm_that_outlasts_setting_the_time(plant):
    right_s = now(plant)
    plant.board.i2c.clock.battery = False
    cut_power(plant, 60)
    assert plant.after(200).alarms == {"clock.battery"} and now(plant) is None
    assert plant.fed() == approx(law(), rel=0.01) and plant.healthy
    greet(plant, right_s + 260)
    assert plant.after(600).alarms == {"clock.battery"} and not plant.status()["calling"]
    plant.ask("ack")
    plant.board.i2c.clock.battery = True
    cut_power(plant, 60)
    assert now(plant) == approx(right_s + 920, abs=2) and not plant.after(200).alarms


@pytest.mark.parametrize("fault", ["unplugged", "sda", "scl"])
def test_a_missing_clock_is_an_alarm_and_gives_the_time_when_it_is_back(plant, fault):
    bus = plant.board.i2c
    bus.clock.plugged, bus.held = (False, None) if fault == "unplugged" else (True, fault)
    cut_power(plant, 60)
    assert plant.after(200).alarms == {"clock.missing"} and now(plant) is None
    assert plant.fed() == approx(law(), rel=0.01) and plant.healthy
    bus.clock.plugged, bus.held = True, None
    assert not plant.after(20).alarms and now(plant) == approx(bus.clock.unix_s, abs=2)


def test_a_wrong_computer_cannot_spoil_a_clock_that_was_away(plant):
    chip, right_s = plant.board.i2c.clock, now(plant)
    chip.plugged = False
    greet(plant.after(10), right_s + DAY_S)
    chip.plugged = True
    assert plant.after(30).alarms == {"clock.disputed"} and chip.unix_s == approx(
        right_s + 40, abs=2
    )
    plant.ask("time", time=right_s + 40)
    assert not plant.after(30).alarms


@pytest.mark.parametrize("error_s, running_s", [(-DAY_S, 0), (DAY_S, 600)])
def test_a_chip_that_cannot_be_right_is_not_believed_after_an_outage(plant, error_s, running_s):
    plant.board.i2c.clock.unix_s += error_s
    cut_power(plant.after(running_s), 10)
    assert plant.after(200).alarms == {"clock.wrong"} and now(plant) is None
