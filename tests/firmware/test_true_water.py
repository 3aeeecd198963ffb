"""Never the wrong dose in silence, judged against the true water.

Over any hour of running, a dose under 70% of the water's need means that someone was called. If
it was that low all through the hour and nobody answered, the healthy contact opened. Only faults
of which the instruments give some evidence are drawn.
These are hours of faults that flicker by the second, which true_water_at_length.py runs for longer.
test_weeks.py has weeks of slower trouble.
"""

from collections import deque

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

from tests.firmware.test_modbus import WRITABLE, write
from tests.firmware.waterworks import FLOW, STORM, USUAL, need
from tests.firmware.works import FAULTS, HOUR, Works

LEAST_SHARE = 0.7
RECALL_S = 4 * HOUR
_UNMETERED = {"unit": "m3/h", "nominal": FLOW}
_EVERY = set(FAULTS)
_ALL = _EVERY - {"standby fault"}
_WITNESSES = {"meter dead", "meter at zero", "permissive open"}
_DOSED_ALL_THE_SAME = {
    "turbidity.storm",
    "ph.fault",
    "coagulant.standby",
}  # calls that excuse nothing
_SMALL_PUMP = {"pumps.coagulant.curve": [[0.1, 3], [1, 30]]}
_STANDBY = {"pump_pin": 19, "curve": [[0.01, 1], [1, 100]], "pump_fault_pin": 7, "alternate_s": 900}
_PANEL = {"panel": {"up_pin": 2, "down_pin": 3, "enter_pin": 8, "back_pin": 21}}
_STROKES = {"drive": "strokes", "strokes_per_minute": 120, "pwm_hz": None}
# Each site's settings, and the faults that leave evidence there.
SITES = {
    "meter and permissive": ({}, _ALL),
    "standby": ({"pumps.coagulant.standby": _STANDBY}, _EVERY),
    "panel": (_PANEL, _ALL),
    "meter alone": ({"contacts.run_permissive_pin": None}, _ALL - _WITNESSES | {"meter dead"}),
    "pulse meter": (
        {"flow": _UNMETERED | {"kind": "pulses", "pulse_pin": 22, "litres_per_pulse": 10}},
        _ALL,
    ),
    "permissive alone": ({"flow": _UNMETERED | {"kind": "fixed"}}, _ALL - _WITNESSES),
    "flow from the PLC": ({"flow": _UNMETERED | {"kind": "entered"}}, _ALL - _WITNESSES),
    "small pump": (_SMALL_PUMP, _ALL),
    "low limit": ({"pumps.coagulant.max_mg_l": 26}, _ALL),
    "stroke pump": ({f"pumps.coagulant.{key}": value for key, value in _STROKES.items()}, _ALL),
    "4-20 mA pump": ({"pumps.coagulant.drive": "current", "pumps.coagulant.duty_4ma": 0.2}, _ALL),
    "small standby and panel": (
        _PANEL | {"pumps.coagulant.standby": _STANDBY | {"curve": [[0.1, 3], [1, 30]]}},
        _EVERY,
    ),
}
# From the home screen. Hand's dose is turned down by ten, and its time is left as it is.
PANEL_JOBS = {
    "acknowledge": ("enter", "enter", "enter", "yes"),
    "off": ("enter", *["down"] * 2, "enter", "yes"),
    "auto": ("enter", *["down"] * 3, "enter", "yes"),
    "hand": ("enter", *["down"] * 4, "enter", "down", *["enter"] * 6, "yes", "yes"),
}


class JudgedWorks(Works):
    def __init__(self, changes, **options):
        super().__init__(WRITABLE | changes, **options)
        self.running_s = self.judged_hours = self.short_hours = 0
        self._hour = deque()  # (when it ended, stretch, whether a person had the matter in hand)
        self._judged_s = self._answered_until_s = 0
        self._unanswered = False

    def attend(self, act):
        """A person acts. One who ends a call about the dose has it in hand until the next call."""
        calls = set(self.bench.status()["calls"])
        act()
        if ended := calls - set(self.bench.status()["calls"]):
            self._unanswered = False
            if ended - _DOSED_ALL_THE_SAME:
                self._answered_until_s = self.running_s + RECALL_S
            self._hour = deque((ended_s, each, True) for ended_s, each, _ in self._hour)

    def repair(self):
        """Everything is put right, so an earlier answer covers no later fault."""
        self.faults, self.registers = {}, {}
        self.water |= {"turbidity": USUAL, "flow": FLOW}
        self.attend(lambda: self.bench.request("mode", mode="auto", sure=True))
        self.run(600)
        self.attend(lambda: self.bench.request("ack"))
        self._answered_until_s = 0

    def keep(self, stretch):
        if self._unanswered:
            assert self.calling, f"a call ended with no answer, at {self.now_s} s"
        self._unanswered = self._unanswered or stretch.calling
        answered = self.running_s < self._answered_until_s
        self.running_s += stretch.seconds * stretch.running
        self._hour.append((self.running_s, stretch, answered))
        while self._hour[0][0] <= self.running_s - HOUR:
            self._hour.popleft()
        if self.running_s >= max(HOUR, self._judged_s + 240):
            self._judged_s = self.running_s
            self._judge()

    def _judge(self):
        if any(answered for _, _, answered in self._hour):
            return
        self.judged_hours += 1
        needed_g, given_g = [0.0] * 4, [0.0] * 4
        for ended_s, stretch, _ in self._hour:
            quarter = (self.running_s - ended_s) * 4 // HOUR
            needed_g[quarter] += stretch.needed_g
            given_g[quarter] += stretch.given_g
        share = sum(given_g) / sum(needed_g)
        if share >= LEAST_SHARE:
            return
        self.short_hours += 1
        said = f"the hour to {self.now_s} s had {share:.0%} of its need"
        assert any(each.calling for _, each, _ in self._hour), f"{said}, and nobody was called"
        if all(got < LEAST_SHARE * wanted for got, wanted in zip(given_g, needed_g, strict=True)):
            assert any(each.opened for _, each, _ in self._hour), f"{said}, and the contact held"


spells = st.one_of(st.integers(1, 5), st.integers(1, 40), st.integers(1, 1500))
whiles = st.one_of(st.just(65 * 60), st.integers(1, 100).map(lambda minutes: 60 * minutes))
rivers = st.one_of(st.just(STORM), st.floats(0.5, 3.2).map(lambda power: round(10**power, 1)))


class TrueWater(RuleBasedStateMachine):
    sites = SITES

    @initialize(
        data=st.data(),
        lag_s=st.one_of(st.just(0), st.integers(1, 45)),
        drained=st.sampled_from([{}, {"turbidity": 0.0, "ph": None}]),
        run_min=st.one_of(st.none(), st.integers(1, 60), st.integers(1, 4)),
        stop_s=st.one_of(st.integers(50, 400), st.integers(50, 4 * HOUR)),
    )
    def commission(self, data, lag_s, drained, run_min, stop_s):
        changes, self.evident = self.sites[data.draw(st.sampled_from(list(self.sites)))]
        self.works = JudgedWorks(changes, lag_s=lag_s, drained=drained)
        if run_min:
            self.works.stop_and_start(60 * run_min + lag_s, min(stop_s, 400 * run_min))

    @rule(data=st.data(), bad_s=spells, good_s=st.one_of(st.just(0), spells), wait_s=whiles)
    def fault(self, data, bad_s, good_s, wait_s):
        works, fault = self.works, data.draw(st.sampled_from(sorted(self.evident)))
        if fault in _WITNESSES:  # two that lie together leave no evidence
            works.faults = {name: works.faults[name] for name in works.faults.keys() - _WITNESSES}
        works.flicker(fault, bad_s, good_s).run(wait_s)

    @rule(ntu=rivers, ph=st.sampled_from([7.0, 6.2, 8.3]), wait_s=whiles)
    def river(self, ntu, ph, wait_s):
        self.works.water |= {"turbidity": ntu, "ph": ph}
        self.works.run(wait_s)

    @precondition(lambda self: self.works.settings["flow"]["kind"] != "fixed")
    @rule(m3_h=st.integers(10, 220), wait_s=whiles)
    def demand(self, m3_h, wait_s):
        self.works.water["flow"] = m3_h
        self.works.run(wait_s)

    @rule(every_s=st.integers(40, 3000), off_s=st.integers(1, 600), crash=st.booleans())
    def reboots(self, every_s, off_s, crash):
        self.works.reboots = (every_s, 5 if crash else off_s, crash)

    @rule(register=st.sampled_from(["jar", "off", "hand", "auto", "acknowledge"]), wait_s=whiles)
    def plc_keeps_writing(self, register, wait_s):
        works = self.works
        if register == "jar":  # true of the water at the first write, if the board takes it then
            name, value = "jar_mg_l", round(need(**works.water), 1)
        elif register == "acknowledge":
            name, value = register, 1
        else:
            name, value = "mode", ["off", "auto", "hand"].index(register)
        if works.registers.get(name) != value:  # a person is behind each new value
            works.attend(lambda: write(works.bench.rig, name, value))
        works.registers[name] = value
        works.run(wait_s)

    @precondition(lambda self: "panel" in self.works.settings)
    @rule(job=st.sampled_from(list(PANEL_JOBS)), wait_s=whiles)
    def panel(self, job, wait_s):
        self.works.attend(lambda: self.works.bench.press(*["back"] * 4, *PANEL_JOBS[job]))
        self.works.run(wait_s)

    @precondition(lambda self: self.works.calling)
    @rule()
    def answer(self):
        self.works.attend(lambda: self.works.bench.request("ack"))

    @precondition(lambda self: self.works.calling)
    @rule()
    def repair(self):
        self.works.repair()


TestTrueWater = TrueWater.TestCase
TestTrueWater.settings = settings(max_examples=30, stateful_step_count=5)


def test_the_judge_convicts_a_board_that_cannot_see_the_fault():
    works = JudgedWorks(SITES["meter alone"][0]).flicker("meter at zero")
    with pytest.raises(AssertionError, match="0% of its need, and nobody was called"):
        works.run(HOUR)


@pytest.mark.parametrize("drained", [{}, {"turbidity": 0.0, "ph": None}])
def test_short_runs_and_quick_reboots_together_do_not_hide_a_storm(drained):
    works = JudgedWorks(SITES["meter and permissive"][0], lag_s=1, drained=drained)
    works.stop_and_start(61, 50)
    works.reboots = (40, 1, False)
    works.water["turbidity"] = STORM
    assert works.run(7800).judged_hours and works.calling


def test_the_panels_jobs_reach_the_pump():
    works = JudgedWorks(SITES["panel"][0])
    for job, mg_l in (("hand", need() - 10), ("off", 0), ("auto", need())):
        works.bench.press(*["back"] * 4, *PANEL_JOBS[job])
        assert works.bench.status()["dose_mg_l"] == pytest.approx(mg_l, abs=0.2)
