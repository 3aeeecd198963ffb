"""The four rules, over weeks. `python -m tests.firmware.weeks` runs far more of this."""

import pytest

from tests.firmware.weeks.episodes import EPISODES
from tests.firmware.weeks.plants import DAY, HOUR
from tests.firmware.weeks.story import Story

STORIES = {
    "complete": "plc_comes_back input_added wet_buttons two_previews stale_form bad_water",
    "short runs": "unseen_need dose_at_its_ceiling chemical_siphons old_backup_restored",
    "no meter": "flow_entered hand_and_home wrong_clock tank_runs_dry power_cuts",
    "meter alone": "flow_meter_sticks_at_zero flow_meter_saturates instrument_freezes flash_fails",
    "clearwell": "bad_water_while_stopped permissive_fails_open slip_not_confirmed",
    "no model": "cut_as_the_river_rises turbidimeter_drifts jar_mistyped_and_mended busy_days",
    "lab values": "probe_dies busy_days",
}


@pytest.mark.parametrize(("seed", "plant"), list(enumerate(STORIES)))
def test_the_rules_hold_through_trouble(seed, plant):
    story = Story(plant, seed)
    story.play(STORIES[plant].split())
    assert list(map(str, story.judge.breaches)) == []


def test_the_stories_leave_out_only_the_slowest_episodes():
    assert set(EPISODES) - set(" ".join(STORIES.values()).split()) == {"alarm_chatters", "holiday"}


@pytest.mark.parametrize(
    ("plant", "weeks"), [("day tank", 3), ("day shift", 2), ("soft water", 1), ("probe bus", 1)]
)
def test_a_healthy_plant_has_no_call_and_a_notice_a_week_at_most(plant, weeks):
    story = Story(plant, seed=1)
    story.live(7 * weeks * DAY)
    assert list(map(str, story.judge.breaches)) == []
    assert not story.judge.new_calls and story.judge.new_notices.total() <= weeks


def test_the_judge_convicts_a_board_that_cannot_see_the_trouble():
    story = Story("day shift", seed=1)
    story.works.upsets["chlorine"] = 0.0
    story.works.bench.set = lambda **_: None  # as if every instrument were stuck
    story.works.m3_h = 90
    story.works.run(2 * HOUR)
    found = {breach.what for breach in story.judge.breaches}
    assert {"chlorine passed its limit in silence", "a jar test lapsed in silence"} <= found
