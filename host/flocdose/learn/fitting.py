"""Fit one model: prepare the rows, run a method, and make the surface safe."""

from dataclasses import replace

import numpy as np

from flocboard import VERSION
from flocboard.quantities import BASES
from flocdose.errors import InputError
from flocdose.learn import cleaning, outputs
from flocdose.learn.methods import method
from flocdose.learn.options import Fit, Options
from flocdose.learn.rules import monotonic, scaling
from flocdose.learn.samples import Samples
from flocdose.learn.threads import one_thread
from flocdose.message import Message
from flocdose.model.sugeno import Model
from flocdose.progress import Progress, part, silent

DEFAULTS = Options()


def fit_samples(
    samples: Samples, options: Options = DEFAULTS, progress: Progress = silent
) -> tuple[Model, Fit]:
    """A safe model of these rows, and what its method reported, before it was made safe."""
    return fit_surface(samples, options, progress, for_board=True)


@one_thread()
def fit_surface(
    samples: Samples,
    options: Options = DEFAULTS,
    progress: Progress = silent,
    *,
    for_board: bool = False,
) -> tuple[Model, Fit]:
    """A model that is only to be scored is searched less for falls."""
    run, name = method(options.method), samples.target
    options = replace(options, kind=outputs.kind_of(name, options))
    if options.kind != "estimate" and samples.basis in BASES:
        options = replace(options, basis=options.basis or samples.basis)
    output = outputs.describe(name, samples.columns.get(name, ""), samples.inputs, options)
    output = replace(output, unit=output.unit or samples.units.get(name, ""))
    if output.unit != samples.units.get(name, "") != "":
        raise InputError(
            Message(
                "The column {0} is in {1}, and {2} must be in {3}. Convert the column.",
                output.column,
                samples.units[name],
                name,
                output.unit,
            )
        )
    samples = cleaning.without_slips(replace(samples, notes=[]), output)
    y = samples.observed
    output = replace(output, low=float(y.min()), high=float(y.max()))
    inputs = tuple(
        scaling.describe_input(n, samples.units.get(n, ""), samples.columns.get(n, ""), values, y)
        for n, values in zip(samples.inputs, samples.readings.T, strict=True)
    )
    x = scaling.to_unit(inputs, samples.readings)
    if outputs.RISES_WITH in samples.inputs:
        options = replace(options, turbidity_at=samples.inputs.index(outputs.RISES_WITH))
    found = run(x, y, options, part(progress, 0, 0.9))
    rules = found.rules
    for rises_with in output.rises_with:
        rules = monotonic.rising(rules, x, samples.inputs.index(rises_with), output, for_board)
    made = {"by": f"flocdose {VERSION}", "method": options.method, "kind": options.kind}
    medians = dict(zip(samples.inputs, np.median(samples.readings, axis=0).tolist(), strict=True))
    model = Model(
        inputs=inputs,
        output=output,
        rules=scaling.from_unit(inputs, rules),
        row_interval_s=_row_interval_s(samples, options),
        made={**made, "rows": len(y), **found.chosen, "medians": medians},
    )
    notes = samples.notes + [
        Message(
            "{0} is {1:g} on every row, so the model cannot respond to it.", item.name, item.low
        )
        for item in inputs
        if item.low == item.high
    ]
    progress(1.0)
    free = scaling.from_unit(inputs, found.rules)
    return model, replace(found, rules=free, notes=[*notes, *found.notes])


def _row_interval_s(samples: Samples, options: Options) -> float:
    if options.row_interval_s or samples.time is None:
        return options.row_interval_s or Model.row_interval_s
    at_s = samples.at_s(0.0)
    apart = min(6, len(at_s) - 1)  # several rows can share a date
    gap_s = float(np.median(at_s[apart:] - at_s[:-apart])) / apart if apart else 0.0
    return gap_s or Model.row_interval_s
