"""The one judgement of a model: beside simpler ways to dose, with storms and underdosing apart.

Every sentence is a whole template, so that it can be translated.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from flocdose.language import translate
from flocdose.learn.samples import Samples
from flocdose.learn.scoring.metrics import storm_rows
from flocdose.model.sugeno import Floats

Level = Literal["good", "fair", "poor"]
Skill = Literal["none", "slight", "useful", "unknown"]

MODEL, FIXED, LINE = "model", "fixed", "line"
CORRECTED, REPEATED = "model_with_jar_tests", "repeat_last_jar_test"

UNDERDOSE = 0.75  # of the recorded dose
_LEAST_GAIN, _USEFUL_GAIN = 0.03, 0.1  # shares of the error
_ESTIMATE_GAIN = 0.2  # doubled where the error is larger than the typical value
_SURE = 1.7  # standard errors
# A tenth of the rows can be mostly ordinary water, so the peaks are looked at too.
_STORM_SHARES, _LEAST_PEAK_ROWS = (0.1, 0.02), 5
_UNTESTED = 4.0  # times the most turbid of the scored rows

NAMES = {
    MODEL: "this model",
    FIXED: "a fixed dose",
    LINE: "a straight line",
    CORRECTED: "this model with jar tests",
    REPEATED: "repeating the last jar test",
}
LEARNED_NAME = "the learned dose"  # of a board that has no model
ESTIMATE_NAMES = NAMES | {FIXED: "a fixed value", REPEATED: "repeating the last lab result"}
ROWS = {
    "later": "on {rows} later rows, which it had not seen,",
    "random": "on {rows} rows drawn at random, which it had not seen,",
    "recorded": "on {rows} recorded rows",
}
SENTENCES = {
    "fit": "The model is fit to dose, after a trial in Shadow mode.",
    "fit with tests": "The model is fit to dose only with regular jar tests.",
    "unfit": "The model is not fit to dose by itself.",
    "estimates": "{output} can be estimated from these inputs.",
    "barely": "{output} is barely predictable from these inputs.",
    "useful": "It is better than {fixed}: {where} it was off by {own} on average, against {other}.",
    "slight": "It is only a little better than {fixed}: {where} it was off by {own} on average, "
    "against {other}.",
    "none": "It is no better than {fixed}: {where} it was off by {own} on average, against "
    "{other}.",
    "unknown": "It is no better than {fixed}, as far as these rows can tell: {where} it was off by "
    "{own} on average, against {other}.",
    "beaten": "It was beaten by {rival}, at {other}.",
    "tests help": "Jar tests brought its error down to {own}, so keep entering them.",
    "beaten with tests": "It was beaten by {rival}, at {other}, even when it had those tests too.",
    "underdoses": "It underdoses: on {share} of the rows it gave under three quarters of the "
    "recorded dose.",
    "underdoses storms": "It underdoses storms: from {ntu} NTU up it gave {own} on average, where "
    "the records have {other}.",
    "storms": "In the most turbid water, from {ntu} NTU up, it gave {own} on average, where the "
    "records have {other}.",
    "storms untested": "The records reach {most} NTU, but these rows only {ntu}, so its doses for "
    "storms were not tested.",
}


@dataclass(frozen=True, eq=False)
class Trial:
    """Some rows, and what the model and each of its rivals would have given for them."""

    samples: Samples
    predicted: Mapping[str, Floats]  # by the keys of NAMES; CORRECTED is for a coagulant only
    unit: str
    is_dose: bool
    rows: str = "later"  # a key of ROWS
    copied: bool = False  # whether the model may have learned copies of these rows
    learned_ntu: float = 0.0  # the top of its trained range of turbidity


@dataclass(frozen=True)
class Score:
    """Mean absolute errors, and shares of the rows. Those of storms are None without turbidity."""

    mae: float
    underdosed: float
    storm_mae: float | None = None
    storm_underdosed: float | None = None


@dataclass(frozen=True)
class Sentence:
    key: str  # of SENTENCES
    values: Mapping[str, str] = field(default_factory=dict)
    phrases: Mapping[str, str] = field(default_factory=dict)  # templates too, over `values`

    def text(self, language: str = "en") -> str:
        phrases = {k: translate(v, language).format(**self.values) for k, v in self.phrases.items()}
        return translate(SENTENCES[self.key], language).format(**self.values, **phrases)


@dataclass(frozen=True)
class Verdict:
    level: Level
    sentences: list[Sentence]  # the first says whether the model is fit to dose
    scores: dict[str, Score]  # by the keys of NAMES
    unit: str
    is_dose: bool
    own_name: str = NAMES[MODEL]

    def __str__(self) -> str:
        return " ".join(sentence.text() for sentence in self.sentences)

    def name(self, key: str) -> str:
        return self.own_name if key == MODEL else (NAMES if self.is_dose else ESTIMATE_NAMES)[key]

    def table(self) -> list[list[str]]:
        """The scores as text, under a row of headings."""
        storms = self.scores[MODEL].storm_mae is not None
        columns = [
            (f"Mean error ({self.unit})" if self.unit else "Mean error", "mae", ".3g", True),
            ("in storms", "storm_mae", ".3g", storms),
            ("Underdosed", "underdosed", ".0%", self.is_dose),
            ("in storms", "storm_underdosed", ".0%", self.is_dose and storms),
        ]
        shown = [column[:3] for column in columns if column[3]]
        return [["", *(heading for heading, *_ in shown)]] + [
            [self.name(key), *(format(getattr(score, part), how) for _, part, how in shown)]
            for key, score in self.scores.items()
        ]

    def lines(self) -> list[str]:
        """For a terminal: the table, and then the sentences."""
        table = self.table()
        widths = [len(heading) + 2 for heading in table[0][1:]]
        rows = [f"{name:30}" + "".join(map(str.rjust, cells, widths)) for name, *cells in table]
        return [*rows, "", str(self)]


def judge(trial: Trial) -> Verdict:
    scores = {key: _score(trial, doses) for key, doses in trial.predicted.items()}
    errors = {key: score.mae for key, score in scores.items()}
    skill = _skill(trial, MODEL)
    level: Level
    if trial.is_dose:
        level = "poor"
        if _can_dose(trial, MODEL):
            level = "fair" if errors[REPEATED] < (1 - _USEFUL_GAIN) * errors[MODEL] else "good"
        elif CORRECTED in errors and _can_dose(trial, CORRECTED):
            level = "fair"
        opening = Sentence({"good": "fit", "fair": "fit with tests", "poor": "unfit"}[level])
    else:
        level = "good" if skill == "useful" else "poor" if skill == "none" else "fair"
        key = "estimates" if skill == "useful" else "barely"
        opening = Sentence(key, {"output": trial.samples.target})
    shortfalls = list(_dosing(trial, MODEL)) if trial.is_dose else []
    sentences = [opening, *_standing(trial, skill, errors), *shortfalls]
    return Verdict(level, sentences, scores, trial.unit, trial.is_dose)


def _score(trial: Trial, doses: Floats) -> Score:
    observed, turbidity = trial.samples.observed, trial.samples.reading("turbidity")
    measures = np.abs(doses - observed), doses < UNDERDOSE * observed
    overall = [float(each.mean()) for each in measures]
    if turbidity is None or not (storms := storm_rows(turbidity)).any():
        return Score(*overall)
    return Score(*overall, *(float(each[storms].mean()) for each in measures))


def _skill(trial: Trial, key: str) -> Skill:
    """How the error compares with a fixed value's."""
    observed = trial.samples.observed
    own, fixed = (np.abs(trial.predicted[each] - observed) for each in (key, FIXED))
    gains = fixed - own
    if gains.mean() <= _LEAST_GAIN * fixed.mean():
        return "none"
    if trial.copied or gains.mean() < _SURE * gains.std() / np.sqrt(len(gains)):
        return "unknown"
    # An estimate is read as if it were measured, so it must explain more than a dose need.
    swamped = own.mean() > np.median(np.abs(observed))
    needed = _USEFUL_GAIN if trial.is_dose else _ESTIMATE_GAIN * (2 if swamped else 1)
    return "useful" if gains.mean() >= needed * fixed.mean() else "slight"


def _can_dose(trial: Trial, key: str) -> bool:
    underdoses = any(each.key.startswith("underdoses") for each in _dosing(trial, key))
    return _skill(trial, key) == "useful" and not underdoses


def _standing(trial: Trial, skill: Skill, errors: dict[str, float]) -> Iterator[Sentence]:
    """Against the fixed value, and then against whatever did better."""
    names = NAMES if trial.is_dose else ESTIMATE_NAMES
    shown = {key: f"{error:.3g}" for key, error in errors.items()}

    def beats(rival: str, own: str) -> bool:
        return float(shown[rival]) < float(shown[own])

    values = {"own": _amount(errors[MODEL], trial), "other": shown[FIXED]}
    values["rows"] = f"{len(trial.samples):,}"
    yield Sentence(skill, values, {"fixed": names[FIXED], "where": ROWS[trial.rows]})
    if beats(LINE, MODEL):
        yield Sentence("beaten", {"other": shown[LINE]}, {"rival": names[LINE]})
    tested = CORRECTED in errors
    if beats(REPEATED, MODEL):
        key = "beaten with tests" if tested and beats(REPEATED, CORRECTED) else "beaten"
        yield Sentence(key, {"other": shown[REPEATED]}, {"rival": names[REPEATED]})
    if tested and errors[CORRECTED] < (1 - _USEFUL_GAIN) * errors[MODEL]:
        yield Sentence("tests help", {"own": shown[CORRECTED]})


def _dosing(trial: Trial, key: str) -> Iterator[Sentence]:
    """Whether the doses fell short overall, and what storms got."""
    doses, observed = trial.predicted[key], trial.samples.observed
    short = doses < UNDERDOSE * observed
    if short.mean() >= 1 / 3:
        yield Sentence("underdoses", {"share": f"{short.mean():.0%}"})
    turbidity = trial.samples.reading("turbidity")
    if turbidity is None:
        return
    if trial.learned_ntu > _UNTESTED * turbidity.max():
        reached = {"most": _ntu(trial.learned_ntu), "ntu": _ntu(turbidity.max())}
        yield Sentence("storms untested", reached)
    storms, peaks = (storm_rows(turbidity, share) for share in _STORM_SHARES)
    if not storms.any():
        return
    bands = [storms, peaks] if peaks.sum() >= _LEAST_PEAK_ROWS else [storms]
    # One mistyped dose can raise a mean, so a good part of the rows must be short too.
    starved = [
        rows
        for rows in bands
        if doses[rows].mean() < UNDERDOSE * observed[rows].mean() and short[rows].mean() >= 1 / 3
    ]
    rows = starved[-1] if starved else storms
    values = {"own": _amount(doses[rows].mean(), trial), "other": f"{observed[rows].mean():.3g}"}
    values["ntu"] = _ntu(turbidity[rows].min())
    yield Sentence("underdoses storms" if starved else "storms", values)


def _ntu(value: float) -> str:
    return f"{float(f'{value:.3g}'):g}"


def _amount(value: float, trial: Trial) -> str:
    return f"{value:.3g} {trial.unit}".rstrip()
