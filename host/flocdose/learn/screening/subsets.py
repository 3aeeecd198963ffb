"""Which inputs are worth measuring: train on subsets of them, and score each on later rows."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from flocboard.model.unpack import MAX_INPUTS
from flocdose.learn.options import Options
from flocdose.learn.outputs import describe, kind_of
from flocdose.learn.samples import Samples
from flocdose.learn.scoring.splits import Splits
from flocdose.model.sugeno import Output
from flocdose.progress import Progress, silent

EVERY_SUBSET_UP_TO = 6  # inputs; with more, the best subset grows by one input while it gains
MOST_ROWS = 2000
WORTHWHILE = 0.03  # the share of the error that more inputs must remove


@dataclass(frozen=True)
class Subset:
    inputs: tuple[str, ...]
    mae: float


@dataclass(frozen=True)
class Search:
    inputs: list[str]
    output: Output
    tried: list[Subset]  # lowest error first; the one with no inputs is a fixed value
    notes: list[str]

    @property
    def best_by_size(self) -> list[Subset]:
        best = {len(subset.inputs): subset for subset in reversed(self.tried)}
        return [best[size] for size in sorted(best)]

    @property
    def advised(self) -> Subset:
        """The fewest inputs that no other subset beats by a worthwhile margin."""
        least = self.tried[0].mae
        return next(each for each in self.best_by_size if (1 - WORTHWHILE) * each.mae <= least)


@dataclass(frozen=True)
class Addition:
    """What one more input does to the error, on the rows that have it."""

    name: str
    rows: int
    before: float
    after: float

    @property
    def helps(self) -> bool:
        return self.after < (1 - WORTHWHILE) * self.before


def addition(samples: Samples, options: Options) -> Addition:
    """Of the last input to the others."""
    splits, names = Splits.forward(samples, MOST_ROWS), samples.inputs
    errors = (_tried(splits, inputs, options).mae for inputs in (names[:-1], names))
    return Addition(names[-1], len(samples), *errors)


def _tried(splits: Splits, inputs: Sequence[str], options: Options) -> Subset:
    if inputs:
        own = replace(splits, samples=splits.samples.with_inputs(list(inputs)))
        predicted = own.predict(own.fit(options))
    else:
        predicted = splits.fixed(kind_of(splits.samples.target, options) != "estimate")
    return Subset(tuple(inputs), float(np.abs(predicted - splits.scored.observed).mean()))


def search(samples: Samples, options: Options, progress: Progress = silent) -> Search:
    splits = Splits.forward(samples, MOST_ROWS)
    names = samples.inputs
    sizes = range(1, min(len(names), MAX_INPUTS) + 1)
    every = len(names) <= EVERY_SUBSET_UP_TO
    total = 2 ** len(names) - 1 if every else sum(len(names) + 1 - size for size in sizes)
    output = describe(samples.target, "", names, options)

    best = _tried(splits, (), options)
    tried = [best]
    for size in sizes:
        grown = ((*best.inputs, name) for name in names if name not in best.inputs)
        first = len(tried)
        for inputs in combinations(names, size) if every else list(grown):
            tried.append(_tried(splits, inputs, options))
            progress((len(tried) - 1) / total)
        smaller, best = best, min(tried[first:], key=lambda subset: subset.mae)
        if not every and size > 2 and best.mae > (1 - WORTHWHILE / 3) * smaller.mae:
            break
    return Search(names, output, sorted(tried, key=lambda subset: subset.mae), splits.samples.notes)
