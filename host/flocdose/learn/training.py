"""Train a model: prepare the inputs, run a method, make the surface safe, and score it."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from flocdose.learn import monotonic, outputs, scaling, verdict
from flocdose.learn.methods import method
from flocdose.learn.options import Curve, Fit, Options, Progress, part, silent
from flocdose.learn.samples import Samples
from flocdose.learn.verdict import HeldOut, Skill
from flocdose.model.sugeno import Model

if TYPE_CHECKING:
    from flocdose.records import Records

HELD_OUT_SHARE = 0.2
DEFAULTS = Options()


@dataclass(frozen=True, eq=False)
class Training:
    model: Model  # made from all the rows
    samples: Samples
    held_out: HeldOut
    curve: Curve
    skill: Skill
    verdict: str
    notes: list[str]  # what was read and left out, then what training found


def train(
    records: "Records",
    target: str,
    inputs: list[str],
    options: Options = DEFAULTS,
    progress: Progress = silent,
) -> Training:
    """The model of `target`, with its score.

    The whole procedure runs twice: without the latest rows, which then score it, and on every row.
    """
    samples = Samples.of(records, target, inputs)
    split = len(samples) - round(HELD_OUT_SHARE * len(samples))
    earlier, later = samples.take(slice(split)), samples.take(slice(split, None))
    trial, _ = fit_samples(earlier, options, part(progress, 0, 0.45))
    line, _ = fit_samples(earlier, replace(options, method="linear"))
    baselines = {
        verdict.FIXED: np.full(len(later), np.median(earlier.observed)),
        verdict.LINE: line.predict(later.readings),
    }
    held_out = HeldOut(later, trial.predict(later.readings), baselines, {})
    model, found = fit_samples(samples, options, part(progress, 0.45, 1))
    skill, text = verdict.judge(held_out, model.output, True)
    scores = {"held_out_rows": len(later), "mae": held_out.errors(), "verdict": text}
    notes = [*samples.notes, *found.notes]
    return Training(
        replace(model, scores=scores), samples, held_out, found.curve, skill, text, notes
    )


def fit(
    records: "Records",
    target: str,
    inputs: list[str],
    options: Options = DEFAULTS,
    progress: Progress = silent,
) -> Model:
    """The same model as `train` gives, in half the time and without a score."""
    return fit_samples(Samples.of(records, target, inputs), options, progress)[0]


def fit_samples(
    samples: Samples, options: Options = DEFAULTS, progress: Progress = silent
) -> tuple[Model, Fit]:
    """A safe model of these rows, and what its method reported."""
    name, y = samples.target, samples.observed
    output = outputs.describe(name, samples.columns.get(name, ""), samples.inputs, options)
    inputs = tuple(
        scaling.describe_input(n, samples.units.get(n, ""), samples.columns.get(n, ""), values)
        for n, values in zip(samples.inputs, samples.readings.T, strict=True)
    )
    options = replace(options, kind=outputs.kind_of(name, options))
    output = replace(output, low=float(y.min()), high=float(y.max()))
    x = scaling.to_unit(inputs, samples.readings)
    found = method(options.method)(x, y, options, progress)
    rules = found.rules
    for rises_with in output.rises_with:
        rules = monotonic.rising(rules, x, samples.inputs.index(rises_with), output)
    model = Model(
        inputs=inputs,
        output=output,
        rules=scaling.from_unit(inputs, rules),
        made={"method": options.method, "rows": len(y), **found.chosen},
    )
    return model, found
