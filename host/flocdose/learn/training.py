"""Train a model from a user's files, and judge it on rows that played no part in any choice."""

from dataclasses import dataclass, replace

import numpy as np

from flocboard.model.unpack import MAX_INPUTS
from flocdose.errors import InputError
from flocdose.learn.cleaning import LEAST_ROWS
from flocdose.learn.fitting import DEFAULTS, fit_samples, fit_surface
from flocdose.learn.methods import unused
from flocdose.learn.options import Curve, Fit, Options
from flocdose.learn.samples import Samples
from flocdose.learn.scoring.splits import Splits
from flocdose.learn.scoring.verdict import Trial, Verdict, judge
from flocdose.learn.sources import Source, read_samples
from flocdose.learn.threads import one_thread
from flocdose.message import Message, command, flag, joined
from flocdose.model.sugeno import Model
from flocdose.progress import Progress, part, silent
from flocdose.wording import counted

_CLEAR_LOSS, _CLEAR_ERRORS = 0.05, 2.5  # a share of the error, and standard errors


@dataclass(frozen=True, eq=False)
class Training:
    model: Model  # made from all the rows
    samples: Samples
    trial: Trial
    curve: Curve
    verdict: Verdict
    notes: list[str]  # what was read and left out, then what training found

    @classmethod
    def of(
        cls, source: Source, samples: Samples, model: Model, found: Fit, trial: Trial
    ) -> "Training":
        """The model keeps its scores, and the columns where `predict --jar` looks for a time."""
        verdict = judge(trial)
        errors = {key: score.mae for key, score in verdict.scores.items()}
        model = replace(
            model,
            made={**model.made, "time_columns": list(source.time)},
            scores={"held_out_rows": len(trial.samples), "mae": errors, "verdict": str(verdict)},
        )
        return cls(model, samples, trial, found.curve, verdict, [*samples.notes, *found.notes])


@one_thread()
def train(source: Source, options: Options = DEFAULTS, progress: Progress = silent) -> Training:
    """Read the records and learn from them. Nothing is written.

    The whole procedure runs twice: without the latest rows, which then score it, and on every row.
    """
    samples = training_samples(source, options)
    splits = Splits.latest(samples)
    earlier = samples.take(splits.folds[0][0])
    tried, tried_found = fit_surface(earlier, options, part(progress, 0, 0.45))
    model, found = fit_samples(samples, options, part(progress, 0.45, 1))
    training = Training.of(source, samples, model, found, splits.trial([tried], options))
    training.notes.extend(unused(options))
    if _records_fall(tried, tried_found, earlier, splits.scored):
        training.notes.append(
            Message(
                "In these records {0} clearly falls, somewhere, as turbidity rises. The model was "
                "held from falling, and fits them less well for it. Check the records; if the "
                "plant really works so, train with {1}.",
                source.name,
                flag("--allow-falling"),
            )
        )
    return training


def training_samples(source: Source, options: Options) -> Samples:
    if len(source.inputs) > MAX_INPUTS:
        raise InputError(
            Message(
                "A model takes 1 to {0} inputs, not {1}. {2} shows which are worth having.",
                MAX_INPUTS,
                len(source.inputs),
                command("screen"),
            )
        )
    samples = read_samples(source, options)
    if len(samples) < LEAST_ROWS:
        raise InputError(
            Message(
                "Only {0} can be used, and training needs {1}, or better 30. Add records, or leave "
                "out an input that is often blank.\n",
                counted(len(samples), "row"),
                LEAST_ROWS,
            )
            + joined(samples.notes, "\n")
        )
    return samples


def _records_fall(model: Model, found: Fit, earlier: Samples, later: Samples) -> bool:
    """Whether the safe surface fits clearly worse than the free one, and not by overfitting."""
    if not model.output.rises_with:
        return False
    free = replace(model, rules=found.rules)
    losses = []
    for rows in (earlier, later):
        own, other = (np.abs(m.surface(rows.readings) - rows.observed) for m in (model, free))
        losses.append((own - other) / (own.mean() or 1.0))
    luck = _CLEAR_ERRORS * losses[0].std() / np.sqrt(len(earlier))
    return bool(losses[0].mean() > max(_CLEAR_LOSS, luck) and losses[1].mean() > _CLEAR_LOSS)
