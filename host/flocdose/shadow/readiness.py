"""The Shadow verdict. learn.scoring judges the doses; this adds what a trial must have covered."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from math import sqrt

import numpy as np
import pandas as pd

from flocboard.quantities import DOSE, DOSE_UNIT, SHADOW
from flocdose.jobs.backups import Backup
from flocdose.language import translate
from flocdose.learn.cleaning import LEAST_ROWS
from flocdose.learn.options import Options
from flocdose.learn.samples import Samples
from flocdose.learn.scoring import verdict
from flocdose.learn.scoring.metrics import storm_rows
from flocdose.learn.scoring.recorded import judge_recorded
from flocdose.learn.scoring.splits import Splits
from flocdose.learn.scoring.verdict import UNDERDOSE, Verdict
from flocdose.ledger.calendar import Calendar
from flocdose.shadow.evidence import FED, RECORDED, DoseRecord, Evidence
from flocdose.wording import printable
from flocdose.words import advice

LEAST_DAYS = 14
LEAST_STORM_TESTS = 2
STORM_FACTOR = 3.0  # of the usual turbidity
MOST_BLIND = 0.1  # of the time, on a held or a fallback dose
MOST_SHORT = 0.1  # of the jar tests

TEXTS = {
    "ready": "Ready for Auto.",
    "ready with tests": "Ready for Auto, as long as jar tests go on as often as they have.",
    "not ready": "Not ready for Auto. Still missing:",
    "simulated": "These figures are from a simulator, and not from a plant.",
    "why": "It has seen enough days, jar tests and storms, did not underdose them, and its probes "
    "worked.",
    "model": "This judges the model {name}.",
    "chart": "The board has no model, so this judges what it learned from its chart and jar tests.",
    "span": "Days on trial: {days}, of which in Shadow: {shadow}. Jar tests: {tests}.",
    "other tests": "Jar tests from before this model, which are left out: {count}.",
    "no record": "The plant's own recorded dose was not compared.",
    "means": "In Shadow the board would have fed {board} mg/L on average, where the plant "
    "recorded {plant}.",
    "short jars": "Jar tests at which the board's dose was under three quarters of the result: "
    "{count} of {rows}.",
    "short record": "Times when the board's dose was under three quarters of the plant's: "
    "{count} of {rows}.",
    "short storms": "Of those in storms, the most turbid tenth: {count} of {rows}.",
    "days": "More time: the board has seen {days} of the {least} days that a trial needs.",
    "tests": "More jar tests: there are {tests} of the {least} that a judgement needs.",
    "storm": "A storm: there are {tests} of the {least} jar tests needed on water of {ntu} NTU or "
    "more.",
    "underdoses": "A model that does not underdose. Train it again with these jar tests, put it on "
    "the board, and go on in Shadow.",
    "underdoses untrained": "A dose that does not fall short. Go on in Shadow, and test whenever "
    "the board asks. Raise its chart where the tests found more.",
    "unfit": "A model that follows the jar tests better than a fixed dose does. Go on through more "
    "kinds of water, or train it again with these tests.",
    "below record": "A reason why the plant feeds so much more than the board would. Check that "
    "both doses are on the same basis, and make jar tests on that water.",
    "overlap": "More of the plant's record: {rows} of the {least} doses needed fall in the time "
    "spent in Shadow. Check its dates.",
    "blind": "Probes that work: for {share} of the time the dose was held or was the fallback.",
    "call": "An answer to the alarm: {alarm}.",
}
HEADINGS = {
    "short": "Underdosing",
    "jars": "Against the jar tests",
    "record": "Against the plant's recorded dose",
}


@dataclass(frozen=True)
class Line:
    key: str  # of TEXTS
    values: Mapping[str, object] = field(default_factory=dict)

    def text(self, language: str = "en") -> str:
        values = dict(self.values)
        if "alarm" in values:
            values["alarm"] = advice.title_of(str(values["alarm"]), language)
        return translate(TEXTS[self.key], language).format(**values)


@dataclass(frozen=True)
class Shortfall:
    """A jar test at which the board, with the earlier tests, would have underdosed."""

    unix_s: float
    turbidity: float | None
    jar_mg_l: float
    board_mg_l: float


@dataclass(frozen=True)
class Readiness:
    """In the order in which it is shown. A verdict is None where there are too few rows."""

    about: list[Line]
    underdosing: list[Line]
    shortfalls: list[Shortfall]  # the worst first
    jars: Verdict | None
    record: Verdict | None
    missing: list[Line]
    notes: list[str]  # from reading the plant's record

    @property
    def ready(self) -> bool:
        return not self.missing

    @property
    def conclusion(self) -> Line:
        if self.missing:
            return Line("not ready")
        alone = self.jars and self.jars.level == "good" and verdict.CORRECTED in self.jars.scores
        return Line("ready" if alone else "ready with tests")


def readiness(backup: Backup, record: DoseRecord | None = None) -> Readiness:
    evidence = Evidence.of(backup)
    tests, history = evidence.jar_tests, evidence.history
    calendar = Calendar.of(evidence.settings)
    days, shadow_days = (
        len(set(map(calendar.date_of, rows["time"])))
        for rows in (history, history[history["mode"] == SHADOW])
    )
    has_model = evidence.base.name == "model"
    about = [Line("simulated")] * backup.simulated
    about.append(Line("model", {"name": _model_name(backup)}) if has_model else Line("chart"))
    about.append(Line("span", {"days": days, "shadow": shadow_days, "tests": len(tests)}))
    if evidence.other_tests:
        about.append(Line("other tests", {"count": evidence.other_tests}))

    jars, shortfalls = _judge_tests(evidence), _shortfalls(tests)
    underdosing = list(_underdosing("short jars", tests, "corrected_mg_l", "dose"))
    missing = list(_faults_at_tests(jars, len(shortfalls), len(tests), has_model))
    recorded, notes = None, list[str]()
    if record:
        pairs, notes = evidence.beside(record)
        pairs = pairs[pairs[RECORDED] > 0]
        recorded = _judge_record(pairs, evidence.base.inputs)
        underdosing += _underdosing("short record", pairs, FED, RECORDED)
        if len(pairs):
            means = {"board": f"{pairs[FED].mean():.3g}", "plant": f"{pairs[RECORDED].mean():.3g}"}
            about.append(Line("means", means))
        if not recorded:
            missing.append(Line("overlap", {"rows": len(pairs), "least": LEAST_ROWS}))
        elif _underdoses(recorded):
            missing.append(Line("below record"))
    else:
        about.append(Line("no record"))
    missing += _uncovered(evidence, days)
    missing += [Line("call", {"alarm": name}) for name in backup.state.get("calls", ())]
    about += [] if missing else [Line("why")]
    return Readiness(about, underdosing, shortfalls, jars, recorded, missing, notes)


def _model_name(backup: Backup) -> str:
    table_id = backup.state["table"]
    name = backup.state.get("models", {}).get(table_id, [None])[0]
    return f"{printable(name)} ({table_id})" if name else table_id


def _judge_tests(evidence: Evidence) -> Verdict | None:
    """By what the board foresaw at each test, before it knew the result."""
    tests, inputs = evidence.jar_tests, list(evidence.base.inputs)
    if len(tests) < LEAST_ROWS:
        return None
    time = (1000 * tests["time"].to_numpy()).astype("datetime64[ms]")
    samples = Samples(DOSE, inputs, tests[inputs].to_numpy(), tests["dose"].to_numpy(), time)
    every = np.arange(len(samples))
    rivals = Splits(samples, [(every, every)]).rivals(Options())
    predicted = {
        verdict.MODEL: tests["model_mg_l"].to_numpy(),
        verdict.CORRECTED: tests["corrected_mg_l"].to_numpy(),
        verdict.FIXED: rivals[verdict.FIXED],
        verdict.LINE: rivals[verdict.LINE],
        verdict.REPEATED: tests["last_mg_l"].fillna(rivals[verdict.FIXED][0]).to_numpy(),
    }
    own_name = verdict.NAMES[verdict.MODEL]
    if evidence.base.name == "chart":  # it is only where the board started
        predicted[verdict.MODEL], own_name = predicted.pop(verdict.CORRECTED), verdict.LEARNED_NAME
    judged = verdict.judge(verdict.Trial(samples, predicted, DOSE_UNIT, True, "recorded"))
    # Its opening sentence says whether the model may dose, which the whole trial decides here.
    return replace(judged, sentences=judged.sentences[1:], own_name=own_name)


def _judge_record(pairs: pd.DataFrame, inputs: tuple[str, ...]) -> Verdict | None:
    """Only for falling short. A plant that never changes its dose is no measure of skill."""
    fed, recorded, at_s = (pairs[name].to_numpy() for name in (FED, RECORDED, "time"))
    judged = judge_recorded(fed, recorded, {n: pairs[n].to_numpy() for n in inputs}, at_s)
    return judged and replace(
        judged,
        sentences=[s for s in judged.sentences if s.key.startswith(("underdoses", "storms"))],
        scores={verdict.MODEL: judged.scores[verdict.MODEL]},
    )


def _underdoses(judged: Verdict) -> bool:
    return any(sentence.key.startswith("underdoses") for sentence in judged.sentences)


def _shortfalls(tests: pd.DataFrame) -> list[Shortfall]:
    short = tests[tests["corrected_mg_l"] < UNDERDOSE * tests["dose"]]
    found = [
        Shortfall(test["time"], test.get("turbidity"), test["dose"], test["corrected_mg_l"])
        for test in short.to_dict("records")
    ]
    return sorted(found, key=lambda each: each.board_mg_l / each.jar_mg_l)


def _underdosing(key: str, rows: pd.DataFrame, given: str, needed: str) -> Iterator[Line]:
    if rows.empty:
        return
    short = (rows[given] < UNDERDOSE * rows[needed]).to_numpy()
    yield Line(key, {"count": short.sum(), "rows": len(short)})
    if "turbidity" in rows and (storms := storm_rows(rows["turbidity"].to_numpy())).any():
        yield Line("short storms", {"count": short[storms].sum(), "rows": storms.sum()})


def _faults_at_tests(
    jars: Verdict | None, short: int, tests: int, has_model: bool
) -> Iterator[Line]:
    if not jars:
        return
    # Jar tests cannot make up for a model that falls short, since a storm arrives before its test.
    if short > MOST_SHORT * tests or _underdoses(jars):
        yield Line("underdoses" if has_model else "underdoses untrained")
    elif jars.level == "poor" and has_model:
        yield Line("unfit")


def _uncovered(evidence: Evidence, days: int) -> Iterator[Line]:
    tests, history = evidence.jar_tests, evidence.history
    if days < LEAST_DAYS:
        yield Line("days", {"days": days, "least": LEAST_DAYS})
    if len(tests) < LEAST_ROWS:
        yield Line("tests", {"tests": len(tests), "least": LEAST_ROWS})
    if (ntu := _storm_ntu(evidence)) is not None:
        stormy = int((tests["turbidity"] >= ntu).sum())
        if stormy < LEAST_STORM_TESTS:
            yield Line("storm", {"tests": stormy, "least": LEAST_STORM_TESTS, "ntu": f"{ntu:g}"})
    blind = history["source"].isin(["hold", "fallback", "jar"]).mean()
    if blind > MOST_BLIND:
        yield Line("blind", {"share": f"{blind:.0%}"})


def _storm_ntu(evidence: Evidence) -> float | None:
    """Well above the usual water, but within reach of a source that has never had a storm."""
    base = evidence.base
    if base.turbidity_at is None or (seen := evidence.history["turbidity"].dropna()).empty:
        return None
    usual, highest = float(seen.median()), base.highs[base.turbidity_at]
    if base.name == "chart":  # which may be of the usual water alone
        highest = max(highest, float(seen.max()))
    return float(f"{min(STORM_FACTOR * usual, sqrt(max(usual * highest, 0))):.2g}")
