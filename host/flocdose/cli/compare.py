"""flocdose compare"""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flocboard.quantities import DOSE
from flocdose.cli.reading import (
    Data,
    Inputs,
    Time,
    named_column,
    named_columns,
    reads_records,
    show_notes,
)
from flocdose.cli.terminal import progress
from flocdose.records.options import ReadOptions
from flocdose.saving import refuse_overwrite, save

if TYPE_CHECKING:
    pass


class Split(StrEnum):
    time = "time"
    random = "random"


@reads_records
def command(
    data: Data,
    target: Annotated[str, typer.Option(metavar="[NAME=]COLUMN")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="REPORT.html")],
    inputs: Inputs = None,
    time: Time = None,
    method: list[str] | None = None,
    split: Split = Split.time,
    seed: int = 0,
    *,
    options: ReadOptions,
) -> None:
    """Rank every training method on the same rows, and report on the best."""
    from flocdose.learn.compare import compare
    from flocdose.learn.methods import METHODS
    from flocdose.learn.options import Options
    from flocdose.learn.samples import Samples
    from flocdose.records import read
    from flocdose.report.training import comparison_report

    refuse_overwrite(output, data)
    name, column = named_column(target, DOSE)
    columns = named_columns(inputs)
    records = read(data, columns | {name: column}, time=time or (), options=options)
    samples = Samples.of(records, name, list(columns))
    with progress("Comparing") as advance:
        result = compare(
            samples,
            method or list(METHODS),
            Options(),
            seed if split == "random" else None,
            advance,
        )
    save(output, comparison_report(result))
    show_notes(
        [
            *result.training.notes,
            *(f"{e.name} {e.overall.mae:.3f} {e.seconds}" for e in result.entries),
            result.training.verdict,
        ]
    )
