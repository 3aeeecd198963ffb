import pytest
from pytest import approx

from flocdose.compiler import compile_models
from flocdose.errors import InputError
from flocdose.link.client import NeedsConfirming
from flocdose.model.sugeno import Output
from tests.firmware.plant import (
    FLOCCULANT,
    HEARTBEAT,
    L_PER_G,
    LEAST,
    MOST,
    RAMP_S,
    TURBIDITY,
    WITH_FLOCCULANT,
    Plant,
    law,
    model,
    plane,
    table,
)

FIXED_30 = {
    "pumps.coagulant.follow": "fixed",
    "pumps.coagulant.dose_mg_l": 30,
    "pumps.coagulant.fallback_mg_l": None,
}


def trace(plant, seconds):
    """The pump's pin at each millisecond."""
    levels = []
    while len(levels) < seconds * 1000:
        wait_ms = max(1, plant.main.idle_ms())
        levels += [plant.duty] * wait_ms
        plant.loop(wait_ms)
    return levels


def test_the_worked_example_of_liquid_alum():
    plant = Plant(FIXED_30, flow=100)
    assert plant.status()["pumps"]["coagulant"]["feed_l_h"] == approx(4.651, abs=0.0005)
    assert plant.duty * 200 == approx(77.5, abs=0.05)


def test_duty_follows_the_measured_curve():
    curve = [[0.2, 10], [0.3, 60], [0.7, 95], [1, 200]]
    plant = Plant(FIXED_30 | {"pumps.coagulant.curve": curve}, flow=100)
    assert plant.duty == approx(0.5, abs=0.001)


@pytest.mark.parametrize(("plus", "dose"), [(200, MOST), (-17, LEAST)])
def test_no_model_can_pass_the_sites_limits(plus, dose):
    assert Plant(data=table(plus=plus), ph=9 if plus > 0 else 8.5).fed() == approx(dose)


def test_rate_limit_lets_the_dose_follow_a_storm():
    plant = Plant(turbidity=10)
    for minute in range(1, 11):  # to 290 NTU in ten minutes
        before = plant.fed()
        plant.after(60, turbidity=10 + 28 * minute)
        assert 0 <= plant.fed() - before <= MOST * 60 / RAMP_S + 1e-6
    assert plant.after(90).fed() == approx(law(290), abs=0.05)


@pytest.mark.parametrize("flow", [8, 30, 140])
def test_below_the_lowest_measured_duty_the_pump_cycles_and_carries_the_remainder(flow):
    plant = Plant({"pumps.coagulant.curve": [[0.4, 70], [1, 200]]}, flow=flow)
    plant.loop(60_000)
    levels = trace(plant, 600)
    assert set(levels) == {0, 0.4}
    ml_min = sum(levels) / len(levels) / 0.4 * 70
    assert ml_min * 0.06 == approx(law() * flow * L_PER_G, rel=0.01)


@pytest.mark.parametrize("flow", [20, 400])
def test_stroke_pulses_are_wide_enough_and_come_at_the_right_rate(flow):
    strokes = {"drive": "strokes", "pwm_hz": None, "strokes_per_minute": 360}
    plant = Plant({f"pumps.coagulant.{key}": value for key, value in strokes.items()}, flow=flow)
    pulses = "".join("1" if level else " " for level in trace(plant, 600)).split()
    assert len(pulses) == approx(10 * 360 * law() * flow * L_PER_G / 12, rel=0.01)
    assert all(50 <= len(pulse) <= 75 for pulse in pulses[:-1])


def test_a_pump_that_would_pause_for_longer_than_the_alarm_delay_is_an_alarm():
    strokes = {"drive": "strokes", "pwm_hz": None, "strokes_per_minute": 10}
    plant = Plant({f"pumps.coagulant.{key}": value for key, value in strokes.items()})
    assert "undosed" in plant.alarms and not plant.healthy


def test_a_ratio_pump_follows_its_leader_and_stops_with_it():
    plant = Plant(WITH_FLOCCULANT)
    assert plant.board.pins[FLOCCULANT] * 12 == approx(0.01 * law() * 50 / 5, rel=1e-3)
    plant.contact("tank_empty", False, 1)
    assert plant.board.pins[FLOCCULANT] == 0


def test_a_second_pump_follows_its_own_output_and_the_rest_are_estimates():
    polymer = plane((0.002,), 0.1, (TURBIDITY,), Output("polymer", "mg/L", 0, 1, "dry", 0))
    bod5 = plane((0.1,), 1, (TURBIDITY,), Output("bod5", "mg/L", 0, 30))
    follow = {"follow": "model", "output": "polymer", "fallback_mg_l": 0.2, "ratio": None}
    changes = WITH_FLOCCULANT | {f"pumps.flocculant.{k}": v for k, v in follow.items()}
    changes["limits.bod5"] = {"high": 10, "delay_s": 60}
    plant = Plant(changes, compile_models([model(), polymer, bod5]).data)
    assert plant.board.pins[FLOCCULANT] * 12 == approx(0.18 * 50 / 5, rel=0.01)
    assert plant.status()["estimates"] == {"bod5": approx(5, abs=0.03)}
    assert plant.after(130, turbidity=200).alarms == {"bod5.limit"}


def test_the_heartbeat_toggles_at_every_step():
    plant = Plant()
    beats = [plant.after(1).board.pins[HEARTBEAT] for _ in range(6)]
    assert beats in ([True, False] * 3, [False, True] * 3)


def test_drawdown_runs_without_water_for_exactly_its_time_and_only_when_idle():
    plant = Plant(flow=0)
    with pytest.raises(InputError, match="Off or Shadow"):
        plant.ask("drawdown", pump="coagulant", duty=0.5, seconds=20)
    plant.ask("mode", mode="off")
    with pytest.raises(InputError, match="5 min"):
        plant.ask("drawdown", pump="coagulant", duty=0.5, seconds=301)
    plant.loop(400)
    plant.ask("drawdown", pump="coagulant", duty=0.5, seconds=20)
    assert sum(trace(plant, 40)) == 0.5 * 20000


@pytest.mark.parametrize("end", ["off", "reboot", "tank"])
def test_drawdown_ends_early(end):
    plant = Plant(mode="off", flow=0)
    plant.ask("drawdown", pump="coagulant", duty=0.5, seconds=200)
    assert plant.after(5).duty == 0.5
    if end == "off":
        plant.ask("mode", mode="off")
    elif end == "reboot":
        plant.restart()
    else:
        plant.contact("tank_empty", False, 1)
    assert plant.after(1).duty == 0


def test_hand_is_bounded_and_a_big_change_needs_confirming():
    plant = Plant()
    for arguments in ({"dose_mg_l": MOST + 1}, {"dose_mg_l": 0}, {"seconds": 5 * 3600}):
        with pytest.raises(InputError, match="must be a number"):
            plant.ask("mode", mode="hand", sure=True, **arguments)
    with pytest.raises(NeedsConfirming, match="doubles"):
        plant.ask("mode", mode="hand", dose_mg_l=40)
    assert plant.fed() == approx(law(), abs=0.05)
    plant.ask("mode", mode="hand", dose_mg_l=40, sure=True)
    assert plant.fed() == approx(40)


def test_a_current_drive_spans_its_calibrated_points_and_idles_at_nothing():
    ends = {"pumps.coagulant.duty_4ma": 0.2, "pumps.coagulant.duty_20ma": 0.95}
    plant = Plant({"pumps.coagulant.drive": "current"} | ends)
    assert (plant.duty - 0.2) / 0.75 * plant.fed() / plant.duty == approx(law(), abs=0.05)
    assert plant.after(1, run_permissive=False, flow=0).duty == 0
