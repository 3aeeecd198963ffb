"""The heavy jobs on models and sites. Each runs in the worker, and returns what a page can show."""

import math
import os
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING

from flocboard.contract.settings import Settings
from flocboard.quantities import DOSE
from flocdose.console.labels import LABELS
from flocdose.console.library import Library, Recipe
from flocdose.errors import InputError
from flocdose.language import LANGUAGES
from flocdose.message import Message, worded
from flocdose.progress import Progress

if TYPE_CHECKING:
    from flocdose.bench.scenario import Outcome
    from flocdose.bench.trace import Candidate
    from flocdose.console.preview import Preview
    from flocdose.jobs.backups import Backup


SAMPLE = "simulated-records.csv"


@dataclass(frozen=True)
class Needs:
    """What a site must have to run a model."""

    ranges: dict[str, tuple[float, float]]
    basis: str | None
    most_mg_l: float  # the highest dose at any corner of the ranges


@dataclass(frozen=True)
class Doses:
    """What a model alone gives for the water in the board's logs. NaN is where it cannot tell."""

    history: list[float]
    jars: list[float]


def previewed(path: Path, sheet: str, _progress: Progress) -> tuple[Path, "Preview"]:
    from flocdose.console.preview import preview

    return path, preview(path, sheet)


def sample_previewed(folder: Path, progress: Progress) -> tuple[Path, "Preview"]:
    from flocdose.bench import simulated
    from flocdose.records import write_csv

    write_csv(simulated.history(), path := folder / SAMPLE)
    return previewed(path, "", progress)


def trained(
    recipe: Recipe, folder: Path, logs: "Backup | None", library: Library, progress: Progress
) -> Path:
    """Train on the recipe's sheets in `folder`, and on the jar tests in `logs`. Keeps the model."""
    from flocdose.learn.options import Options
    from flocdose.learn.sources import Source
    from flocdose.learn.training import train
    from flocdose.logbook import exports
    from flocdose.model import files
    from flocdose.records import ReadOptions
    from flocdose.report.training import training_report

    sheets = [folder / name for name in recipe.sheets]
    tests = []
    logged = exports.stored_rows(logs, "jars") if logs else []
    # A test from before the plant changed what its mg/L are of may be out by a factor of 23.
    if rows := [row for row in logged if row.get("basis") in (None, recipe.options["basis"])]:
        tests.append(folder / "jar-tests-on-the-board.csv")
        tests[0].write_text(exports.csv_text(rows), encoding="utf-8")
    if not sheets + tests:
        raise InputError(Message("The board has no jar tests yet."))
    source = Source([*sheets, *tests], reading=ReadOptions(**recipe.reading), **recipe.source)
    training = train(source, Options(**recipe.options), progress)
    files.save(training.model, path := folder / f"{recipe.name}.json")
    place = f"{folder}{os.sep}"  # which is no concern of the reader's
    said = {
        language: {
            "verdict": [sentence.text(language) for sentence in training.verdict.sentences],
            "notes": [worded(text, language, LABELS).replace(place, "") for text in training.notes],
        }
        for language in LANGUAGES
    }
    about = {"said": said, "level": training.verdict.level, "scores": training.verdict.table()}
    return library.keep(path, about, recipe, training_report(training).replace(place, ""))


def opened(path: Path, library: Library, _progress: Progress) -> Path:
    """Keep a model that was made elsewhere, if it can go on a board."""
    from flocdose.compiler import compile_models
    from flocdose.model import files

    compile_models([files.load(path)])
    return library.keep(path)


def needs_of(path: Path) -> Needs:
    from flocdose.bench.trace import Candidate

    candidate = Candidate.load([path])
    outputs = {output.name: output for output in candidate.table.outputs}
    corners = product(*candidate.ranges.values())
    doses = _doses(candidate, [dict(zip(candidate.ranges, each, strict=True)) for each in corners])
    most_mg_l = max((dose for dose in doses if not math.isnan(dose)), default=0)
    return Needs(candidate.ranges, outputs[DOSE].basis if DOSE in outputs else None, most_mg_l)


def compared(
    path: Path, running: bytes, history: list[dict], jars: list[dict], _progress: Progress
) -> list[Doses]:
    from flocdose.bench.trace import Candidate

    candidates = [Candidate.load([path]), Candidate("", running, {})]
    if any(DOSE not in [output.name for output in each.table.outputs] for each in candidates):
        raise InputError(Message("Only models of the coagulant dose can be compared."))
    return [Doses(_doses(each, history), _doses(each, jars)) for each in candidates]


def rehearsed(
    settings: Settings, table: bytes | None, progress: Progress
) -> list[tuple[str, "Outcome"]]:
    """The title and the outcome of each scenario of the commissioning set."""
    from flocdose.bench import scenario, scenario_file
    from flocdose.bench.trace import Candidate

    paths = sorted(scenario_file.SHIPPED.glob("*.toml"))
    candidate = Candidate("", table, {})
    outcomes = []
    for each in map(scenario_file.load, paths):
        outcomes.append((each.title, scenario.run(each, candidate, settings, None)))
        progress(len(outcomes) / len(paths))
    return outcomes


def wiring_sheet(settings: Settings, language: str, _progress: Progress) -> str:
    from flocdose.wiring_sheet import html

    return html(settings, language)


def _doses(candidate: "Candidate", waters: list[dict]) -> list[float]:
    import pandas as pd

    from flocdose.bench.trace import Trace

    if not waters:
        return []
    frame = pd.DataFrame(waters).reindex(columns=list(candidate.ranges)).astype(float)
    trace = Trace.of(frame.assign(time=pd.to_datetime(frame.index, unit="h")))
    return candidate.doses(trace, trace.rows.index, DOSE)
