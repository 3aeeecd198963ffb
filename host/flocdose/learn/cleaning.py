"""Leave out rows that say nothing about the dose that water needs, and say which they were."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flocdose.errors import InputError
from flocdose.learn.options import Options
from flocdose.learn.outputs import kind_of
from flocdose.learn.rules import scaling
from flocdose.learn.samples import Samples
from flocdose.message import Message, flag
from flocdose.model.sugeno import Floats, Output
from flocdose.wording import counted

Mask = NDArray[np.bool_]

LEAST_ROWS = 15

_IDLE = 0.01  # of a high value: a stopped meter's signal is seldom exactly zero
_LEAST_CLEAR_ROWS = 5
_NEAR = 1.5  # a factor of turbidity
_BEYOND_CHANCE = 1.5  # exact repeats for each near miss

_LARGEST = 1e15
_SLIP_GAP = 1.5  # spans of the other targets
_EXTREME_SHARE = 0.02


def without_stops(samples: Samples, options: Options) -> Samples:
    """Leave out a chemical's rows with no flow, and a coagulant's rows with no dose."""
    kind = kind_of(samples.target, options)
    if kind != "estimate" and samples.flow is not None:
        still = idle(samples.flow)
        if not still.all():  # then the plant has no working meter
            samples = _without(samples, still, Message("with no flow, when the plant was stopped."))
    if kind != "coagulant" or options.zeros == "keep" or not len(samples):
        return samples
    zeros = idle(samples.observed)
    if zeros.all():
        raise InputError(
            Message("{0} is 0 on every row. Check {1}.", samples.target, flag("--target"))
        )
    turbidity = samples.reading("turbidity")
    if options.zeros == "auto" and turbidity is not None:
        clear = _undosed_clear_water(zeros, turbidity)
        if clear.any():
            zeros &= ~clear
            samples = samples.noting(
                Message(
                    "Kept {0} with a dose of zero, since the plant doses nothing below about "
                    "{1:.3g} NTU. If it was stopped on those rows, give {2} drop.",
                    counted(clear.sum(), "row"),
                    turbidity[clear].max(),
                    flag("--zeros"),
                )
            )
    remedy = Message("If the water needed none, give {0} keep.", flag("--zeros"))
    return _without(
        samples, zeros, Message("with a dose of zero, as from a stopped plant. {0}", remedy)
    )


def idle(values: Floats) -> Mask:
    known = values[~np.isnan(values)]
    return values <= _IDLE * (np.quantile(known, 0.98) if len(known) else 0.0)


def _undosed_clear_water(zeros: Mask, turbidity: Floats) -> Mask:
    """The zeros that come from a habit of not dosing clear water, if the records show one.

    A stopped plant's probe often reads low too, as the water around it settles. But then the
    spell starts in water that would have been dosed, or the reading drops far below any that was.
    """
    edge = np.quantile(turbidity[~zeros], 0.02)
    below, near = turbidity <= edge, turbidity <= _NEAR * edge
    starts = zeros & ~np.append(False, zeros[:-1])
    spell_start = np.maximum.accumulate(np.where(starts, np.arange(len(zeros)), 0))
    clear = zeros & below & near[spell_start]
    habit = (
        clear.sum() >= max(_LEAST_CLEAR_ROWS, 0.6 * below.sum())
        and zeros[~below].sum() < 0.5 * (~below).sum()
        and (clear & (turbidity > edge / _NEAR)).sum() >= 0.25 * (near & ~zeros).sum()
    )
    return clear & habit


def copies(samples: Samples) -> Mask:
    """The rows that a later row repeats exactly, if that happens more often than by chance.

    Coarse readings do repeat by chance, but then they just as often miss by one step.
    """
    columns = (*samples.readings.T, samples.observed)
    ranks = np.column_stack([pd.factorize(each, sort=True)[0] for each in columns])
    steps = np.random.default_rng(0).integers(2**62, size=len(columns))
    keys = ranks[::-1] @ steps  # a hash of each row, newest first
    latest = np.flatnonzero(~pd.Index(keys).duplicated())
    distinct = pd.Index(keys[latest])

    def recurs(sought: NDArray[np.int_]) -> Mask:
        at = distinct.get_indexer(sought)
        return (at >= 0) & (latest[at] < np.arange(len(keys)))

    if len(distinct) == len(keys):
        return np.zeros(len(keys), bool)
    exact = recurs(keys)
    near_misses = max(recurs(keys + step).sum() for step in steps)
    return exact[::-1] & (exact.sum() > _BEYOND_CHANCE * near_misses + 0.02 * len(keys))


def without_copies(samples: Samples) -> Samples:
    """Count a repeated row once, so that no model is scored on a row that it has learned."""
    return _without(samples, copies(samples), Message("that other rows repeat exactly."))


def without_slips(samples: Samples, output: Output) -> Samples:
    """Leave out targets that are impossible, or far from the rest though the water was ordinary."""
    y = samples.observed
    for name, values in zip(
        (*samples.inputs, samples.target), (*samples.readings.T, y), strict=True
    ):
        if not np.abs(values).max() < _LARGEST:
            raise InputError(
                Message(
                    "{0} holds {1:g}, which is too large to be a measurement. Correct or blank "
                    "that cell.",
                    samples.columns.get(name, name),
                    values[np.abs(values).argmax()],
                )
            )
    slips = np.any(scaling.strays(y, _SLIP_GAP), axis=0)
    if slips.any():
        slips &= ~np.any([scaling.unusual(v, _EXTREME_SHARE) for v in samples.readings.T], axis=0)
    slips |= y < (-np.inf if output.floor is None else output.floor)
    slips |= y > (np.inf if output.ceiling is None else output.ceiling)
    if slips.all():
        raise InputError(
            Message(
                "No row holds a possible value of {0}. Check {1}.", output.name, flag("--target")
            )
        )
    if not slips.any():
        return samples
    worst = y[slips][np.abs(y[slips] - np.median(y)).argmax()]
    return _without(
        samples,
        slips,
        Message(
            "whose {0} looks like a typing error, such as {1:g} where the rest run from {2:g} to "
            "{3:g}.",
            output.name,
            worst,
            y[~slips].min(),
            y[~slips].max(),
        ),
    )


def _without(samples: Samples, rows: Mask, why: str) -> Samples:
    if not rows.any():
        return samples
    return samples.take(~rows).noting(Message("Left out {0} {1}", counted(rows.sum(), "row"), why))
