"""flocdose train"""

from pathlib import Path
from typing import Annotated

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
from flocdose.saving import refuse_overwrite


@reads_records
def command(
    data: Data,
    target: Annotated[str, typer.Option(metavar="[NAME=]COLUMN")],
    output: Annotated[Path, typer.Option("-o", "--output", metavar="MODEL.json")],
    inputs: Inputs = None,
    time: Time = None,
    method: str = "auto",
    basis: str | None = None,
    *,
    options: ReadOptions,
) -> None:
    """Learn the dose from a plant's records."""
    from flocdose.learn.options import Options
    from flocdose.learn.training import train
    from flocdose.model.files import save
    from flocdose.records import read

    refuse_overwrite(output, data)
    name, column = named_column(target, DOSE)
    columns = named_columns(inputs)
    records = read(data, columns | {name: column}, time=time or (), options=options)
    with progress("Training") as advance:
        result = train(records, name, list(columns), Options(method=method, basis=basis), advance)
    save(result.model, output)
    show_notes([*result.notes, result.verdict, f"Wrote {output}."])
