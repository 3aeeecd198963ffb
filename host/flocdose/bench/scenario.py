"""Run a scenario through the firmware, and check what must hold after every control step."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import repeat
from pathlib import Path
from typing import Any, NamedTuple

from flocboard.contract.settings import Settings
from flocboard.quantities import COAGULANT
from flocboard.storage import store
from flocdose.bench import replay, scenario_site, site_water
from flocdose.bench.expectations import DOWN, Watch
from flocdose.bench.faults import Faults, living_water
from flocdose.bench.panel import Panel
from flocdose.bench.plant.loop import Loop
from flocdose.bench.rig import Rig
from flocdose.bench.scenario_file import Action, Scenario, occurrences, seconds
from flocdose.bench.trace import Candidate, Trace
from flocdose.errors import InputError
from flocdose.site import files
from flocdose.wording import duration

DOWN_S = 5  # how long a reboot takes, unless the scenario says
_HIGHER = 1.4  # times the dose at the start


@dataclass(frozen=True)
class Outcome:
    failures: list[str] = field(default_factory=list)
    lacking: str | None = None  # what the site would need for the scenario to apply


def run(
    scenario: Scenario,
    candidate: Candidate,
    settings: Settings,
    trace: Trace | None,
    jar_curves: Path | None = None,
) -> Outcome:
    """With `treatment`, the simulated plant answers as the jar curves did, if they are given."""
    if lacking := scenario_site.lacking(scenario, candidate, settings):
        return Outcome(lacking=lacking)
    scenario = scenario_site.with_other_named(scenario, candidate, settings)
    settings = scenario_site.fitted(scenario, settings)
    files.check_fit(settings, candidate.table)
    return Outcome(_Run(scenario, candidate, settings, trace, jar_curves).failures())


class _Event(NamedTuple):
    at_s: int
    begins: bool  # what ends at the same moment goes first
    action: Action


def _events(actions: list[Action], settings: Settings) -> Iterator[_Event]:
    """Each time that an action begins or its `lasting` ends, in order."""
    series = []
    for action in actions:
        times = occurrences(action, action.time, settings)
        series.append(map(_Event, times, repeat(True), repeat(action)))
        lasting = action.lasting or (DOWN_S if action.reboot else None)
        if lasting:
            length_s = seconds(lasting, settings)
            if not length_s or (action.every and length_s > times.step):
                raise InputError(f"lasting = {lasting!r} must be from 1 s to the time of every.")
            ends = range(times.start + length_s, times.stop + length_s, times.step)
            series.append(map(_Event, ends, repeat(False), repeat(action)))
    return heapq.merge(*series, key=lambda event: event[:2])


class _Run:
    def __init__(
        self,
        scenario: Scenario,
        candidate: Candidate,
        settings: Settings,
        trace: Trace | None,
        jar_curves: Path | None,
    ) -> None:
        self._settings, self._typist = settings, site_water.Typist(settings)
        ranges = scenario_site.known_ranges(candidate, settings)
        self._faults = Faults(settings, ranges)
        self._events = _events(scenario.at, settings)
        steady = site_water.steady_water(settings, ranges)
        self._stretches: Iterator[tuple[dict[str, Any], int]] = (
            ((water, s) for _, water, s in replay.stretches(trace, settings, candidate))
            if trace
            else living_water(steady, settings)
        )
        water = next(self._stretches)[0]
        self._rig = rig = Rig.in_auto(settings, candidate.data, **water)
        self._down = False
        self._pour(water)
        for name in (name for name, pump in settings["pumps"].items() if "tank" in pump):
            rig.request("refill", pump=name)
        rig.request("ack")  # of the call for lab values, which were missing until now
        rig.settle()
        self._loop = Loop.around(rig, jar_curves) if scenario.treatment else None
        self._first_mg_l = rig.status()["dose_mg_l"]
        self._watches = [Watch(each, settings, self._first_mg_l) for each in scenario.expect]

    def failures(self) -> list[str]:
        rig, now_s, left_s = self._rig, 0, 0
        event, found = next(self._events, None), self._unmet(0)
        treated = self._loop.plant.readings if self._loop else {}
        while self._watches:
            while not left_s:
                river, left_s = next(self._stretches, ({}, -1))
            if left_s < 0:
                raise InputError(f"The trace ends at {duration(now_s)}, before the scenario does.")
            water = river | treated
            while event and event.at_s <= now_s:
                if event.begins:
                    self._begin(event.action, now_s, water)
                else:
                    self._end(event.action)
                event = next(self._events, None)
            self._pour(self._faults.applied(water, now_s))
            marks = [mark for watch in self._watches for mark in watch.marks if mark > now_s]
            piece_s = min([*marks, event.at_s] if event else marks) - now_s
            piece_s = min(piece_s, left_s, self._faults.longest_step_s, self._typist.renew_s)
            left_s -= piece_s
            if self._down:
                rig.board.now_ms += 1000 * piece_s
            for stride_s in [piece_s] if self._down else rig.steps(piece_s):
                now_s += stride_s
                found += self._unmet(now_s)
            if self._loop:
                treated = self._loop.treat(self._faults.true_water(water))
        return found

    def _pour(self, water: dict[str, Any]) -> None:
        self._rig.water.clear()  # a contact that is left out is as it should be
        self._rig.set(water)
        if controller := self._rig.station.controller:
            for name, value in self._typist.entries(water).items():
                controller.entries.enter(name, value)

    def _begin(self, action: Action, now_s: int, water: dict[str, Any]) -> None:
        rig = self._rig
        self._faults.inject(action, now_s, water)
        for verb, arguments in self._requests(action):
            self._require_up(now_s)
            rig.request(verb, **arguments)
        if action.damage:
            name = store.table_file if action.damage == "table" else store.settings_file
            with rig.board.files.open(name(rig.station.state[action.damage]), "wb") as file:
                file.write(b"damaged")
        if action.press:
            self._require_up(now_s)
            Panel(rig).press(*action.press)
        self._plug(action.unplug, False)
        if action.reboot and not self._down:
            rig.board.reset_by_watchdog = action.reboot == "crash"
            if action.reboot == "crash":
                rig.main.halt(RuntimeError("injected"))
            else:
                rig.board.pins.clear()
            self._down = True

    def _require_up(self, now_s: int) -> None:
        if self._down:
            raise InputError(f"The board is still restarting at {duration(now_s)}.")

    def _plug(self, part: str | None, plugged: bool) -> None:
        if part and part not in self._settings:
            raise InputError(f"The site has no [{part}] to unplug.")
        if part:
            bus = self._rig.board.i2c
            (bus.clock if part == "clock" else bus.display).plugged = plugged

    def _requests(self, action: Action) -> Iterator[tuple[str, dict]]:
        if action.mode:
            lasting_s = action.lasting and seconds(action.lasting, self._settings)
            hand = {"dose_mg_l": self._mg_l(action.dose), "seconds": lasting_s}
            yield "mode", {"mode": action.mode, "sure": True, **hand}
        if action.jar is not None:
            yield "jar", {"dose_mg_l": self._mg_l(action.jar), "sure": True}
        if action.calibrate:
            yield "hold", {"name": action.calibrate, "held": True}
        if action.refill is not None:
            yield "refill", {} if action.refill == "full" else {"litres": action.refill}
        if action.ack:
            yield "ack", {}

    def _mg_l(self, dose: float | str | None) -> float | None:
        if isinstance(dose, str):
            return min(_HIGHER * self._first_mg_l, self._settings["pumps"][COAGULANT]["max_mg_l"])
        return dose

    def _end(self, action: Action) -> None:
        self._faults.end(action)
        self._plug(action.unplug, True)
        if action.reboot and self._down:
            self._down = False
            self._rig.reboot(by_watchdog=self._rig.board.reset_by_watchdog)

    def _unmet(self, now_s: int) -> list[str]:
        due = [watch for watch in self._watches if now_s >= watch.start_s]
        if not due:
            return []
        status = DOWN if self._down else self._rig.status()
        wrongs = [watch.check(now_s, self._rig, status) for watch in due]
        self._watches = [watch for watch in self._watches if not watch.over]
        return [f"At {timedelta(seconds=now_s)}, {wrong}." for wrong in wrongs if wrong]
