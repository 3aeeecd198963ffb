"""A rig and a plant together: the pump doses the plant, and the plant feeds the probes."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from flocboard.quantities import COAGULANT, PH_PUMP, QUANTITIES, SHADOW
from flocdose.bench.bench_site import STEADY_WATER
from flocdose.bench.plant.sizing import design_for, fitted
from flocdose.bench.plant.treatment import Plant, step_s
from flocdose.bench.rig import Rig

River = Callable[[float], Mapping[str, float]]  # readings and flow, by the plant's seconds
_MARGIN = 1.25  # of a comfortable dose over the least sufficient


class Loop:
    """The raw water is whatever the rig's probes stand in, or else a river's.

    A river leaves alone any reading that someone else has set. A dead probe stays dead, while
    the water behind it stays as it last was.
    """

    def __init__(self, rig: Rig, plant: Plant, river: River | None = None) -> None:
        self.rig, self.plant, self._river = rig, plant, river
        self.step_s = step_s(plant.design, rig.controller.flow.nominal_m3_h)
        self._ms = rig.board.now_ms
        self._raw = {name: STEADY_WATER[name] for name in ("turbidity", "flow", "ph")}
        self._poured = dict(rig.water)

    @classmethod
    def around(cls, rig: Rig, jar_curves: Path | None = None) -> "Loop":
        """With a plant sized for the rig's site, which its present dose treats comfortably."""
        design = design_for(rig.controller.settings, jar_curves)
        raw_ntu = np.array([rig.water["turbidity"]], float)
        need_mg_l = np.array([rig.controller.coagulant.target_mg_l / _MARGIN])
        return cls(rig, Plant(fitted(design, raw_ntu, need_mg_l)))

    @property
    def behind_s(self) -> float:
        return (self.rig.board.now_ms - self._ms) / 1000

    def run(self, seconds: int, records: bool = True) -> None:
        for start_s in range(0, seconds, self.step_s):
            self.rig.run(min(self.step_s, seconds - start_s), records)
            self.catch_up()

    def catch_up(self) -> None:
        """Bring the plant up to the rig's time, and show the rig's probes the result."""
        rig = self.rig
        changes: dict[str, Any] = {
            name: value
            for name, value in self.treat(rig.water).items()
            if _live(rig.water.get(name))
        }
        if self._river:
            for name, value in self._river(self.plant.now_s).items():
                if rig.water.get(name) == self._poured.get(name):
                    changes[name] = self._poured[name] = value
        rig.set(changes)

    def treat(self, water: Mapping[str, Any]) -> dict[str, float]:
        """The plant's readings, once this water has passed since the last call."""
        raw = self._raw
        for name in raw:
            _, low, high = QUANTITIES[name]
            if _live(water.get(name)) and low <= water[name] <= high:
                raw[name] = water[name]
        seconds, self._ms = self.behind_s, self.rig.board.now_ms
        flow = raw["flow"]
        dose_mg_l, ph_feed_mg_l = self._dose_mg_l(COAGULANT, flow), self._dose_mg_l(PH_PUMP, flow)
        self.plant.advance(seconds, raw["turbidity"], flow, dose_mg_l, raw["ph"], ph_feed_mg_l)
        return self.plant.readings

    def _dose_mg_l(self, name: str, flow_m3_h: float) -> float:
        controller = self.rig.station.controller
        if not (controller and flow_m3_h and name in controller.chemicals):
            return 0.0
        chemical = controller.chemicals[name]
        if controller.mode == SHADOW:  # other equipment is dosing
            return chemical.spec.get("fallback_mg_l") or chemical.spec.get("dose_mg_l", 0.0)
        return chemical.pump.feed_l_h / chemical.l_per_g / flow_m3_h


def _live(reading: Any) -> bool:
    return reading is not None and reading == reading
