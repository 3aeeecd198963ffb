"""Is it worth it? Four ways of dosing the same water, on a simulated plant."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from flocboard.contract.settings import Settings
from flocboard.control.flow import nominal_m3_h
from flocboard.quantities import COAGULANT
from flocdose.bench.plant.sizing import with_trim, without_trim
from flocdose.bench.plant.treatment import Design, Plant
from flocdose.bench.plant.trial import MARGIN, Outcome, Trial
from flocdose.bench.replay import SIMULATED_FED, SIMULATED_NTU, replay
from flocdose.bench.trace import JAR, Candidate, Trace
from flocdose.progress import Progress, silent


@dataclass(frozen=True)
class Worth:
    design: Design
    days: float
    outcomes: list[Outcome]

    def lines(self) -> list[str]:
        """The figures, for a terminal."""
        return [
            f"{each.name}: {each.above:.1%} of the time above {self.design.target_ntu:g} NTU, "
            f"on {each.mean_mg_l:.3g} mg/L ({each.chemical:.2f} times the least sufficient)"
            for each in self.outcomes
        ]


def worth(
    trace: Trace,
    candidate: Candidate,
    settings: Settings,
    design: Design,
    fixed_mg_l: float | None = None,
    progress: Progress = silent,
) -> Worth | None:
    """With a jar test a day, and a margin on it wherever nothing feeds back.

    None if the trace has no turbidity, or no water passes.
    """
    trial = Trial.of(trace, design, nominal_m3_h(settings["flow"]))
    if "turbidity" not in trial.rows or not trial.rows["flow"].any():
        return None
    pump, tests = settings["pumps"][COAGULANT], trial.jar_tests()
    bare, generous = (np.clip(k * tests, pump["min_mg_l"], pump["max_mg_l"]) for k in (1, MARGIN))
    fixed_mg_l = fixed_mg_l or float(np.nanmean(generous))

    def by_firmware(name: str, site: Settings, jars: np.ndarray, done: float) -> Outcome:
        water = Trace.of(trial.rows.assign(**{JAR: jars}))
        run = replay(water, candidate, site, lambda part: progress(done + part / 2), Plant(design))
        return trial.outcome(name, run.columns[SIMULATED_FED], run.columns[SIMULATED_NTU])

    law = "The model" if candidate.table.outputs else "The learned dose"
    outcomes = [
        trial.outcome(f"A fixed {fixed_mg_l:.3g} mg/L", np.full(len(tests), fixed_mg_l)),
        trial.outcome("The last jar test", pd.Series(generous).ffill().bfill().to_numpy()),
        by_firmware(law, without_trim(settings), generous, 0),
        by_firmware(f"{law} with the trim", with_trim(settings, design), bare, 0.5),
    ]
    return Worth(design, trial.days, outcomes)
