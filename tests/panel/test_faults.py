"""Buttons and displays that fail change nothing, and mend by themselves."""

import random
from itertools import combinations

import pytest
from pytest import approx

from flocboard.drivers.buttons import BUTTONS
from flocdose.bench.panel import Panel
from flocdose.link.updating import update
from tests.firmware.plant import law, site
from tests.panel.person import at_panel


def by_panel(plant):
    return [
        row["event"]
        for row in [*plant.log("events"), *plant.log("changes")]
        if row["origin"] == "panel"
    ]


def test_only_a_hold_of_both_buttons_says_yes():
    plant, person = at_panel()
    panel = Panel(plant)
    person.start("Mode: Off")
    person.press("down", "enter", "up", "enter")
    for button, ms in (("yes", 700), ("up", 3000), ("enter", 3000)):
        panel.hold(button)
        plant.loop(ms)
        panel.hold(button, False)
        plant.loop(400)
    assert plant.duty and not by_panel(plant)
    person.agree()
    assert plant.duty == 0


def test_one_long_hold_answers_only_one_question():
    plant, person = at_panel()
    person.start("Mode: Hand")
    person.type("50.0")
    person.type("005")
    Panel(plant).hold("yes")
    plant.loop(8000)
    assert person.sees("More than doubles") and plant.status()["mode"] == "auto"


@pytest.mark.parametrize("wet", list(combinations(BUTTONS, 2)), ids="-".join)
def test_two_wet_buttons_change_nothing(wet):
    """They close at random, singly or together, and for a moment or for seconds."""
    plant, person = at_panel()
    plant.after(60, ph=None)
    panel, dice, questions = Panel(plant), random.Random(1), 0
    for _ in range(600):
        closed = dice.sample(wet, dice.choice([1, 1, 1, 1, 2]))
        for level, ms in ((True, dice.choice([80, 80, 80, 1300])), (False, 120)):
            for button in closed:
                panel.hold(button, level)
            plant.loop(ms)
        questions += person.sees("Yes: hold")
    assert plant.status()["calling"] and plant.status()["mode"] == "auto" and not by_panel(plant)
    assert questions or "enter" not in wet  # they did get as far as being asked


@pytest.mark.parametrize(
    "stuck, pair", [("up", "Down+Back"), ("down", "Up+Back"), ("back", "Up+Down")]
)
def test_off_can_still_be_chosen_with_another_button_stuck(stuck, pair):
    plant, person = at_panel()
    panel = Panel(plant)
    panel.hold(stuck)
    plant.loop(31000)
    assert plant.alarms == {"panel.button"}
    person.press("enter", *(["up"] * 6 if stuck == "down" else ["down"] * 2), "enter")
    assert person.sees("Yes: hold " + pair)
    for button in pair.lower().split("+"):
        panel.hold(button)
    plant.loop(1200)
    assert plant.duty == 0


@pytest.mark.parametrize("button", BUTTONS)
def test_a_button_that_chatters_changes_nothing_and_is_then_ignored(button):
    plant, person = at_panel()
    plant.after(60, ph=None)
    panel, dice = Panel(plant), random.Random(1)
    for closed in [True, False] * 350:
        panel.hold(button, closed)
        plant.loop(dice.choice([3, 25, 60, 150, 600]))
    assert "panel.button" in plant.alarms and plant.status()["calling"] and not by_panel(plant)
    assert person.sees("Riverside AUTO")


def test_a_bouncing_press_counts_once_and_two_buttons_together_not_at_all():
    plant, person = at_panel()
    panel = Panel(plant)
    person.press("enter")
    for closed, ms in [(True, 2), (False, 3)] * 3 + [(True, 150)] + [(False, 2), (True, 3)] * 3:
        panel.hold("down", closed)
        plant.loop(ms)
    panel.hold("down", False)
    plant.loop(500)
    assert person.sees(">Readings")
    for button, closed in (("down", True), ("enter", True), ("down", False), ("enter", False)):
        panel.hold(button, closed)
        plant.loop(400)
    assert person.sees(">Readings")


@pytest.mark.parametrize("fault", ["unplugged", "sda", "scl"])
def test_a_dead_display_is_an_alarm_and_its_buttons_are_ignored_until_it_is_back(fault):
    plant, person = at_panel({"site.language": "es"})
    bus = plant.board.i2c
    person.start("Mode: Off")
    bus.display.plugged, bus.held = (False, None) if fault == "unplugged" else (True, fault)
    plant.loop(1000)
    person.press("yes", "enter", "down", "down", "enter", "yes")
    assert plant.after(15).alarms == {"panel.display"}
    assert plant.fed() == approx(law(), rel=0.01) and plant.healthy and not by_panel(plant)
    assert not plant.status()["calling"]
    bus.display.plugged, bus.held = True, None
    plant.loop(2000)
    person.start("Mode: Auto")
    assert person.sees("¿Pasar a Automático?") and not plant.after(20).alarms


def test_a_display_that_loses_power_for_a_moment_is_back_in_three_seconds():
    plant, person = at_panel()
    plant.board.i2c.display.lose_power()
    assert not person.sees("Riverside")
    plant.loop(3000)
    assert person.sees("Riverside AUTO Dose 18.0 mg/L") and not plant.after(30).alarms


@pytest.mark.parametrize("seed", range(5))
def test_a_display_that_noise_has_garbled_is_right_within_a_minute_or_so(seed):
    plant, person = at_panel()
    dice = random.Random(seed)
    for _ in range(25):
        plant.board.i2c.display.strobe(dice.randrange(16), dice.random() < 0.3)
    plant.loop(63000)
    assert person.sees("Riverside AUTO Dose 18.0 mg/L") and person.sees("No alarms")


def test_a_pass_sends_little_and_a_step_nothing_and_the_data_sheets_timing_is_kept():
    plant, person = at_panel()
    bus = plant.board.i2c
    plant.restart(by_watchdog=True)
    sent = []
    for _ in range(65000 // 7):
        plant.board.now_ms += 7
        before = bus.bytes_sent
        stepped = plant.main.poll()
        sent.append(bus.bytes_sent - before)
        assert not (stepped and sent[-1])
    assert max(sent) <= 42 and sum(sent) < 65 * 100  # the whole display would be 330 bytes
    assert person.sees("Riverside AUTO") and not bus.display.dropped


def test_a_panel_that_is_configured_away_does_not_keep_showing_the_last_dose(monkeypatch):
    plant, person = at_panel()
    monkeypatch.setattr(plant.board.i2c, "fit", lambda settings: None)  # it stays on the wall
    assert person.sees("Dose 18.0")
    update(plant.client, site())
    assert not "".join(person.lines()).strip()


def test_a_board_that_stops_leaves_the_display_blank():
    plant, person = at_panel()
    plant.main.halt(RuntimeError())
    assert not "".join(person.lines()).strip()
