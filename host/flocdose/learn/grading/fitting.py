"""A continuous water-quality grade, trained on a standard's class limits.

As in Yang, Lv and Gao (2018), the training samples are interpolated between the class standards.
Real water is seldom in one class on every indicator, and those samples say nothing about it. So
each indicator has its own rules, and the rise from one class to the next is shared equally among
the indicators whose limits change. Worse water then never gets a better grade.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from scipy.optimize import lsq_linear

from flocboard.model.unpack import MAX_INPUTS
from flocdose.errors import InputError
from flocdose.learn.grading.standards import Indicator
from flocdose.learn.threads import one_thread
from flocdose.model.sugeno import ANY, Floats, FuzzySet, Input, Model, Output, Rules

SAMPLES_PER_CLASS = 200
TOLERANCE = 0.02  # how far from its whole number a class standard may grade

# Evenly spaced sets this wide, with this many more beyond each end, sum to a constant. Every
# indicator then has the same say in the weighted average, whatever its reading.
_WIDTH_IN_SPACINGS = 0.7
_SETS_BEYOND = 2
_MOST_SPACINGS = 28
_STANDARD_WEIGHT = 300.0  # the standards are met, and the corners between them are rounded
_SMOOTHING = 0.1


@one_thread()
def fit_grade(indicators: Sequence[Indicator], standard: str, columns: Mapping[str, str]) -> Model:
    if len(indicators) > MAX_INPUTS:
        raise InputError(
            f"A grade takes up to {MAX_INPUTS} indicators. `flocdose screen` shows which to keep."
        )
    limits = np.array([item.limits for item in indicators])
    changes = np.diff(limits) != 0
    # Where two classes share all their limits, water that meets them is in the better one.
    classes = np.flatnonzero(np.r_[True, changes.any(axis=0)])
    changes = changes[:, classes[1:] - 1]
    rises = len(indicators) * np.diff(classes) * changes / changes.sum(axis=0)

    inputs = tuple(_input(item, columns.get(item.name, "")) for item in indicators)
    curves = [
        _fit_curve(item.scale(corners[classes]), 1 + np.r_[0, rise.cumsum()])
        for item, corners, rise in zip(inputs, limits, rises, strict=True)
    ]
    rising = tuple(item.name for item in indicators if not item.is_minimum)
    model = Model(
        inputs,
        Output("grade", "", 1.0, 5.0, floor=1.0, ceiling=5.0, rises_with=rising),
        _side_by_side(curves),
        made={"method": "grade", "standard": standard, "class_limits": limits.tolist()},
    )
    if np.abs(model.surface(limits.T[classes]) - (classes + 1)).max() > TOLERANCE:
        closest = min(zip(inputs, indicators, strict=True), key=lambda pair: _evenness(*pair))[0]
        raise InputError(
            f"{standard}: two class limits of {closest.name} are too close together, beside the "
            "others, for a grade to tell them apart. Check them, or leave that indicator out."
        )
    return model


def _input(indicator: Indicator, column: str) -> Input:
    """Limits that grow by factors, such as bacterial counts, are taken on a log scale."""
    limits = indicator.limits
    plain = Input(indicator.name, indicator.unit, min(limits), max(limits), column=column)
    logged = replace(plain, transform="log1p")
    if plain.low >= 0 and _evenness(logged, indicator) > 2 * _evenness(plain, indicator):
        return logged
    return plain


def _evenness(item: Input, indicator: Indicator) -> float:
    return _narrowest(item.scale(indicator.limits))


def _narrowest(corners: Floats) -> float:
    """The narrowest class, as a share of all of them."""
    return float(np.diff(np.unique(corners)).min() / np.ptp(corners))


def _fit_curve(corners: Floats, grades: Floats) -> Rules:
    """One indicator's rules. Their grades never fall from the best limit towards the worst."""
    spacings = min(round(2 / _narrowest(corners)), _MOST_SPACINGS)
    spacing = (corners[-1] - corners[0]) / spacings
    centres = corners[0] + spacing * np.arange(-_SETS_BEYOND, spacings + _SETS_BEYOND + 1)
    count, width = len(centres), abs(spacing) * _WIDTH_IN_SPACINGS
    sets = tuple(FuzzySet("gauss", float(centre), float(width)) for centre in centres)
    rules = Rules((sets,), np.arange(count)[:, None], np.zeros((count, 2)), np.ones(count))

    steps = np.arange((len(corners) - 1) * SAMPLES_PER_CLASS + 1)
    standards = steps[::SAMPLES_PER_CLASS]
    firing = rules.firing(np.interp(steps, standards, corners)[:, None])
    weights = np.where(np.isin(steps, standards), _STANDARD_WEIGHT, 1.0)
    # The unknowns are the first rule's grade and each later rule's rise.
    running = np.tri(count)
    uneven = _SMOOTHING * np.diff(np.eye(count)[1:], axis=0)
    solved = lsq_linear(
        np.vstack([firing @ running * weights[:, None], uneven]),
        np.r_[np.interp(steps, standards, grades) * weights, np.zeros(len(uneven))],
        bounds=(np.r_[-np.inf, np.zeros(count - 1)], np.inf),
        method="bvls",
    )
    rules.consequents[:, -1] = running @ solved.x
    return rules


def _side_by_side(curves: Sequence[Rules]) -> Rules:
    """One rule base in which each curve's rules look at their own input alone."""
    own = np.concatenate([np.full(len(curve.weights), i) for i, curve in enumerate(curves)])
    premises = np.full((len(own), len(curves)), ANY)
    premises[np.arange(len(own)), own] = np.concatenate([curve.premises[:, 0] for curve in curves])
    consequents = np.zeros((len(own), len(curves) + 1))
    consequents[:, -1] = np.concatenate([curve.consequents[:, -1] for curve in curves])
    return Rules(tuple(curve.sets[0] for curve in curves), premises, consequents, np.ones(len(own)))
