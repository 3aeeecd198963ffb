"""Score a model on rows that it never saw, beside simple baselines, and say what that means."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from flocdose.learn.samples import Samples
from flocdose.model.sugeno import Floats, Output

Skill = Literal["none", "slight", "useful", "unknown"]

MODEL, FIXED, LINE = "model", "fixed", "line"
CORRECTED, REPEATED = "model_with_jar_tests", "repeat_last_jar_test"

_LEAST_GAIN = 0.03
_USEFUL_GAIN = 0.15
_USEFUL_SHARE = 0.25


@dataclass(frozen=True, eq=False)
class HeldOut:
    """The latest rows, and what a model made without them predicted, beside the baselines."""

    samples: Samples
    predicted: Floats
    baselines: dict[str, Floats]  # FIXED and LINE
    with_jar_tests: dict[str, Floats]  # CORRECTED and REPEATED, for a coagulant

    def errors(self) -> dict[str, float]:
        """The mean absolute error of the model and of each alternative."""
        every = {MODEL: self.predicted} | self.baselines | self.with_jar_tests
        return {k: float(np.abs(v - self.samples.observed).mean()) for k, v in every.items()}


def judge(held_out: HeldOut, output: Output, is_dose: bool) -> tuple[Skill, str]:
    """How much the model knows, and a few plain sentences that say so."""
    errors = held_out.errors()
    unit = f" {output.unit}".rstrip()
    fixed = "a fixed dose" if is_dose else "a fixed value"
    gain = 1 - errors[MODEL] / errors[FIXED] if errors[FIXED] else 0.0
    facts = (
        f"on the latest {len(held_out.predicted):,} rows, which it had not seen, it was off by "
        f"{errors[MODEL]:.3g}{unit} on average, against {errors[FIXED]:.3g} for {fixed}"
    )
    skill: Skill
    if gain < _LEAST_GAIN:
        skill, text = "none", f"The model is no better than {fixed}: {facts}."
    elif gain < _USEFUL_GAIN:
        skill, text = "slight", f"The model is only a little better than {fixed}: {facts}."
    else:
        skill, text = "useful", f"The model is better than {fixed}: {facts}."
    return skill, text
