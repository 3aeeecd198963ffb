"""Follow a log's water through the basin, to pair each settled reading with its dose.

Time is counted in basin volumes passed, so the delay follows the flow.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from flocboard.quantities import COAGULANT, DOSED_PH, OFF, SHADOW
from flocdose.errors import InputError
from flocdose.learn.cleaning import Mask, idle
from flocdose.message import Message, flag
from flocdose.model.sugeno import Floats
from flocdose.records import Records
from flocdose.records.jar_sheets import SETTLED
from flocdose.wording import duration

FLOW, MODE, ALARMS, TOTAL = "flow", "mode", "alarms", f"{COAGULANT}_total_ml"
TRIM = "trim_state"
# The columns of a board's logs that show a fault. A plant's own log may have none of them.
TEXTS = (MODE, ALARMS, TRIM)
SIGNS = (*TEXTS, TOTAL, DOSED_PH)

_DELAY_S = (600, 86400)  # the least and the most that is a basin's
_LONGEST_STEP_S = 8 * 3600
_GAP_STEPS = 2.5
_AGES = np.linspace(0.6, 1.4, 5)  # in volumes, of the water that leaves together
_TAIL = 2.0  # volumes, for which a little of any water is still leaving
_SAMPLES_PER_VOLUME = 2
_FROZEN_ROWS, _FROZEN_VOLUMES = 12, 2.0
_LEAST_FED = 0.85  # of the chemical that the logged dose and flow usually take
_LEAST_PH = 5.5  # below which coagulant has used up the alkalinity, and more only does harm
_FAULTS = r"underfeed|chemical_flow|pump_fault|tank_empty|\bflow\.|settled_turbidity\.(?!limit)"


@dataclass(frozen=True)
class Basin:
    """All the water between the dosing point and the settled-water probe. Give one of the two."""

    m3: float | None = None
    hours: float | None = None  # at the log's usual flow

    def __post_init__(self) -> None:
        if (self.m3 is None) == (self.hours is None):
            raise InputError(
                Message("Give {0} or {1}, and not both.", flag("--basin-m3"), flag("--basin-hours"))
            )


class Passage:
    def __init__(
        self, records: Records, logged: Mask, target: str, inputs: Sequence[str], basin: Basin
    ) -> None:
        self._target, self._inputs = target, list(inputs)
        log = records.values.assign(time=records.time)[logged].dropna(subset="time")
        log = log.sort_values("time", kind="stable")
        # Downloads overlap, and a sheet may give the settled water a row of its own.
        self._readings = log.dropna(subset=SETTLED).drop_duplicates("time")
        self._rows = rows = log.dropna(subset=target).drop_duplicates("time")
        if len(rows) < 2:
            raise InputError("The log needs rows that have both a time and a dose.")
        self._start = rows["time"].iloc[0]
        self._at_s = self._seconds(rows)
        steps_s = np.diff(self._at_s, append=self._at_s[-1])
        if (step_s := np.median(steps_s[:-1])) > _LONGEST_STEP_S:
            raise InputError(
                Message(
                    "The rows are {0} apart, too far to follow the water through a basin. Leave "
                    "the basin out, to learn from the rows that settled well.",
                    duration(step_s),
                )
            )
        gaps = steps_s > _GAP_STEPS * step_s
        flow = self._flow(basin)
        self._stops = gaps | idle(flow) | np.isnan(flow)
        usual_flow = float(np.median(flow[~self._stops])) if not self._stops.all() else 1.0
        self.usual_delay_s = _delay_s(basin, usual_flow)
        passed = np.where(self._stops, 0, flow / usual_flow * steps_s / self.usual_delay_s)
        self._volumes = np.cumsum(passed) - passed  # as each row begins
        self._faults = gaps | (~self._stops & self._is_faulty(records, flow * steps_s))

    def _seconds(self, rows: pd.DataFrame) -> Floats:
        return (rows["time"] - self._start).dt.total_seconds().to_numpy()

    def _flow(self, basin: Basin) -> Floats:
        rows = self._rows
        self.follows_flow = FLOW in rows and bool((rows[FLOW] > 0).any())
        if self.follows_flow:
            return rows[FLOW].to_numpy(float)
        if basin.m3 is not None:
            raise InputError(
                Message(
                    "{0} needs the flow. Give {1}, or {2}.",
                    flag("--basin-m3"),
                    flag("--flow", "COLUMN"),
                    flag("--basin-hours"),
                )
            )
        return (rows[self._target] > 0).to_numpy(float)

    def _is_faulty(self, records: Records, water: Floats) -> Mask:
        """Rows whose water is not known, or did not get the dose that they show."""
        rows = self._rows
        doses = rows[self._target].to_numpy(float)
        complete = replace(records, values=rows, time=None).usable([self._target, *self._inputs])
        faulty = idle(doses) | ~rows.index.isin(complete.values.index)
        if MODE in rows:
            faulty |= rows[MODE].str.lower().isin([OFF, SHADOW]).to_numpy()
        if ALARMS in rows:
            faulty |= rows[ALARMS].str.contains(_FAULTS).to_numpy(bool)
        if DOSED_PH in rows:
            faulty |= (rows[DOSED_PH] < _LEAST_PH).to_numpy()
        if TOTAL in rows:
            asked = pd.Series(water * np.minimum(doses, np.roll(doses, -1)))
            fed = rows[TOTAL].diff().shift(-1).to_numpy() / asked.where(asked > 0)
            faulty |= (fed < _LEAST_FED * fed.median()).to_numpy()
        return faulty

    def samples(self) -> tuple[pd.DataFrame, dict[str, int]]:
        """Raw water, dose, time of dosing and settled turbidity; and the samples lost, by reason.

        Each is labelled as the row of its first settled reading.
        """
        readings = self._readings
        volumes = np.interp(self._seconds(readings), self._at_s, self._volumes, 0, 0)
        ntu = readings[SETTLED].to_numpy(float)
        spoilt = {
            Message("at the start of the log, or within a basin's volume of a stop or a gap"): (
                (volumes < _AGES[-1]) | self._any(self._stops, volumes - 1, volumes)
            ),
            Message("of water with a fault in its dose or its readings, or in Shadow"): (
                self._any(self._faults, volumes - _TAIL, volumes - _AGES[0])
            ),
            Message("from a settled-water meter that was frozen or read zero"): (
                _frozen(ntu, volumes) | (ntu <= 0)
            ),
        }
        if TRIM in readings:
            doubted = readings[TRIM].isin(["blind", "doubting"]).to_numpy()
            spoilt[Message("from a settled-water meter that the trim did not believe")] = doubted
        slots = np.floor(volumes * _SAMPLES_PER_VOLUME)
        kept, left_out = np.ones(len(ntu), bool), dict[str, int]()
        for why, rows in spoilt.items():
            left_out[why] = len(np.setdiff1d(slots[kept], slots[kept & ~rows]))
            kept &= ~rows
        each = pd.DataFrame({"label": readings.index, "volumes": volumes, SETTLED: ntu})[kept]
        slotted = each.groupby(slots[kept]).agg(
            {"label": "first", "volumes": "mean", SETTLED: "median"}
        )
        return self._traced(slotted.set_index("label")), left_out

    def _row_at(self, volumes: Floats) -> np.ndarray:
        return (np.searchsorted(self._volumes, volumes, "right") - 1).clip(0)

    def _any(self, flags: Mask, start: Floats, end: Floats) -> Mask:
        """Whether any row that holds between these volumes is flagged."""
        before = np.append(0, np.cumsum(flags))
        return before[self._row_at(end) + 1] > before[self._row_at(start)]

    def _traced(self, settled: pd.DataFrame) -> pd.DataFrame:
        """A dose holds until the next row, while raw water moves smoothly towards it."""
        entered = settled["volumes"].to_numpy()[:, None] - _AGES
        sound = ~(self._stops | self._faults)
        rows, volumes = self._rows[sound], self._volumes[sound]
        if not len(settled):
            return pd.DataFrame(columns=[*self._inputs, self._target, SETTLED, "time"], dtype=float)
        traced = {
            name: np.interp(entered, volumes, rows[name].to_numpy(float)).mean(axis=1)
            for name in self._inputs
        }
        doses = self._rows[self._target].to_numpy(float)
        traced[self._target] = doses[self._row_at(entered)].mean(axis=1)
        dosed_s = np.interp(entered.mean(axis=1), self._volumes, self._at_s)
        time = self._start + pd.to_timedelta(dosed_s.round(), "s")
        return settled[[SETTLED]].assign(**traced, time=time)


def _delay_s(basin: Basin, usual_m3_h: float) -> float:
    delay_s = 3600 * (basin.hours or 0 if basin.m3 is None else basin.m3 / usual_m3_h)
    if not _DELAY_S[0] <= delay_s <= _DELAY_S[1]:
        given: str = flag("--basin-hours")
        if basin.m3 is not None:
            given = Message(
                "{0}, and that the usual flow is {1:.4g} m3/h ({2} flow=...)",
                flag("--basin-m3"),
                usual_m3_h,
                flag("--unit"),
            )
        raise InputError(
            Message(
                "The basin would hold its water for {0}, and a real one holds it for 10 minutes to "
                "24 hours. Check {1}.",
                duration(delay_s),
                given,
            )
        )
    return delay_s


def _frozen(ntu: Floats, volumes: Floats) -> Mask:
    spells = pd.Series(volumes).groupby(np.cumsum(np.diff(ntu, prepend=np.nan) != 0))
    lasted = spells.transform("max") - spells.transform("min")
    return ((spells.transform("size") >= _FROZEN_ROWS) & (lasted >= _FROZEN_VOLUMES)).to_numpy()
