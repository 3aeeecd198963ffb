"""ANFIS as published: place rules by a grid or by clustering, then tune for least squares.

The latest fifth of the rows picks whatever the options leave open: the penalty, the radius or the
number of clusters, and the epoch to keep. Tuned sets are kept only if their gain is beyond luck.
"""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from flocdose.errors import InputError
from flocdose.learn.folds import thin
from flocdose.learn.options import MAX_RULES, Curve, Fit, Options
from flocdose.learn.rules import clustering, layouts
from flocdose.learn.rules.consequents import Basis, Ridge
from flocdose.learn.rules.layouts import Layout
from flocdose.learn.rules.tuning import Problem, Solved, tune, voted_penalty, votes
from flocdose.model.sugeno import Floats
from flocdose.progress import Progress, part
from flocdose.wording import counted

RADII = (0.9, 0.7, 0.5, 0.4, 0.3, 0.2)
CLUSTER_COUNTS = (3, 6, 12)
EPOCHS = {"lm": 40, "hybrid": 200}

_PENALTIES = np.logspace(3, -6, 10)
_UNCHECKED_PENALTY = 0.1
_FEWEST_TO_CHECK = 15
_PATIENCE = {"lm": 5, "hybrid": 20}
_SWEEP_RULES = 24  # a sweep passes over radii that give more, to leave the board time and room
_CLUSTER_ROWS = 1000
_EPOCH_WORK, _FINAL_WORK, _TUNING_WORK = 4e9, 6e10, 4e10  # multiplications in solving
_FINAL_CELLS = 3e7


@dataclass(frozen=True, eq=False)
class _Candidate:
    layout: Layout
    chosen: dict[str, Any]


def fit_grid(x: Floats, y: Floats, options: Options, progress: Progress) -> Fit:
    inputs = x.shape[1]
    given = np.ravel((3 if inputs <= 3 else 2) if options.sets is None else options.sets).tolist()
    if len(given) not in (1, inputs):
        raise InputError(
            f"--sets has {len(given)} counts for {counted(inputs, 'input')}. Give one count, or "
            "one for each input in their order.",
            "sets",
        )
    sets = given * inputs if len(given) == 1 else given
    if math.prod(sets) > MAX_RULES:
        raise InputError(
            f"{' x '.join(map(str, sets))} sets make {math.prod(sets):,} rules, and the limit is "
            f"{MAX_RULES}. Give fewer --sets or inputs, or use --method subtractive."
        )
    chosen = {"sets": given[0] if len(given) == 1 else sets}
    candidate = _Candidate(layouts.grid(sets, options.shape), chosen)
    return _fit([candidate], x, y, options, progress)


def fit_subtractive(x: Floats, y: Floats, options: Options, progress: Progress) -> Fit:
    points = _points(x, y)
    limits = options.squash, options.accept, options.reject
    candidates: list[_Candidate] = []
    for radius in (options.radius,) if options.radius else RADII:
        most = MAX_RULES if options.radius else _SWEEP_RULES + 1
        centres, sigmas = clustering.subtractive(points, radius, *limits, most)
        if candidates and len(centres) > _SWEEP_RULES:
            break
        layout = layouts.scatter(centres[:, :-1], sigmas[:-1], options.shape)
        candidates.append(_Candidate(layout, {"radius": radius}))
    return _fit(candidates, x, y, options, progress)


def fit_fcm(x: Floats, y: Floats, options: Options, progress: Progress) -> Fit:
    points = _points(x, y)
    candidates = []
    asked = options.rules or options.sets
    if asked is not None and np.size(asked) != 1:
        raise InputError("A count of sets for each input is for --method grid.", "sets")
    for count in CLUSTER_COUNTS if asked is None else np.ravel(asked).tolist():
        centres, sigmas = clustering.c_means(points, count)
        layout = layouts.scatter(centres[:, :-1], sigmas[:, :-1], options.shape)
        candidates.append(_Candidate(layout, {}))
    return _fit(candidates, x, y, options, progress)


def _points(x: Floats, y: Floats) -> Floats:
    """What is clustered: the inputs and the target together, each running from 0 to 1."""
    rows = thin(len(y), _CLUSTER_ROWS)
    return np.column_stack([x[rows], (y[rows] - y.min()) / (np.ptp(y) or 1.0)])


def _fit(
    candidates: list[_Candidate], x: Floats, y: Floats, options: Options, progress: Progress
) -> Fit:
    penalties = _PENALTIES if options.penalty is None else np.array([options.penalty])
    problems = [_problem(each.layout, x, y, options) for each in candidates]
    winner, penalty = 0, _UNCHECKED_PENALTY if options.penalty is None else options.penalty
    checked = len(y) >= _FEWEST_TO_CHECK
    if checked and len(candidates) * len(penalties) > 1:
        errors = np.array(
            [_errors(c.layout, p, penalties) for c, p in zip(candidates, problems, strict=True)]
        )
        # The first near tie is the simplest.
        winner = np.argwhere(errors <= 1.01 * errors.min())[0, 0]
        if options.penalty is None:
            penalty = voted_penalty(penalties, votes(errors[winner], _luck(len(y)) / 2))
    progress(0.2)
    layout, problem, curve = candidates[winner].layout, problems[winner], Curve()
    problem = replace(problem, penalty=penalty)
    if checked and options.epochs != 0:
        layout, curve = _tune(layout, problem, options, part(progress, 0.2, 0.9))
    final = Solved(_affordable(problem, _FINAL_WORK), layout)
    chosen = candidates[winner].chosen | {"penalty": problem.penalty, "epochs": curve.best or 0}
    return Fit(final.rules, curve, chosen=chosen | {"shape": options.shape, "tuner": options.tuner})


def _luck(rows: int) -> float:
    """The share by which one error on the check rows can beat another by chance."""
    return (0.2 * rows) ** -0.5


def _problem(layout: Layout, x: Floats, y: Floats, options: Options) -> Problem:
    basis = Basis.of(x, layout.centres, linear=options.consequents == "linear")
    return Problem(x, y, basis, 0.0, np.ones(len(y)))


def _work(problem: Problem) -> float:
    smaller, larger = sorted([len(problem.y), problem.basis.size])
    return smaller**2 * larger


def _affordable(problem: Problem, work: float) -> Problem:
    size = problem.basis.size
    rows = min(max(work / size**2, (work / size) ** 0.5 * (work < size**3)), _FINAL_CELLS / size)
    return problem.thinned(int(rows))


def _errors(layout: Layout, problem: Problem, penalties: Floats) -> list[float]:
    """The untuned layout's error on the check rows, for each penalty."""
    earlier, (x, y) = _affordable(problem, _EPOCH_WORK).thinned(8000).split()
    known = problem.basis.features(earlier.x, layout.firing(earlier.x))
    later = problem.basis.features(x, layout.firing(x))
    solutions = Ridge.sweep(known, earlier.y, penalties)
    return np.sqrt(np.mean((later @ solutions - y[:, None]) ** 2, axis=0)).tolist()


def _tune(
    layout: Layout, problem: Problem, options: Options, progress: Progress
) -> tuple[Layout, Curve]:
    every = _affordable(problem, _EPOCH_WORK).thinned(8000)
    epochs = options.epochs or min(EPOCHS[options.tuner], int(_TUNING_WORK / _work(every)))
    patience = options.epochs or _PATIENCE[options.tuner]
    earlier, check = every.split()
    best, curve = tune(Solved(earlier, layout), options.tuner, epochs, progress, check, patience)
    gain = 1 - min(curve.check) / (curve.check[0] or 1.0)
    if options.epochs is None and gain < 2 * _luck(len(problem.y)):
        best, curve = Solved(earlier, layout), replace(curve, best=0)
    return best.layout, curve
