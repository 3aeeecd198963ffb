"""What goes wrong at a plant. Each episode makes its trouble, and says what the rules then ask.

The judge watches throughout, so many need say nothing. Afterwards the story puts all to rights.
"""

import copy
import math
import random
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from flocdose.compiler import compile_models
from flocdose.errors import InputError
from flocdose.jobs import backups
from flocdose.link import updating
from flocdose.link.client import NeedsConfirming
from flocdose.logbook.days import daily
from tests.firmware import waterworks
from tests.firmware.weeks.plants import DAY, HOUR, MINUTE
from tests.firmware.weeks.rules import Judge
from tests.firmware.weeks.staff import Computer, Plc, Staff
from tests.firmware.weeks.works import Works


@dataclass
class Scene:
    works: Works
    judge: Judge
    staff: Staff
    plc: Plc | None
    chance: random.Random

    def status(self):
        return self.works.bench.status()

    def hours(self, least, most):
        return int(self.chance.uniform(least, most) * HOUR)

    def power_cut(self):
        crash = self.chance.random() < 0.2
        self.judge.mishap("a restart")
        self.works.cut_power(5 if crash else self.chance.choice([5, 20, 600, 3 * HOUR]), crash)


# By name, each episode with the test of whether a plant has what it takes.
EPISODES: dict[str, tuple[Callable[[Scene], None], Callable[[Works], object]]] = {}


def episode(where=lambda works: True):
    def register(play):
        EPISODES[play.__name__] = play, where
        return play

    return register


def _has(section):
    return lambda works: section in works.settings or section in works.coagulant


def _has_plc(works):
    return works.settings["modbus"]["enabled"]


def _has_loop_meter(works):
    return works.settings["flow"]["kind"] == "current"


def _has_permissive(works):
    return "run_permissive_pin" in works.settings["contacts"]


def _probes(works):
    return [name for name in works.settings["inputs"] if works.measures(name)]


# Rule 1: what a person entered stands.


@episode()
def hand_and_home(s: Scene):
    """The water needs more than any probe can tell. They go to Hand, from any mode, and leave."""
    works = s.works
    works.organics, s.staff.away = 1.4, True
    s.staff.set_mode(s.chance.choice(["auto", "auto", "shadow", "off"]))
    seconds = s.hours(0.5, 4)
    s.staff.set_mode("hand", dose_mg_l=s.staff.jar_result(), seconds=seconds)
    if s.chance.random() < 0.5:
        works.after(seconds // 2, s.power_cut)
    works.wait(seconds)
    works.run(s.hours(2, 8))


@episode(lambda works: not works.measures("flow"))
def flow_entered(s: Scene):
    s.staff.enter_flow(s.chance.choice([70, 90]))
    s.staff.away = True
    s.works.wait(s.hours(14, 80))


@episode()
def holiday(s: Scene):
    """A jar test and the lab values are left to grow old."""
    s.staff.refill()
    s.staff.away = True
    s.works.wait(s.hours(4 * 24, 12 * 24))


@episode()
def cut_as_the_river_rises(s: Scene):
    s.staff.jar_test()
    s.staff.away = True
    s.works.run(HOUR)
    s.power_cut()
    s.works.upsets["turbidity"] = 2.5 * s.works.river.ntu
    s.works.run(s.hours(3, 12))


@episode()
def wrong_clock(s: Scene):
    works, ahead_s = s.works, s.chance.choice([30 * DAY, 365 * DAY, -3 * DAY])
    s.staff.jar_test()
    s.staff.away = True
    works.run(HOUR)
    if s.chance.random() < 0.7:
        works.cut_power(5)
    s.judge.mishap("a computer's wrong clock")
    Computer(works, ahead_s)
    works.run(s.hours(2, 30))
    s.staff.connect()
    works.wait(DAY)
    error_s = (s.status()["time"] or math.inf) - works.unix_s
    if s.status()["time"]:  # a later power cut may have taken it again
        s.judge.require(abs(error_s) < HOUR, 1, "the right time did not come back", error_s)
    days = daily(backups.take(s.staff.connect(), prefixes=("days", "settings", "events")))
    ahead = [day["date"] for day in days if day["date"] and _epoch_day(day) > works.unix_s // DAY]
    s.judge.require(not ahead, 1, "days stay filed under a wrong clock's dates", ahead)


def _epoch_day(day):
    return day["date"].toordinal() - 719163


@episode(_has_plc)
def plc_comes_back(s: Scene):
    """It repeats the registers that it held, though a person has decided otherwise since."""
    works, plc = s.works, s.plc
    plc.set_mode("auto")
    plc.write("jar_mg_l", s.staff.jar_result())
    works.run(HOUR)
    plc.connected, s.staff.away = False, True
    if s.chance.random() < 0.5:
        works.upsets["turbidity"] = 200
        works.run(s.hours(3, 6))
        s.staff.jar_test()
    else:
        s.staff.set_mode("off")
    works.run(s.hours(2.5, 6))
    s.judge.mishap("a returning PLC")
    plc.connected = True
    works.run(3 * HOUR)


@episode()
def old_backup_restored(s: Scene):
    works = s.works
    s.staff.refill()
    backup = backups.take(s.staff.connect())
    s.staff.away, changes, water_m3 = True, s.staff.mode_changes, s.judge.water_m3
    works.run(s.hours(10, 40))
    s.staff.set_mode("off")
    backups.send(s.staff.connect(), backup)
    s.staff.mode_changes, s.judge.water_m3 = changes, water_m3  # the logs are the backup's too
    s.judge.entries.clear()
    since_s = works.now_s
    s.staff.connect()
    s.staff.set_mode("auto")
    works.run(2 * HOUR)
    if "tank" in works.coagulant:
        litres = s.status()["stock"]["coagulant"]["litres"]
        detail = f"{litres} L for {works.tank_l:.0f}"
        s.judge.require((litres or 0) < works.tank_l + 5, 1, "old stock came back", detail)
        s.judge.require(s.judge.told(since_s, "coagulant"), 2, "unknown stock was not told")


@episode()
def jar_mistyped_and_mended(s: Scene):
    works = s.works
    s.staff.away = True
    works.run(HOUR)
    true_mg_l, readings = s.staff.jar_result(), s.staff.sample()
    s.staff.ask("jar", dose_mg_l=min(true_mg_l + 10, 60), readings=readings, sure=True)
    works.wait(5 * MINUTE)
    s.staff.ask("jar", dose_mg_l=true_mg_l, ago_s=5 * MINUTE, readings=readings, sure=True)
    s.judge.entered("jar", true_mg_l)
    works.wait(4 * MINUTE)
    pump = s.status()["pumps"]["coagulant"]
    if works.water()["flow"] and not s.status()["settling_s"]:
        right = abs(pump["jar_mg_l"] / true_mg_l - 1) < 0.1
        s.judge.require(right, 4, "a mended jar test left a trace", f"{pump} for {true_mg_l}")


# Rule 2: what the board can see reaches a person.


@episode(lambda works: "chlorine" in works.settings["limits"])
def bad_water(s: Scene):
    name, value = s.chance.choice([("dosed_ph", 4.6), ("filtered", 1.8), ("chlorine", 0.02)])
    s.staff.set_mode(s.chance.choice(["auto", "auto", "shadow"]))
    s.works.upsets[name] = value
    s.works.run(s.hours(2, 8))


@episode(lambda works: works.settings["limits"].get("chlorine", {}).get("while_stopped"))
def bad_water_while_stopped(s: Scene):
    s.works.upsets |= {"flow": 0.0, "chlorine": 0.02}
    s.works.wait(s.hours(3, 8))


@episode(lambda works: works.measures("settled_turbidity"))
def unseen_need(s: Scene):
    """Organics, or a pump that has lost its prime, which only the settled water shows."""
    s.staff.away = True
    if s.chance.random() < 0.5:
        s.works.organics = s.chance.uniform(1.5, 3.5)
    else:
        s.works.pump_gain = s.chance.uniform(0.25, 0.7)
    s.works.run(s.hours(20, 50))


@episode()
def probe_dies(s: Scene):
    name, since_s = s.chance.choice(_probes(s.works)), s.works.now_s
    s.works.lies[name] = lambda _: None
    s.works.run(s.hours(2, 20))
    s.judge.require(s.judge.told(since_s, name), 2, "a dead probe was not told", name)
    if name == "turbidity":
        s.judge.require(s.judge.called(since_s, name), 2, "a dead turbidimeter did not call")


@episode()
def instrument_freezes(s: Scene):
    works, since_s = s.works, s.works.now_s
    name = s.chance.choice(_probes(works) + ["flow"] * 2 * _has_loop_meter(works))
    stuck = works.water()[name]
    works.lies[name] = lambda _: stuck
    works.run(s.hours(50, 60) if name == "flow" else s.hours(26, 40))  # a steady flow is no rarity
    what = "a frozen flow meter" if name == "flow" else "a frozen probe"
    s.judge.require(s.judge.told(since_s, name, "trim"), 2, f"{what} was not told", name)


@episode()
def turbidimeter_drifts(s: Scene):
    """It fouls until it reads a quarter of the truth, which a sample's own reading then shows."""
    works, since_s = s.works, s.works.now_s
    s.staff.away = True
    works.upsets["turbidity"] = 60
    works.lies["turbidity"] = lambda ntu: ntu * max(0.25, 1 - (works.now_s - since_s) / DAY)
    works.wait(DAY)
    works.run(HOUR)
    mg_l, since_s = s.staff.jar_result(), works.now_s
    s.staff.ask("jar", dose_mg_l=mg_l, readings={"turbidity": 60}, sure=True)
    works.run(HOUR)
    fed_mg_l = works.latest.pumped_mg_l
    detail = f"{fed_mg_l:.1f} for {mg_l}"
    s.judge.require(fed_mg_l > 0.8 * mg_l, 1, "a test with its own reading was lost", detail)
    told = s.judge.told(since_s, "turbidity.disagrees")
    s.judge.require(told, 2, "a probe that disagrees with a sample was not told")


@episode(_has_loop_meter)
def flow_meter_saturates(s: Scene):
    since_s, s.works.m3_h = s.works.now_s, 165
    s.works.run(s.hours(1, 5))
    s.judge.require(s.judge.called(since_s, "flow"), 2, "a saturated flow meter did not call")


@episode(lambda works: not _has_permissive(works))
def flow_meter_sticks_at_zero(s: Scene):
    since_s, s.works.lies["flow"] = s.works.now_s, lambda _: 0.0
    s.works.wait(3 * DAY)
    s.judge.require(s.judge.told(since_s, "flow", "stop"), 2, "a stop of days was not told")


@episode(lambda works: works.measures("flow") and _has_permissive(works))
def permissive_fails_open(s: Scene):
    s.works.lies["run_permissive"] = lambda _: False
    s.works.run(s.hours(10, 30))


@episode(lambda works: "chemical_flow_pin" in works.coagulant and works.plant.shift[1] >= HOUR)
def chemical_siphons(s: Scene):
    since_s, s.works.siphons = s.works.now_s, True
    s.works.wait(DAY)
    called = s.judge.called(since_s, "coagulant")
    s.judge.require(called, 2, "chemical flowed unasked, and nobody was called")


@episode()
def flash_fails(s: Scene):
    works, since_s = s.works, s.works.now_s
    works.flash_failed, works.organics, s.staff.away = True, 1.25, True
    works.run(s.hours(2, 20))
    s.judge.require(s.judge.told(since_s, "storage"), 2, "a failed flash was not told")
    with suppress(InputError):
        s.staff.jar_test()
    works.wait(MINUTE)
    jar = s.status()["jar"]
    s.judge.require(jar and jar["age_s"] < HOUR, 1, "a failed flash refused a jar test", jar)
    works.run(s.hours(1, 4))


@episode()
def dose_at_its_ceiling(s: Scene):
    works = s.works
    s.staff.jar_test()
    works.run(HOUR)
    s.staff.away, since_s = True, works.now_s
    works.upsets["turbidity"] = works.river.ntu
    settings = copy.deepcopy(works.settings)
    ceiling = round(0.8 * s.status()["pumps"]["coagulant"]["jar_mg_l"], 1)
    settings["pumps"]["coagulant"] |= {"max_mg_l": ceiling, "fallback_mg_l": ceiling}
    updating.update(s.staff.connect(), settings)
    s.judge.entries.pop("jar")
    s.judge.person_acted()
    works.run(s.hours(10, 30))
    told = s.judge.told(since_s, "coagulant", "underdosed", "trim")
    s.judge.require(told, 2, "a dose held at max_mg_l was not told", s.status()["pumps"])
    updating.update(s.staff.connect(), works.settings)


@episode(_has("tank"))
def tank_runs_dry(s: Scene):
    works, since_s = s.works, s.works.now_s
    s.staff.away, works.tank_l = True, 40
    s.staff.ask("refill", litres=40)
    while works.tank_l > 3:
        works.run(HOUR)
    s.judge.require(s.judge.told(since_s, "stock"), 2, "a tank ran dry with no warning")


# Rule 3: nobody is called for nothing.


@episode()
def power_cuts(s: Scene):
    """Some are followed by a pump whose fault relay takes ten seconds to close."""
    works, s.judge.well = s.works, True
    for _ in range(s.chance.randint(1, 5)):
        works.wait(s.hours(0.1, 10))
        if s.chance.random() < 0.5:
            works.lies["coagulant.pump_fault"] = lambda _: False
            works.bench.set(**{"coagulant.pump_fault": False})
        s.power_cut()
        works.wait(10)
        works.mend()
    works.run(2 * HOUR)


@episode(_has("panel"))
def wet_buttons(s: Scene):
    s.works.bench.press(*s.chance.choices(["down", "enter"], k=600))
    s.works.now_s += 300
    mode = s.status()["mode"]
    s.judge.require(mode != "off", 4, "two wet buttons stopped the dose")
    s.judge.mode = mode
    s.judge.entries.clear()


# Rule 4: what is applied is what was confirmed.


def _table(more_mg_l):
    return compile_models([waterworks.model(more_mg_l)]).data


@episode(lambda works: works.coagulant["follow"] == "model")
def two_previews(s: Scene):
    """One person previews a model. Another previews a second, and cancels. The first confirms."""
    computer, before = s.staff.connect(), s.status()["model"]
    first = updating.stage(computer, None, _table(1))
    previewed = computer.request("apply", preview=True, **first)["new"]
    computer.request("apply", preview=True, **updating.stage(computer, None, _table(-4)))
    with suppress(InputError):
        computer.request("apply", sure=True, **first)
    running = s.status()["model"]
    s.judge.require(running in (before, previewed), 4, "a cancelled model was put on the board")
    if running != before:
        computer.request("rollback", sure=True)
    s.judge.person_acted()


@episode()
def stale_form(s: Scene):
    """A form is opened, somebody else sets Off, and then the form is sent."""
    revision = s.status().get("revision")
    s.staff.set_mode("off")
    if s.chance.random() < 0.5:
        s.works.cut_power(5)
    s.works.wait(MINUTE)
    with suppress(InputError):
        s.staff.ask("mode", mode="auto", **{} if revision is None else {"seen": revision})
    s.judge.require(s.status()["mode"] == "off", 4, "an older form overrode a person's Off")
    s.staff.set_mode("auto")


@episode()
def slip_not_confirmed(s: Scene):
    s.works.run(HOUR)
    before = s.status()
    verb, arguments = s.chance.choice([("jar", {}), ("mode", {"mode": "hand"})])
    if before["dose_mg_l"] < 12 or before["settling_s"]:
        return
    with suppress(NeedsConfirming):
        s.staff.ask(verb, dose_mg_l=5, **arguments)
    s.works.wait(MINUTE)
    after = s.status()
    tests = [status["jar"] and status["jar"]["dose_mg_l"] for status in (before, after)]
    same = after["mode"] == before["mode"] and tests[1] != 5
    s.judge.require(same, 4, "a slip took effect unconfirmed", (after["mode"], tests))


@episode(lambda works: _has_plc(works) and "filtered" in works.settings["inputs"])
def input_added(s: Scene):
    """SCADA goes on reading the addresses that it was given."""
    before = s.plc.read(60, 2)
    settings = copy.deepcopy(s.works.settings)
    settings["inputs"]["aluminium"] = settings["inputs"]["filtered"] | {"channel": "ads7"}
    s.works.bench.rig.set({"aluminium": 1.9})
    updating.update(s.staff.connect(), settings)
    s.works.run(10 * MINUTE)
    after = s.plc.read(60, 2)
    kept = all(abs(new / old - 1) < 0.3 for old, new in zip(before, after, strict=True))
    s.judge.require(kept, 4, "a new input moved the others' registers", (before, after))
    updating.update(s.staff.connect(), s.works.settings)


@episode(lambda works: works.measures("ph") and not works.plant.shift[1])
def alarm_chatters(s: Scene):
    """A river at the edge of the model's range, which floods the log of events."""
    for ph in [8.8, 8.2] * 600:
        s.works.upsets["ph"] = ph
        s.works.run(7 * MINUTE)


# All of the rules at once.


@episode()
def busy_days(s: Scene):
    """People, computers and the power supply act in any order, minutes or hours apart."""
    works, staff, chance = s.works, s.staff, s.chance
    staff.away = True

    def hand():
        dose_mg_l = min(round(staff.jar_result() * chance.uniform(1, 1.4), 1), 60)
        staff.set_mode("hand", dose_mg_l=dose_mg_l, seconds=s.hours(0.1, 4))

    def wrong_clock():
        s.judge.mishap("a computer's wrong clock")
        Computer(works, chance.choice([40 * DAY, 400 * DAY, -2 * DAY, 2 * HOUR]))

    def setting_changed():
        settings = copy.deepcopy(works.settings)
        settings["inputs"]["turbidity"]["frozen_s"] += chance.randint(1, 999)
        s.judge.mishap("a change of another setting")
        updating.update(staff.connect(), settings)

    def model_tried_and_undone():
        if works.coagulant["follow"] == "model":
            s.judge.mishap("a model that was rolled back")
            updating.update(computer := staff.connect(), None, _table(chance.choice([-3, 5])))
            computer.request("rollback", sure=True)

    def calibration_abandoned():
        s.judge.mishap("a calibration that was abandoned")
        works.bench.request("hold", name=chance.choice(_probes(works)), held=True)

    def river_changes():
        works.upsets["turbidity"] = works.river.ntu * chance.uniform(0.7, 2)

    def demand_changes():
        m3_h = chance.randint(30, 90)
        if works.measures("flow"):
            works.m3_h = m3_h
        else:
            staff.enter_flow(m3_h)

    acts = [hand, wrong_clock, setting_changed, model_tried_and_undone, calibration_abandoned]
    acts += [river_changes, demand_changes, s.power_cut, s.power_cut, staff.jar_test, staff.connect]
    acts += [lambda mode=mode: staff.set_mode(mode) for mode in ("auto", "auto", "off", "shadow")]
    for act in chance.choices(acts, k=25):
        act()
        works.wait(chance.choice([1, 30, 10 * MINUTE, s.hours(1, 6)]))
