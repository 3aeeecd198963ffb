import random
from fractions import Fraction
from itertools import pairwise

import pytest
from pytest import approx

from flocboard.clock import PERIOD_MS
from flocboard.storage import store
from flocdose.errors import InputError, LinkError, NeedsConfirming
from flocdose.link.updating import stage, update
from flocdose.model.sugeno import Input
from tests.firmware.plant import ANSWER_S, RAMP_S, SETTLE_S, Plant, law, site, table
from tests.firmware.test_inputs import LAB_PH
from tests.firmware.test_pumps import FIXED_30

DAY_S = 86400


def total_ml(plant):
    return plant.status()["pumps"]["coagulant"]["total_ml"]


def test_sixty_days_on_a_30_bit_clock_total_within_a_hundredth_of_a_percent():
    plant, dice = Plant(FIXED_30), random.Random(1)
    start_ml, start_ms, exact_l = total_ml(plant), plant.board.now_ms, Fraction(0)
    while plant.board.now_ms - start_ms < 60 * DAY_S * 1000:
        flow = dice.choice([0, dice.randrange(10, 150)])
        plant.set({"flow": flow})
        began_ms = plant.board.now_ms
        for _ in range(10):  # real periods, with a real loop's jitter
            plant.board.now_ms += PERIOD_MS + dice.randrange(15)
            plant.poll()
        plant.run(dice.randrange(1, 7200))
        hours = Fraction(plant.board.now_ms - began_ms, 3_600_000)
        exact_l += 30 * flow * hours / (1000 * Fraction("1.33") * Fraction("0.485"))
    assert plant.board.now_ms >> 30 >= 4  # it has wrapped four times
    assert total_ml(plant) - start_ml == approx(float(exact_l * 1000), rel=1e-4)
    assert all(type(n) is int for n in plant.station.state["totals"]["coagulant"]["hours_ml"])


def test_history_keeps_at_least_thirty_days_and_does_not_grow_for_ever():
    plant = Plant()
    plant.run(34 * DAY_S)
    rows = plant.log("history")
    assert 30 * 96 <= len(rows) <= 32 * 96
    assert {b["time"] - a["time"] for a, b in pairwise(rows)} <= {899, 900, 901}
    assert rows[-1]["turbidity"] == 40 and rows[-1]["coagulant_mg_l"] == approx(law(), abs=0.05)


def test_a_power_cut_loses_at_most_a_quarter_hour_of_totals():
    plant = Plant()
    plant.loop(3000 * 1000)
    before = total_ml(plant)
    plant.restart()
    assert before - 1396 / 4 <= total_ml(plant) <= before


def test_records_after_an_outage_have_no_time_until_a_host_connects():
    plant = Plant()
    plant.restart(reconnect=False)
    plant.run(1000)
    plant.client = plant.connect()
    plant.run(900)
    *_, unknown, known = plant.log("history")
    assert unknown["time"] is None and unknown["boot"] == known["boot"] == 2
    assert known["time"] > 1.6e9


def test_an_outage_counts_as_short_until_the_time_is_known_and_a_correction_undoes_it():
    plant = Plant(LAB_PH)
    plant.ask("value", name="ph", value=8)
    now_s = plant.status()["time"]
    plant.restart(reconnect=False)
    assert plant.after(SETTLE_S + RAMP_S).fed() == approx(law(ph=8), abs=0.05)
    assert not plant.alarms
    plant.request("time", time=now_s + 30 * 86400)
    assert plant.after(RAMP_S).alarms == {"ph.overdue"}
    assert plant.fed() == approx(law(ph=8), abs=0.05)
    plant.request("time", time=now_s + 900)
    assert not plant.after(1).alarms


def test_a_watchdog_restart_is_known_to_be_short():
    plant = Plant(LAB_PH)
    plant.ask("value", name="ph", value=8)
    plant.restart(by_watchdog=True, reconnect=False)
    assert plant.after(SETTLE_S + RAMP_S).fed() == approx(law(ph=8), abs=0.05)


@pytest.mark.parametrize("slot", store.SLOTS)
def test_damage_to_one_copy_of_the_state_undoes_no_decision(slot):
    plant = Plant()
    plant.ask("mode", mode="off")
    plant.damage(slot)
    plant.restart()
    assert plant.after(5).duty == 0
    assert plant.status()["configured"] and plant.status()["mode"] == "off"


def test_state_from_newer_firmware_is_neither_used_nor_overwritten():
    plant = Plant()
    newer = store.seal(plant.station.state | {"format": store.FORMAT + 1})
    with plant.board.files.open(store.SLOTS[0], "wb") as file:
        file.write(newer)
    plant.restart()
    assert plant.after(5).duty == 0
    with pytest.raises(LinkError, match="newer firmware"):
        update(plant.client, site())
    assert plant.board.files.read(store.SLOTS[0]) == newer


def test_dosing_goes_on_through_an_update_and_rollback_undoes_it():
    plant = Plant()
    first, duties = plant.status()["model"], []

    def meanwhile(done):
        plant.loop(400)
        duties.append(plant.duty)

    staged = stage(plant.client, site({"timing.hold_s": 900}), table(plus=6), meanwhile)
    preview = plant.ask("apply", preview=True, **staged)
    assert preview["before"]["coagulant"]["dose_mg_l"] == approx(law(), abs=0.05)
    assert preview["after"]["coagulant"]["dose_mg_l"] == approx(law() + 6, abs=0.05)
    assert plant.after(60).status()["model"] == first
    plant.ask("apply", **staged)
    assert len(duties) > 3 and set(duties) == {plant.duty} and plant.healthy
    assert plant.after(RAMP_S).fed() == approx(law() + 6, abs=0.05)
    update(plant.client, table=table(plus=6))  # the same again must not displace the earlier one
    plant.ask("rollback")
    plant.restart()
    assert plant.after(600).fed() == approx(law(), abs=0.05)
    assert len(plant.board.files.names("table-")) == 2


@pytest.mark.parametrize(
    ("changes", "options"),
    [
        (None, {"plus": 20}),
        (None, {"plus": -10}),
        ({"pumps.coagulant.strength_percent": 4.85}, None),
        ({"pumps.coagulant.curve": [[0.005, 0.1], [1, 60]]}, None),
        ({"pumps.coagulant.fallback_mg_l": 55}, None),
        ({"flow.at_20ma": 4000}, None),
        ({"flow.unit": "L/s"}, None),
    ],
    ids=str,
)
def test_doubling_or_halving_the_feed_needs_confirming(changes, options):
    plant = Plant()
    staged = stage(plant.client, changes and site(changes), options and table(**options))
    with pytest.raises(NeedsConfirming, match=r"doubles|halves"):
        plant.ask("apply", **staged)
    assert plant.after(600).fed() == approx(law(), abs=0.05)


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"basis": "metal"}, "basis is metal"),
        ({"basis": None}, "basis is not stated"),
        ({"unit": "%"}, "needs mg/L"),
        ({"second": Input("colour", "PCU", 0, 9)}, "needs colour, which the site lacks"),
        ({"second": Input("ph", "mV", 0, 9)}, "takes pH in mV"),
    ],
)
def test_a_model_that_does_not_match_the_site_is_refused(options, why):
    plant = Plant()
    with pytest.raises(InputError, match=why):
        update(plant.client, table=table(**options))
    assert plant.after(600).fed() == approx(law(), abs=0.05)


def test_basis_changes_only_together_with_the_model():
    plant = Plant()
    metal = site({"pumps.coagulant.basis": "metal"})
    with pytest.raises(InputError, match="basis"):
        update(plant.client, metal)
    update(plant.client, metal, table(basis="metal"))
    with pytest.raises(NeedsConfirming, match="settings"):
        plant.ask("rollback")
    plant.ask("rollback", sure=True)
    plant.restart()
    assert plant.station.settings["pumps"]["coagulant"]["basis"] == "dry"
    assert plant.after(600).fed() == approx(law(), abs=0.05)


@pytest.mark.parametrize("crash", [True, False])
@pytest.mark.parametrize("up_s", [20, 45, 74, 130])
def test_restarts_that_keep_coming_stall_neither_the_dose_nor_an_alarm(up_s, crash):
    plant = Plant()

    def restarting(seconds, **water):
        for _ in range(seconds // up_s):
            plant.restart(by_watchdog=crash, reconnect=False)
            plant.after(up_s, **water)
        return plant

    assert restarting(900, turbidity=250).fed() == approx(law(250), abs=0.05)
    assert restarting(600, turbidity=None).calling
    assert not restarting(ANSWER_S * 5 // 4).healthy


def test_a_long_settling_time_is_not_taken_for_a_lost_probe():
    plant = Plant({"timing.settle_s": 900, "timing.hold_s": 600})
    plant.after(3600, flow=0, run_permissive=False).after(800, flow=50, run_permissive=True)
    assert plant.fed() == approx(law(), abs=0.05)
