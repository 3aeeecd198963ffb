import io
import shlex
import sys
from pathlib import Path

import pytest
from pytest import approx

from tests.cli.conftest import wait_for
from tests.firmware.plant import PUMP, law

SPARE = 18
LOOPS = {
    "pumps.coagulant.drive": "current",
    "pumps.coagulant.standby": {"pump_pin": SPARE, "curve": [[0.01, 2], [1, 190]]},
}


class Operator(io.StringIO):
    """A terminal at which each answer is a line, or a function that acts and returns the line."""

    def __init__(self, *answers):
        super().__init__()
        self.answers = list(answers)

    def isatty(self):
        return True

    def readline(self, *_):
        answer = self.answers.pop(0)
        return f"{answer() if callable(answer) else answer}\n"


@pytest.fixture
def guided(monkeypatch):
    def run(board, name, *answers, options=(), status=0):
        with monkeypatch.context() as patch:
            patch.setattr(sys, "stdin", operator := Operator(*answers))
            said = board("calibrate", name, *options, status=status)
        assert not operator.answers
        return said

    return run


def dip(run, name, reading, answer):
    def act():
        assert run.rig.controller.coagulant.dose_mg_l == approx(law(), abs=0.05)
        run.rig.set({name: reading})
        return answer

    return act


def test_a_ph_electrode_while_the_dose_is_held(board, guided):
    run = board(speed=50)
    buffers = dip(run, "ph", 7.1, "7"), "four", dip(run, "ph", 4.2, "4"), ""
    said = guided(run, "ph", *buffers, dip(run, "ph", 7.1, "y"))
    assert "slope 96.7%, -6 mV at pH 7" in said and "trusted again" in said
    run.server.stop()
    assert run.rig.controller.inputs["ph"].gain * 7.1 + run.rig.controller.inputs[
        "ph"
    ].offset == approx(7)


def test_a_worn_electrode_is_refused_and_stays_held_until_it_is_back(board, guided):
    run = board(speed=50)
    buffers = dip(run, "ph", 7, "7"), dip(run, "ph", 4.6, "4"), "", "n"
    assert "slope is 80.0%" in guided(run, "ph", *buffers, status=2)
    assert "ph: not calibrated" in run("calibrate")
    assert "ph.calibrating" in run.status()["alarms"]


def test_calibrating_again_while_the_probe_settles_holds_it_afresh(board, guided):
    run = board()
    run("calibrate", "ph", "--step", "hold")
    run("calibrate", "ph", "--step", "done")
    settling_s, held_s = run.status()["held"]["ph"], []

    def at_the_first_buffer():
        held_s.append(run.rig.controller.inputs["ph"].held_s)
        return ""

    guided(run, "ph", at_the_first_buffer, "y")
    assert settling_s < 300 and held_s[0] > 1700


def test_a_pump_drawdown(board, guided):
    run = board(speed=20)
    assert "mode to Off" in guided(run, "pump", status=2)
    run("mode", "off")
    answers = [answer for drawn in ("", 6, 11, 15) for answer in ("y", drawn)]
    said = guided(run, "pump", *answers, options=["--seconds", 5])
    assert "72 mL/min at duty 0.337" in said and "180 mL/min at duty 1" in said
    assert run.rig.board.pins[PUMP] == 0


def test_a_typo_in_one_run_costs_no_other(board, guided):
    run = board(speed=20)
    run("mode", "off")
    answers = [answer for drawn in (0.1, 30, 6, 9) for answer in ("y", drawn)]
    said = guided(run, "pump", *answers, "2", "3", options=["--seconds", 3])
    assert "that of run 2 looks wrong" in said and "60 mL/min at duty 0.337, 120 mL/min" in said


def test_a_curve_too_small_for_the_fallback_dose_is_challenged(board):
    run = board({"pumps.coagulant.curve": [[0.1, 4], [1, 40]]})
    points = "--point", "0.1=2.5", "--point", "0.5=12", "--point", "1=23"
    assert "pump gives 1.38 L/h at most" in run("calibrate", "pump", *points, status=2)
    assert "coagulant: not calibrated" in run("calibrate")
    assert "23 mL/min at duty 1" in run("calibrate", "pump", *points, "--yes")


def test_a_standby_pump_has_its_own_curve(board, guided):
    run, pins = board(LOOPS, speed=20), []
    run("mode", "off")
    step = run.rig.station.step
    run.rig.station.step = lambda: (
        step() or pins.append((run.rig.board.pins[PUMP], run.rig.board.pins[SPARE]))
    )
    answers = [answer for drawn in (0.1, 3, 6, 9) for answer in ("y", drawn)]
    said = guided(run, "coagulant.standby", *answers, options=["--seconds", 3])
    assert "180 mL/min at duty 1" in said and "coagulant: not calibrated" in run("calibrate")
    assert sorted(set(pins)) == [(0, duty) for duty in (0, 0.01, 0.34, 0.67, 1)]


def test_a_converters_ends_are_found_with_a_meter(board, guided):
    run = board(LOOPS)

    def meter(pin=PUMP):
        return 2 + 21 * run.rig.board.pins[pin]

    run("mode", "off")
    guided(run, "coagulant", "y", meter, "y", meter, "y", options=["--loop"])
    assert run.rig.board.pins[PUMP] == 0
    run("mode", "auto")
    assert meter() == approx(4 + 16 * run.status()["duty"], abs=0.01)
    assert run.rig.controller.pumps["coagulant.standby"].spec["duty_20ma"] == 1

    def points(*pairs, status=0):
        given = [word for pair in pairs for word in ("--point", pair)]
        return run("calibrate", "coagulant.standby", "--loop", *given, "--yes", status=status)

    assert "--point: The current must rise" in points("0.1=12", "0.9=5", status=2)
    assert "cannot reach 20" in points("0.1=4", "0.9=16", status=2)
    assert "standby.duty_20ma: 1 -> 0.9" in points("0.1=4", "0.5=12")


def test_a_meter_read_after_the_loop_has_dropped_is_not_used(board, guided):
    run = board(LOOPS, speed=50)
    run("mode", "off")

    def late():
        wait_for(lambda: not run.rig.board.pins[PUMP])
        return 2

    said = guided(run, "coagulant", "y", late, options=["--loop", "--seconds", 5], status=2)
    assert "--seconds: The loop was no longer held" in said


def test_without_a_terminal_the_steps_are_options(board):
    run = board(speed=50)
    assert "--step" in run("calibrate", "turbidity", status=2)
    assert "Choose from turbidity, ph, coagulant" in run("calibrate", "do", status=2)
    assert "--run is for a pump" in run("calibrate", "ph", "--run", 0.5, status=2)
    assert 'drive = "current"' in run("calibrate", "pump", "--loop", status=2)
    run("calibrate", "turbidity", "--step", "hold")
    run("water", "turbidity=90")
    reading = run("calibrate", "turbidity", "--step", "read").strip()
    assert "gain 1.1111" in run("calibrate", "turbidity", "--point", f"{reading}=100")
    assert "75 to 133%" in run("calibrate", "turbidity", "--point", "10=100", status=2)
    assert "not calibrated" in run("calibrate", "turbidity", "--clear")


def test_the_manuals_steps_run_as_written(board):
    run = board(LOOPS, speed=200)
    run("mode", "shadow", "--yes")
    page = Path(__file__).parents[2] / "docs/operator/calibration.md"
    for line in filter(None, page.read_text(encoding="utf-8").split("```")[1].splitlines()):
        run(*shlex.split(line, comments=True)[1:])
    assert "ph: slope 96.7%" in run("calibrate")
    assert run.rig.controller.coagulant.pump.spec["duty_4ma"] == approx(0.0952)
