"""A trace through the firmware, on simulated hardware."""

from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from math import nan
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from flocboard.contract.settings import Settings
from flocboard.errors import Refused
from flocboard.quantities import COAGULANT
from flocboard.requests.jars import add_jar
from flocdose.bench import site_water
from flocdose.bench.plant.loop import Loop
from flocdose.bench.plant.treatment import Design, Plant
from flocdose.bench.rig import Rig, settling_s
from flocdose.bench.trace import JAR, Candidate, Trace
from flocdose.errors import InputError
from flocdose.progress import Progress, silent
from flocdose.refusals import from_firmware
from flocdose.site.files import check_fit
from flocdose.units import Units

SETTLING, GAP = -1, -2  # in place of a row's number
TRIM = "trim_factor"
SIMULATED_NTU, SIMULATED_FED = "simulated_settled_ntu", "simulated_fed_mg_l"
_SIMULATED = (SIMULATED_FED, "simulated_need_mg_l", SIMULATED_NTU)
_HOUR_S = 3600
_BLOCK_ROWS = 2048
_ROWS_TO_FREEZE = 4  # fewer rows than this cannot show that a probe has frozen


class State(NamedTuple):
    alarms: tuple[str, ...]
    source: str  # of the coagulant's dose: model, chart, hold, fallback and so on
    healthy: bool


@dataclass(frozen=True, eq=False)
class Run:
    """The firmware at the end of each row's hold."""

    trace: Trace
    candidate: Candidate
    settings: Settings
    columns: dict[str, np.ndarray]  # dose_mg_l and duty, then other pumps' and any estimates
    used_l: dict[str, np.ndarray]  # by pump, during each row's hold
    states: list[State]
    codes: np.ndarray  # each row's place in `states`
    gaps: dict[int, State]  # at the end of the gap that follows a row
    refused_jars: Counter[str]
    design: Design | None  # of the simulated plant, if there was one

    def alarms(self) -> np.ndarray:
        """Each row's alarms as text. The row before a gap also has those that the gap raised."""
        texts = np.array([" ".join(state.alarms) for state in self.states], object)[self.codes]
        for row, state in self.gaps.items():
            texts[row] = " ".join(sorted({*texts[row].split(), *state.alarms}))
        return texts

    def main_columns(self) -> dict[str, np.ndarray]:
        numbers = {name: self.columns[name].astype(np.float32) for name in ("dose_mg_l", "duty")}
        return numbers | {"alarms": self.alarms()}

    def frame(self, extra: dict[str, np.ndarray] | None = None) -> pd.DataFrame:
        """A row for each of the trace's. Those that have no time come last, with no results."""
        results = {name: values.astype(np.float32) for name, values in self.columns.items()}
        frame = self.trace.rows.assign(**self.main_columns() | results | (extra or {}))
        return pd.concat([frame, self.trace.untimed]) if len(self.trace.untimed) else frame


def stretches(
    trace: Trace, settings: Settings, candidate: Candidate, progress: Progress = silent
) -> Iterator[tuple[int, dict[str, Any], int]]:
    """(row, water, seconds), beginning with SETTLING on the first row. `water` is reused."""
    water = site_water.steady_water(settings, candidate.ranges)
    names = [name for name in trace.names if name in water]
    readings = [trace.water(name) for name in names]
    dead = {name: nan for name in names if name != "flow"}
    standstill = site_water.standstill_m3_h(settings)
    line, count = trace.timeline, len(trace)
    block = min(_BLOCK_ROWS, 1 + count // 100)
    for start in range(0, count, block):
        part = [
            each[start : start + block].tolist() for each in (line.hold_s, line.gap_s, *readings)
        ]
        for row, (hold_s, gap_s, *values) in enumerate(zip(*part, strict=True), start):
            water.update(zip(names, values, strict=True))
            site_water.with_permissive(water, standstill)
            if not row:
                yield SETTLING, water, settling_s(settings)
            yield row, water, hold_s
            if gap_s:
                yield GAP, water | dead, gap_s
        progress(min(1.0, (start + block) / count))


def artefacts(trace: Trace, settings: Settings) -> set[str]:
    """Alarms that say nothing of the water, and come only of how a trace is replayed.

    A reading is held still for longer than the river was, and nobody calibrates or tests.
    """
    inputs = settings["inputs"]
    steady = {*inputs, "flow"} - {*trace.names}
    held_s = _ROWS_TO_FREEZE * trace.timeline.routine_s
    steady |= {name for name, spec in inputs.items() if held_s > spec.get("frozen_s", 0)}
    frozen = {name + ".frozen" for name in steady}
    untended = {name + ".calibration_due" for name in inputs}
    return frozen | untended | (set() if JAR in trace.rows else {"jar_wanted"})


def replay(
    trace: Trace,
    candidate: Candidate,
    settings: Settings,
    progress: Progress = silent,
    plant: Plant | None = None,
) -> Run:
    """With a plant, the pump doses it, and its readings take the place of the trace's."""
    try:
        check_fit(settings, candidate.table)
    except InputError as error:
        raise InputError(f"{candidate.name}: {error}") from None
    rig = Rig.in_auto(settings, candidate.data)
    # The board's hours cost two more steps each, unless they turn as a row begins.
    rig.station.clock.advance(1000 * (-(settling_s(settings) + 1) % _HOUR_S))
    loop, typist = Loop(rig, plant) if plant else None, site_water.Typist(settings)
    recorder = _Recorder(rig, artefacts(trace, settings), plant)
    stepper = _Stepper(rig)
    jars = trace.rows[JAR].dropna().to_dict() if JAR in trace.rows else {}
    refused: Counter[str] = Counter()
    for row, water, seconds in stretches(trace, settings, candidate, progress):
        rig.set(water | plant.readings if plant else water)
        for piece_s in typist.pieces(seconds) if typist.ranges else (seconds,):
            if typist.ranges:
                for name, value in typist.entries(water).items():
                    rig.controller.entries.enter(name, value)
            if loop and row != GAP:
                loop.run(piece_s, records=False)
            else:
                stepper.hold(piece_s, may_owe=not (loop or typist.ranges or row in jars))
        recorder.record(row)
        if row in jars:  # only now, so that it corrects later rows alone
            try:
                add_jar(rig.asking(), jars[row])
            except Refused as error:
                why = str(from_firmware(error, Units.of(settings)))
                refused[why.split(". ")[0].rstrip(".")] += 1
    return Run(
        trace, candidate, settings, *recorder.results(), refused, plant.design if plant else None
    )


class _Stepper:
    """Control steps alone: nothing here reads the output pins or the flash.

    Most rows change the dose in their first second, and then nothing is due. A step counts the time
    since the last one towards the state that that one left, so the next row's first step can count
    the rest of such a row. That halves the steps.
    """

    def __init__(self, rig: Rig) -> None:
        self._rig, self._station, self._controller = rig, rig.station, rig.controller
        self._running: list = []
        self._owed_s = 0  # that have passed with nothing due, and that the clock has yet to count

    def hold(self, seconds: int, may_owe: bool) -> None:
        """`may_owe` if nothing else will use the clock before the next call."""
        station, controller = self._station, self._controller
        clock, signals, chemicals = station.clock, station.signals(), controller.chemicals.values()
        for stride_s in clock.strides(seconds):
            seconds -= stride_s
            if may_owe and stride_s > 1 and not seconds and not any(c.ramping for c in chemicals):
                self._owed_s = stride_s
                for chemical in chemicals:
                    chemical.count(1000 * stride_s)
                return
            clock.advance(1000 * (self._owed_s + stride_s))
            self._owed_s = 0
            controller.step(signals, 1000 * stride_s, station.features.values())
            running = [pump for pump in controller.pumps.values() if pump.duty]
            if running != self._running:
                self._rig.set({})  # so that the chemical flow switches follow
                self._running, signals = running, station.signals()
                clock.wake_in(1)


class _Recorder:
    def __init__(self, rig: Rig, hidden: set[str], plant: Plant | None) -> None:
        self._controller, self._hidden, self._plant = rig.controller, hidden, plant
        self._trim = rig.station.features.get("trim")
        self._numbers, self._codes = array("d"), array("i")
        self._states: dict[tuple, int] = {}
        self._gaps: dict[int, State] = {}
        self._used_nl = dict.fromkeys(self._controller.chemicals.values(), 0)

    def record(self, row: int) -> None:
        controller = self._controller
        numbers: list[float] = []
        for pump, before_nl in self._used_nl.items():
            total = pump.total.record
            now_nl = self._used_nl[pump] = total["ml"] * 1_000_000 + total["nl"]
            numbers += (pump.dose_mg_l, pump.pump.duty, now_nl - before_nl)
        for law in controller.estimates:
            numbers.append(nan if law.value is None else law.value)
        if self._trim:
            numbers.append(self._trim.law.factor)
        if plant := self._plant:
            numbers += (plant.dose_mg_l, plant.need_mg_l, plant.settled_ntu)
        alarms = [alarm.name for alarm in controller.alarms.raised()]
        key: tuple = (controller.coagulant.source, controller.healthy, *alarms)
        if row >= 0:
            self._numbers.extend(numbers)
            self._codes.append(self._states.setdefault(key, len(self._states)))
        elif row == GAP:
            self._gaps[len(self._codes) - 1] = self._state(*key)

    def _state(self, source: str, healthy: bool, *alarms: str) -> State:
        return State(tuple(sorted(set(alarms) - self._hidden)), source, healthy)

    def results(self) -> tuple[dict, dict, list[State], np.ndarray, dict[int, State]]:
        series = iter(np.frombuffer(self._numbers).reshape(len(self._codes), -1).T)
        columns, used_l = {}, {}
        for pump in self._controller.chemicals.values():
            own = pump.name != COAGULANT
            columns[f"{pump.name}_mg_l" if own else "dose_mg_l"] = next(series)
            columns[f"{pump.name}_duty" if own else "duty"] = next(series)
            used_l[pump.name] = next(series) / 1e9
        for law in self._controller.estimates:
            columns[f"{law.output.name}_estimate"] = next(series)
        if self._trim:
            columns[TRIM] = next(series)
        if self._plant:
            columns.update(zip(_SIMULATED, series, strict=True))
        states = [self._state(*key) for key in self._states]
        return columns, used_l, states, np.frombuffer(self._codes, np.intc), self._gaps
