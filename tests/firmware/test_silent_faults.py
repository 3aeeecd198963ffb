"""Faults that flicker, on plants that stop and lose power: none may go unsaid, at the pins."""

import csv
import itertools

import pytest
from pytest import approx

from flocdose.compiler import compile_models
from flocdose.link.updating import update
from flocdose.model import files as models
from flocdose.model.sugeno import Input, Output
from tests.firmware import plant, waterworks
from tests.firmware.plant import ANSWER_S, SETTLE_S
from tests.firmware.test_modbus import WRITABLE, write
from tests.firmware.waterworks import FLOW, L_PER_G, STORM, USUAL, bench, fed, need
from tests.firmware.works import HOUR, Works

DAY = 24 * HOUR
NO_PERMISSIVE = {"contacts.run_permissive_pin": None}
UNMETERED = {"unit": "m3/h", "nominal": 80}
PULSES = {"flow": UNMETERED | {"kind": "pulses", "pulse_pin": 21, "litres_per_pulse": 10}}
ENTERED = WRITABLE | {"flow": UNMETERED | {"kind": "entered"}}
SETTLED = {
    "inputs.settled_turbidity": {"kind": "current", "channel": "ads3", "at_4ma": 0, "at_20ma": 100},
    "limits.settled_turbidity": {"high": 5},
}
reboots = pytest.mark.parametrize("crash", [False, True], ids=["power", "watchdog"])


def in_storm(changes=None):
    works = Works(changes, noise=0.005)
    works.water["turbidity"] = STORM
    works.run(900).bench.request("ack")
    works.stretches.clear()
    return works


@pytest.mark.parametrize(("bad_s", "good_s"), [(25, 2), (1, 1), (4, 6), (29, 45)])
@pytest.mark.parametrize(
    ("fault", "changes"),
    [
        ("meter dead", NO_PERMISSIVE),
        ("meter at zero", {}),
        ("permissive open", {}),
        ("tank empty", {}),
        ("pump fault", {}),
        ("line blocked", {}),
    ],
)
def test_a_good_second_does_not_excuse_a_flickering_fault(fault, changes, bad_s, good_s):
    works = Works(changes).flicker(fault, bad_s, good_s).run(HOUR)
    assert works.share() < 0.7
    assert works.first("calling") < 900 and works.first("opened") < 900 + ANSWER_S
    assert works.calling and works.opened


@pytest.mark.parametrize(
    ("fault", "changes"),
    [
        ("meter at zero", NO_PERMISSIVE),
        ("permissive open", {"flow": {"kind": "fixed", "unit": "m3/h", "nominal": FLOW}}),
    ],
)
def test_a_lone_witness_that_chatters_is_not_taken_for_a_plant_that_stops(fault, changes):
    works = Works(changes).flicker(fault, 25, 2).run(HOUR)
    assert works.first("calling") < 900 and works.opened


@pytest.mark.parametrize("run_s", [60, 25 * 60])
def test_a_dead_turbidimeter_escalates_through_stops(run_s):
    works = Works().stop_and_start(run_s, 600).flicker("turbidimeter dead").run(HOUR)
    assert works.first("calling") < 300
    assert ANSWER_S <= works.first("opened") < ANSWER_S + 600


def test_turbid_settled_water_is_noticed_in_short_runs():
    works = Works(SETTLED).stop_and_start(16 * 60, 1800)
    works.bench.set(settled_turbidity=60)
    works.run(HOUR)
    assert works.first("opened") < 1800 and works.calling
    assert "settled_turbidity.limit" in works.bench.status()["alarms"]


@pytest.mark.parametrize("flicker_ntu", [0, 0.02])
def test_a_frozen_probe_is_noticed_on_a_plant_that_runs_by_day(flicker_ntu):
    frozen, readings = bench(), itertools.cycle((USUAL, USUAL + flicker_ntu))
    for hours in (11, 2):
        frozen.set(flow=0, run_permissive=False)
        frozen.run(13 * HOUR)
        for _ in range(6 * hours):
            frozen.set(flow=FLOW, run_permissive=True, turbidity=next(readings))
            frozen.run(600)
        assert ("turbidity.frozen" in frozen.status()["alarms"]) == (hours == 2)
    assert fed(frozen, 60) == approx(need(), rel=0.01) and frozen.pins["healthy"]


@pytest.mark.parametrize(("run_s", "stop_s"), [(60, 300), (110, 300), (SETTLE_S, 300), (60, 12)])
@pytest.mark.parametrize("ntu", [3, 200])
def test_short_runs_get_a_dose_that_follows_the_water(run_s, stop_s, ntu):
    works = Works().stop_and_start(run_s, stop_s).run(600)
    works.water["turbidity"] = ntu
    assert works.run(1800).share(900) == approx(1, rel=0.05)
    assert not works.calling


def test_a_blocked_line_is_noticed_in_short_runs():
    works = Works().stop_and_start(110, 300).flicker("line blocked").run(600)
    assert works.calling and works.opened


@pytest.mark.parametrize("changes", [{}, PULSES, ENTERED], ids=["4-20 mA", "pulses", "entered"])
def test_a_meter_at_zero_with_the_permissive_closed_is_a_failure(changes):
    silent = bench(changes)
    silent.set(flow=0)
    assert silent.run(180) == 0
    assert not silent.pins["call"] and not silent.pins["healthy"]


def test_water_with_the_permissive_open_is_a_failure():
    works = Works().flicker("permissive open").run(180)
    assert works.share() == 0 and works.calling and works.opened


@pytest.mark.parametrize("ntu", [290, 60])
def test_a_turbidimeter_that_falls_to_nothing_in_a_second_is_not_believed(ntu):
    works = Works(turbidity=ntu).run(600)
    works.bench.request("ack")
    works.flicker("turbidimeter at zero").run(1500)
    assert works.share(1500) > 0.95 and works.calling
    assert works.run(900).opened


def test_without_the_ph_probe_the_dose_still_follows_turbidity():
    works = in_storm().flicker("ph dead").run(300)
    assert works.calling
    for ntu in (STORM, 200, USUAL):
        works.water["turbidity"] = ntu
        assert works.run(3 * HOUR).share(2 * HOUR) == approx(1, rel=0.08)
    assert not any(stretch.opened for stretch in works.stretches)


def test_a_storm_beyond_the_records_is_dosed_and_calls():
    works = Works()
    works.water["turbidity"] = STORM
    assert works.run(2 * HOUR).share(HOUR) == approx(1, rel=0.05)
    assert works.first("calling") < 300 and not works.opened


@pytest.mark.parametrize("options", [[], ["--compiled"]])
def test_the_board_and_predict_agree_in_a_storm_beyond_the_records(flocdose, tmp_path, options):
    waters, model, out = (100, 229, 400, STORM), tmp_path / "m.json", tmp_path / "out.csv"
    models.save(waterworks.model(), model)
    (tmp_path / "in.csv").write_text("turbidity,ph\n" + "".join(f"{ntu},7.4\n" for ntu in waters))
    flocdose("predict", model, tmp_path / "in.csv", *options, "-o", out)
    predicted = [float(row["prediction"]) for row in csv.DictReader(out.read_text().splitlines())]
    assert predicted == approx([fed(bench(turbidity=n, ph=7.4), 60) for n in waters], rel=0.002)
    assert predicted[-1] == approx(need(STORM, 7.4), rel=0.01)


@pytest.mark.parametrize("of_lowest", [0.9, 0.97, 1, 1.02])
def test_a_feed_that_hovers_at_the_pumps_lowest_point_is_given_whole(of_lowest):
    ml_min = need() * FLOW * L_PER_G * 1000 / 60 / of_lowest
    works = Works({"pumps.coagulant.curve": [[0.1, ml_min], [1, 200]]}, noise=0.04, sample_s=1)
    assert works.run(600).share() == approx(1, abs=0.02)


def test_a_pump_far_too_small_calls_and_then_stops_the_plant():
    works = in_storm({"pumps.coagulant.curve": [[0.1, 6], [1, 60]]})
    works.water["flow"] = 150
    assert works.run(HOUR).share(600) == approx(15.5 / 43, rel=0.03)
    assert works.first("calling") < 300 and works.opened


def test_a_jar_test_in_a_storm_lets_go_of_clear_water():
    works = Works(turbidity=800, noise=0.005)
    works.bench.request("jar", dose_mg_l=55, sure=True)
    assert works.run(HOUR).share(1800) * need(800) == approx(55, rel=0.05)
    works.water["turbidity"] = 9
    assert works.run(HOUR).share(1800) == approx(1, rel=0.1)


def test_a_jar_test_made_with_a_fouled_probe_does_not_outlast_its_cleaning():
    fouled = bench(turbidity=60)
    fouled.request("jar", dose_mg_l=need(8), sure=True)
    fouled.run(600)
    assert fed(fouled, 600) == approx(need(8), rel=0.05)
    fouled.set(turbidity=8)
    fouled.run(900)
    assert fed(fouled, 600) == approx(need(8), rel=0.1)


@pytest.mark.parametrize(("before", "after"), [("dry", "product"), ("product", "dry")])
def test_a_jar_test_is_not_read_on_another_basis(before, after):
    def on(basis):
        strength = 100 if basis == "product" else 48.5
        times, changes = strength / 48.5, {"basis": basis, "strength_percent": strength}
        changes |= {"max_mg_l": 60 * times, "fallback_mg_l": 25 * times}
        inputs, output = (
            [Input("turbidity", "NTU", 1, 200)],
            Output("dose", "mg/L", 5, 99, basis, 0),
        )
        table = compile_models([plant.plane([0.1 * times], 17.8 * times, inputs, output)]).data
        return {f"pumps.coagulant.{key}": value for key, value in changes.items()}, table, times

    changes, table, times = on(before)
    running = bench(changes, table)
    running.request("jar", dose_mg_l=19 * times, sure=True)
    changes, table, _ = on(after)
    update(running.rig.connect(), plant.site(changes), table)
    running.run(900)
    assert running.run(HOUR) == approx(19 * FLOW * L_PER_G, rel=0.02)


def test_a_pumps_calibration_does_not_outlast_its_frequency():
    running = bench()
    running.request("calibrate", name="coagulant", points=[[0.1, 14], [0.5, 70], [1, 140]])
    assert fed(running, 60) == approx(need() / 0.7, rel=0.01)
    update(running.rig.connect(), plant.site({"pumps.coagulant.pwm_hz": 20000}))
    assert fed(running, 60) == approx(need(), rel=0.01)


def test_a_lab_value_is_not_read_in_another_unit():
    def iron_in(unit, per_mg_l):
        inputs = [plant.TURBIDITY, Input("iron", unit, 0, 10 * per_mg_l)]
        model = plant.plane(
            [0.1, 2 / per_mg_l], 10, inputs, Output("dose", "mg/L", 5, 60, "dry", 0)
        )
        return {"inputs.iron": {"kind": "lab", "unit": unit}}, compile_models([model]).data

    running = bench(*iron_in("mg/L", 1), iron=5)
    before = fed(running, 60)
    changes, table = iron_in("ug/L", 1000)
    update(running.rig.connect(), plant.site(changes), table)
    running.run(600)
    assert fed(running, 60) >= 0.99 * before and "iron.expired" in running.status()["calls"]


@reboots
def test_a_reboot_keeps_a_jar_test(crash):
    running = bench()
    running.request("jar", dose_mg_l=32, sure=True)
    running.run(HOUR)
    before = fed(running, 60)
    running.reboot(5, crash)
    running.run(3)
    assert before > 30 and fed(running, 1800) == approx(before, rel=0.02)
    assert running.pins["call"] and running.pins["healthy"]


@reboots
@pytest.mark.parametrize("dead_s", [10, 100, 1000])
def test_a_reboot_keeps_a_held_storm_dose(crash, dead_s):
    works = in_storm().flicker("turbidimeter dead").run(dead_s)
    works.reboot(5, crash)
    assert works.run(1500).share(1490) == approx(1, rel=0.05)


@reboots
def test_a_reboot_keeps_a_calibration_hold(crash):
    running = bench()
    running.request("hold", name="turbidity", held=True)
    running.set(turbidity=800)
    running.run(120)
    running.reboot(5, crash)
    running.run(3)
    assert fed(running, 900) == approx(need(), rel=0.02)


@reboots
def test_a_reboot_does_not_close_a_contact_that_an_unanswered_fault_opened(crash):
    works = Works().flicker("turbidimeter dead").run(ANSWER_S + 120)
    assert works.opened
    works.reboot(5, crash)
    for _ in range(200):
        assert works.opened and works.calling
        works.run(1)


@reboots
@pytest.mark.parametrize("every_s", [45, 600])
def test_repeated_reboots_do_not_keep_a_fault_from_escalating(crash, every_s):
    works = Works().flicker("turbidimeter dead")
    works.reboots = (every_s, 5, crash)
    assert works.run(HOUR).calling and works.opened


def test_a_flow_from_scada_needs_no_confirming():
    works = Works(ENTERED, flow=80).run(120)
    works.water["flow"] = 30
    assert works.run(120).share(120) == approx(1, rel=0.02)


@pytest.mark.parametrize("reboots", [None, (1000, 5, False)])
def test_a_plc_that_rewrites_a_jar_test_does_not_pin_the_dose(reboots):
    works = Works(WRITABLE)
    works.registers, works.reboots = {"jar_mg_l": 18.0}, reboots
    works.run(600)
    for ntu in (20, 35, 60, 110, 200, 400, STORM):  # no step so large as to need confirming
        works.water["turbidity"] = ntu
        works.run(900)
    assert works.share(300) == approx(1, rel=0.06)


@pytest.mark.parametrize("reboots", [None, (1000, 5, False)])
def test_a_plc_that_rewrites_the_mode_does_not_keep_hand(reboots):
    works = Works(WRITABLE)
    works.registers, works.reboots = {"mode": 2}, reboots
    assert works.run(120).bench.status()["mode"] == "hand"
    works.water["turbidity"] = 200
    assert works.run(2 * HOUR).share(HOUR) == approx(1, rel=0.02)


def test_a_plc_that_rewrites_the_acknowledgement_answers_nothing():
    works = Works(WRITABLE)
    works.registers = {"acknowledge": 1}
    works.run(120).flicker("turbidimeter dead").run(HOUR)
    assert works.calling and works.opened
    for value in (0, 1):
        write(works.bench.rig, "acknowledge", value)
    assert not works.run(5).calling


def test_an_answered_fault_that_remains_calls_again():
    works = Works().flicker("ph dead").run(120)
    works.bench.request("ack")
    works.stretches.clear()
    assert 3 * HOUR < works.run(5 * HOUR).first("calling") < 5 * HOUR
