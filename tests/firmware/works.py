"""A waterworks around the bench: it stops and starts, its faults flicker, and a PLC talks to it.

It knows the true water, which the firmware cannot see, and keeps an account of each stretch.
"""

import math
import random
from dataclasses import dataclass
from typing import NamedTuple

from tests.firmware import waterworks
from tests.firmware.test_modbus import write
from tests.firmware.waterworks import FLOW, L_PER_G, USUAL, need

HOUR = 3600
SWITCH, TANK, PUMP_FAULT, STANDBY_FAULT = (
    f"coagulant.{name}" for name in ("chemical_flow", "tank_empty", "pump_fault", "standby_fault")
)
# What each fault makes an instrument say.
FAULTS = {
    "meter dead": ("flow", None),
    "meter at zero": ("flow", 0.0),
    "permissive open": ("run_permissive", False),
    "turbidimeter dead": ("turbidity", None),
    "turbidimeter at zero": ("turbidity", 0.0),
    "ph dead": ("ph", None),
    "tank empty": (TANK, False),
    "pump fault": (PUMP_FAULT, False),
    "standby fault": (STANDBY_FAULT, False),
    "line blocked": (SWITCH, False),
}
_SWITCH_LAG_S = 4
_RESTLESS_S = 40  # further into a stop, faults flicker only at each sample, to save time
_BOOTING_S = 10  # what the relays do this soon after a boot is no signal


@dataclass(frozen=True)
class Cycle:
    """On for a while and off for a while, for ever."""

    on_s: int
    off_s: int = 0
    since_s: int = 0

    def phase(self, now_s):
        return (now_s - self.since_s) % (self.on_s + self.off_s)

    def is_on(self, now_s):
        return self.phase(now_s) < self.on_s

    def lasts_s(self, now_s, *marks):
        """Until it next switches, or passes one of these phases."""
        if not self.off_s:
            return math.inf
        phase, marks = self.phase(now_s), (self.on_s, self.on_s + self.off_s, *marks)
        return min(mark - phase for mark in marks if mark > phase)


class Stretch(NamedTuple):
    seconds: int
    running: bool  # the plant is meant to run, and the water has arrived
    needed_g: float
    given_g: float
    calling: bool
    opened: bool


class Works:
    """`lag_s` is how long water takes to arrive and to stop. `drained` is what a dry probe says."""

    def __init__(self, changes=None, lag_s=0, drained=(), noise=0.02, sample_s=60, **water):
        self.water = {"turbidity": USUAL, "ph": 7.0, "flow": FLOW} | water
        self.bench = waterworks.bench(changes, **self.water)
        self.settings = self.bench.rig.station.settings
        self.now_s = 0
        self.runs = Cycle(HOUR)
        self.faults = {}  # by name, each a Cycle
        self.registers = {}  # what the PLC writes at every sample
        self.reboots = None  # (how often, off_s, crash)
        self.stretches = []
        self._lag_s, self._drained, self._noise = lag_s, dict(drained), noise
        self._sample_s = sample_s
        self._entered = self.settings["flow"]["kind"] == "entered"
        self._random, self._pumping, self._booted_s = random.Random(1), True, -HOUR
        self._signals, self._changed_s, self._wobble = {}, 0, (0, 0, 0)

    def stop_and_start(self, run_s, stop_s):
        self.runs = Cycle(run_s, stop_s, self.now_s - min(self._lag_s, run_s - 1))
        return self

    def flicker(self, fault, bad_s=HOUR, good_s=0):
        self.faults[fault] = Cycle(bad_s, good_s, self.now_s)
        return self

    def run(self, running_s):
        """Until the plant has run for this long."""
        while running_s > 0:
            stretch = self._stretch(running_s)
            running_s -= stretch.seconds * stretch.running
        return self

    def reboot(self, off_s=5, crash=False):
        """The plant's own time stands still, so that no account is kept of a dead board."""
        self.bench.reboot(off_s, crash)
        self._booted_s = self._changed_s = self.now_s
        self._signals = {}  # a PLC writes the flow at every scan, so the board has it again at once

    @property
    def calling(self):
        return not self.bench.pins["call"]

    @property
    def opened(self):
        return not self.bench.pins["healthy"]

    def share(self, running_s=math.inf):
        """Of what the water needed, over that much of the latest running."""
        needed_g = given_g = 0.0
        for stretch in reversed(self.stretches):
            needed_g, given_g = needed_g + stretch.needed_g, given_g + stretch.given_g
            if (running_s := running_s - stretch.seconds * stretch.running) <= 0:
                break
        return given_g / needed_g

    def first(self, signal):
        """The seconds of running until the board was first "calling", or had "opened"."""
        running_s = 0
        for stretch in self.stretches:
            running_s += stretch.seconds * stretch.running
            if getattr(stretch, signal):
                return running_s
        return math.inf

    def _stretch(self, most_s):
        """Time passes until the next thing happens."""
        now_s, runs, lag_s = self.now_s, self.runs, self._lag_s
        if self.reboots and now_s and not now_s % self.reboots[0]:
            self.reboot(*self.reboots[1:])
        sampled = not now_s % self._sample_s
        if sampled:
            self._wobble = [self._random.gauss(0, self._noise) for _ in range(3)]
        permitted, m3_h = runs.is_on(now_s), self._flow()
        faults = {name for name, cycle in self.faults.items() if cycle.is_on(now_s)}
        signals = self._read(m3_h, permitted, faults)
        self._show(signals, sampled)

        stood_s = runs.phase(now_s) - runs.on_s - lag_s
        waits = [cycle.lasts_s(now_s) for cycle in self.faults.values() if stood_s < _RESTLESS_S]
        waits.append(runs.lasts_s(now_s, lag_s, lag_s + 5, runs.on_s + lag_s))
        periods = [self._sample_s, *(self.reboots or ())[:1]]
        waits += [period_s - now_s % period_s for period_s in periods]
        if not self._pumping and now_s < self._changed_s + _SWITCH_LAG_S:
            waits.append(self._changed_s + _SWITCH_LAG_S - now_s)
        running = permitted and m3_h > 0
        seconds = min(*waits, most_s if running else HOUR)

        before = self.bench.litres["coagulant"]
        litres = self.bench.run(seconds)
        first_l = min(litres, self.bench.litres["coagulant"] - before)
        self.now_s += seconds
        self.check(litres, m3_h, seconds, signals)
        standby_l = 0.0 if "standby fault" in faults else litres - first_l  # by a line of its own
        first_l = 0.0 if faults & {"line blocked", "pump fault"} else first_l
        litres = 0.0 if "tank empty" in faults else first_l + standby_l
        self._pumping = litres > 1e-12
        awake = self.now_s > self._booted_s + _BOOTING_S
        stretch = Stretch(
            seconds,
            running,
            running * need(**self.water) * m3_h * seconds / HOUR,
            running * litres / L_PER_G,
            awake and self.calling,
            awake and self.opened,
        )
        self.keep(stretch)
        return stretch

    def _flow(self):
        runs, phase = self.runs, self.runs.phase(self.now_s)
        if not runs.off_s or self._lag_s <= phase < runs.on_s:
            return self.water["flow"]
        return self.water["flow"] / 2 if runs.on_s <= phase < runs.on_s + self._lag_s else 0.0

    def _read(self, m3_h, permitted, faults):
        on_turbidity, on_ph, on_flow = self._wobble
        signals = {
            "turbidity": self.water["turbidity"] * (1 + on_turbidity),
            "ph": self.water["ph"] + on_ph,
            "flow": m3_h * (1 + on_flow / 2),
            "run_permissive": permitted,
            TANK: True,
            PUMP_FAULT: True,
        }
        if "standby" in self.settings["pumps"]["coagulant"]:
            signals[STANDBY_FAULT] = True
        if not m3_h or (self.runs.off_s and self.runs.phase(self.now_s) < self._lag_s + 5):
            signals |= self._drained
        signals.update(FAULTS[name] for name in faults if name != "line blocked")
        return signals

    def _show(self, signals, sampled):
        changed = signals != self._signals
        if changed:
            self._signals, self._changed_s = signals, self.now_s
        shown = signals | {SWITCH: self._pumping}
        if self._entered:
            m3_h = shown.pop("flow")
            if changed or sampled:
                assert write(self.bench.rig, "flow_m3_h", m3_h) == 0, "a true flow was refused"
        self.bench.set(**shown)
        for name, value in self.registers.items() if sampled else ():
            write(self.bench.rig, name, value)

    def check(self, litres, m3_h, seconds, signals):
        """Never coagulant without water, if either witness can tell, nor two pumps at once."""
        pins = self.bench.pins
        assert not (pins["coagulant"] and pins.get("coagulant.standby")), "both pumps ran"
        metered = self.settings["flow"]["kind"] != "fixed" and signals["flow"] is not None
        wired = "run_permissive_pin" in self.settings["contacts"]
        if not m3_h and (metered or not wired or not signals["run_permissive"]):
            assert not litres, f"coagulant without water, at {self.now_s} s"

    def keep(self, stretch):
        self.stretches.append(stretch)
