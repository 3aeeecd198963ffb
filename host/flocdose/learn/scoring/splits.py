"""Fit on some rows and predict others, and see what simpler ways to dose would have given."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from flocboard.learning.keeping import MOST_TESTS
from flocdose.errors import InputError
from flocdose.learn import cleaning, folds, jar
from flocdose.learn.fitting import fit_surface
from flocdose.learn.folds import Rows
from flocdose.learn.options import Options
from flocdose.learn.prediction import doses_with_tests, model_doses
from flocdose.learn.samples import Samples
from flocdose.learn.scoring import verdict
from flocdose.model.sugeno import Floats, Model
from flocdose.progress import Progress, part, silent

LEAST_ROWS = 30  # to rank anything
_LEAST_SCORED = 10
_RECENT_SHARE, _LEAST_RECENT = 0.1, 30


@dataclass(frozen=True, eq=False)
class Splits:
    samples: Samples
    folds: list[tuple[Rows, Rows]]  # the rows to learn from and to score, each oldest first
    rows: str = "later"  # how the scored rows were picked: a key of verdict.ROWS

    @classmethod
    def latest(cls, samples: Samples) -> "Splits":
        """Score the latest fifth of the rows, or a little more of a short record."""
        count = len(samples)
        first = min(folds.last_fold(count), count - min(_LEAST_SCORED, count // 3))
        return cls(samples, [(np.arange(first), np.arange(first, count))])

    @classmethod
    def forward(cls, samples: Samples, most_rows: int, seed: int | None = None) -> "Splits":
        """The forward folds: in time order, or with a seed, after shuffling the rows."""
        if len(samples) > most_rows:
            note = f"The ranking used {most_rows:,} of the {len(samples):,} rows, evenly spread."
            samples = samples.take(folds.thin(len(samples), most_rows)).noting(note)
        count = len(samples)
        if count < LEAST_ROWS:
            raise InputError(
                f"Only {count} rows can be used, and a fair ranking needs {LEAST_ROWS}. Add "
                f"records, or leave out an input that is often blank. {' '.join(samples.notes)}"
            )
        if not np.ptp(samples.observed):
            raise InputError(
                f"{samples.target} is {samples.observed[0]:g} on every row, so there is nothing "
                "to learn. Check --target."
            )
        order = np.arange(count) if seed is None else np.random.default_rng(seed).permutation(count)
        picked = [(np.sort(order[:a]), np.sort(order[a:b])) for a, b in folds.forward(count)]
        return cls(samples, picked, "later" if seed is None else "random")

    @property
    def scored(self) -> Samples:
        return self.samples.take(np.sort(self._scored_rows))

    def fit(self, options: Options, progress: Progress = silent) -> list[Model]:
        """A model for each fold, made without the rows that score it."""
        share = 1 / len(self.folds)
        return [
            fit_surface(
                self.samples.take(learn), options, part(progress, k * share, (k + 1) * share)
            )[0]
            for k, (learn, _) in enumerate(self.folds)
        ]

    def predict(self, models: Sequence[Model]) -> Floats:
        """For each scored row, what its fold's model says."""
        pairs = zip(models, self.folds, strict=True)
        return self._oldest_first([model_doses(m, self.samples.readings[b]) for m, (_, b) in pairs])

    def trial(self, models: Sequence[Model], options: Options) -> verdict.Trial:
        """Each fold's model beside its rivals, all of which knew only what it knew."""
        predicted = {verdict.MODEL: self.predict(models), **self.rivals(options)}
        model, copied = models[0], bool(cleaning.copies(self.samples).any())
        if model.made["kind"] == "coagulant":
            predicted[verdict.CORRECTED] = self._with_jar_tests(models)
        unit, is_dose = model.output.unit, not model.is_estimate
        top_ntu = next((item.high for item in models[-1].inputs if item.name == "turbidity"), 0.0)
        return verdict.Trial(self.scored, predicted, unit, is_dose, self.rows, copied, top_ntu)

    def rivals(self, options: Options) -> dict[str, Floats]:
        """For each scored row: a fixed value, a line, and the last of the imagined jar tests."""
        lines = self.fit(replace(options, method="linear", allow_falling=True))
        stride = jar.rows_between_tests(self.samples.at_s(lines[0].row_interval_s))
        last_test = (np.sort(self._scored_rows) - 1).clip(0) // stride * stride
        return {
            verdict.FIXED: self.fixed(not lines[0].is_estimate),
            verdict.LINE: self.predict(lines),
            verdict.REPEATED: self.samples.observed[last_test],
        }

    def fixed(self, is_dose: bool) -> Floats:
        """The median of the rows learned from or, if it does better, the dose that they ended on.

        A dose model follows recent practice, and must not be credited to the probes for that alone.
        """
        by_fold = []
        for learn, score in self.folds:
            earlier, later = self.samples.observed[learn], self.samples.observed[score]
            recent = max(round(_RECENT_SHARE * len(learn)), _LEAST_RECENT) if is_dose else 0
            levels = np.array([np.median(earlier), np.median(earlier[-recent:])])
            best = np.abs(later[:, None] - levels).sum(axis=0).argmin()
            by_fold.append(np.full(len(score), levels[best]))
        return self._oldest_first(by_fold)

    def _with_jar_tests(self, models: Sequence[Model]) -> Floats:
        """With the same imagined tests, from as many before the scored rows as a board holds."""
        at_s = self.samples.at_s(models[0].row_interval_s)
        stride, by_fold = jar.rows_between_tests(at_s), []
        for model, (_, score) in zip(models, self.folds, strict=True):
            first = max(0, (score[0] - 1) // stride + 1 - MOST_TESTS) * stride
            rows = np.arange(first, score[-1] + 1)
            tests = np.where(rows % stride == 0, self.samples.observed[rows], np.nan)
            doses = doses_with_tests(model, self.samples.readings[rows], at_s[rows], tests)
            by_fold.append(doses[score - rows[0]])
        return self._oldest_first(by_fold)

    @property
    def _scored_rows(self) -> Rows:
        return np.concatenate([score for _, score in self.folds])

    def _oldest_first(self, by_fold: list[Floats]) -> Floats:
        return np.concatenate(by_fold)[np.argsort(self._scored_rows)]
