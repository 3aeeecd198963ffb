"""The whole of a replay, from files to results, for the command line and the console."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from flocboard.contract.settings import Settings
from flocboard.quantities import COAGULANT, SETTLED
from flocdose.bench import on_board
from flocdose.bench.plant import sizing
from flocdose.bench.plant.treatment import Design, Plant
from flocdose.bench.plant.trial import MARGIN
from flocdose.bench.replay import replay
from flocdose.bench.summary import Summary
from flocdose.bench.trace import JAR, RECORDED, Candidate, Trace, bench_for, read_trace
from flocdose.bench.worth import Worth, worth
from flocdose.errors import InputError
from flocdose.link.client import Client
from flocdose.progress import Progress, silent
from flocdose.records import ReadOptions

Stage = Callable[[str], AbstractContextManager[Progress]]


@dataclass(frozen=True)
class ReplayJob:
    """The fields are the options of `flocdose replay`."""

    model: Path | None  # None for a site whose coagulant needs none
    traces: Sequence[Path]
    settings: Settings | None = None  # or else the bench site's
    inputs: Mapping[str, str] = field(default_factory=dict)
    time: Sequence[str] = ()
    also: Sequence[Path] = ()
    against: Path | None = None
    jar: str | None = None
    recorded: str | None = None
    fixed_mg_l: float | None = None
    plant: bool = False
    jar_curves: Path | None = None
    for_report: bool = False  # so a site with a trim is asked whether it is worth it
    options: ReadOptions = field(default_factory=ReadOptions)


@dataclass(frozen=True, eq=False)
class Replayed:
    summaries: list[Summary]  # the model's, then any other's
    worth: Worth | None = None
    board: on_board.BoardRun | None = None

    def notes(self) -> list[str]:
        """What was read and assumed."""
        return [*self.summaries[0].run.trace.notes, *self.summaries[0].notes()]

    def frame(self) -> pd.DataFrame:
        """The rows of the output file."""
        first, *others = (summary.run for summary in self.summaries)
        extra = self.board.columns() if self.board else {}
        for other in others:
            extra |= {f"other_{name}": values for name, values in other.main_columns().items()}
        return first.frame(extra)


def run_replay(
    job: ReplayJob, client: Client | None = None, stage: Stage = lambda _: nullcontext(silent)
) -> Replayed:
    """With a client, the trace also goes through that board, on the board's own settings."""
    asked_for_plant = job.plant or bool(job.jar_curves)
    if client and job.jar:
        raise InputError("A board takes no jar tests during a replay. Leave out --jar or --port.")
    if client and asked_for_plant:
        raise InputError("A board cannot dose a simulated plant. Leave out --plant or --port.")
    if job.recorded and job.fixed_mg_l:
        raise InputError("Usage is compared with one dose. Give --recorded or --fixed, not both.")
    settings = job.settings
    if not job.model and needs_model(settings):
        raise InputError(
            'Give a model before the trace, or a --site whose coagulant has follow = "learned".'
        )
    firsts = [[job.model] if job.model else [], *([[job.against]] if job.against else [])]
    candidates = [Candidate.load([*first, *job.also]) for first in firsts]
    if client:
        # A board rehearses with no trim, which recorded water could not answer anyway.
        settings = sizing.without_trim(on_board.board_settings(client, candidates[0], settings))
    trace = read_trace(
        job.traces,
        candidates,
        settings,
        given=job.inputs,
        time=job.time,
        doses={JAR: job.jar, RECORDED: job.recorded},
        options=job.options,
    )
    if asked_for_plant and "turbidity" not in trace.names:
        raise InputError("A simulated plant needs the raw water's turbidity, as a model's input.")
    settings = settings or bench_for(trace, candidates)

    # A trim with no settled water to follow would show nothing of what it does.
    has_trim = "trim" in settings and "turbidity" in trace.names
    on_plant = asked_for_plant or (has_trim and SETTLED not in trace.names)
    weigh = asked_for_plant or (has_trim and job.for_report)
    design = None
    if on_plant or weigh:
        design = plant_design(trace, candidates[0], settings, job.jar_curves)

    runs, found, board = [], None, None
    for candidate in candidates:
        with stage("Replaying") as progress:
            plant = Plant(design) if design and on_plant else None
            runs.append(replay(trace, candidate, settings, progress, plant))
    if design and weigh:
        with stage("Trying four ways of dosing") as progress:
            found = worth(trace, candidates[0], settings, design, job.fixed_mg_l, progress)
    if client:
        with stage("On the board") as progress:
            board = on_board.replay_on_board(client, runs[0], progress)
    return Replayed([Summary(run, job.fixed_mg_l) for run in runs], found, board)


def needs_model(settings: Settings | None) -> bool:
    """Whether the coagulant follows one, as it does on the bench site."""
    return not settings or settings["pumps"][COAGULANT]["follow"] == "model"


def plant_design(
    trace: Trace, candidate: Candidate, settings: Settings, jar_curves: Path | None = None
) -> Design:
    """A plant for the site, on which the trace's recorded doses, or the model's, have a margin."""
    doses = trace.rows.get(RECORDED, trace.rows.get(JAR))
    if doses is None or not (doses > 0).any():
        rows = trace.rows.index[:: 1 + len(trace) // sizing.SAMPLES]
        doses = pd.Series(np.nan, trace.rows.index)
        pump = settings["pumps"][COAGULANT]
        doses[rows] = candidate.doses(trace, rows, pump.get("output"))
        if "dose_chart" in pump and doses.isna().all():
            doses[:] = np.interp(trace.plausible("turbidity"), *np.transpose(pump["dose_chart"]))
    design = sizing.design_for(settings, jar_curves)
    return sizing.fitted(design, trace.plausible("turbidity"), doses.to_numpy() / MARGIN)
