"""flocdose predict"""

from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.reading import Data, Inputs, Jar, Time, named_columns, reads_records, show_notes
from flocdose.records.options import ReadOptions
from flocdose.saving import refuse_overwrite


@reads_records
def command(
    model_file: Annotated[Path, typer.Argument(metavar="MODEL.json", help="A trained model.")],
    data: Data,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="OUT.csv", help="The file to write.")
    ],
    inputs: Inputs = None,
    time: Time = None,
    jar: Jar = None,
    row_hours: Annotated[
        float | None,
        typer.Option(
            metavar="HOURS", help="The time between undated rows. Default: the model's own."
        ),
    ] = None,
    compiled: Annotated[
        bool, typer.Option("--compiled", help="Go through the board's integer kernel.")
    ] = False,
    *,
    options: ReadOptions,
) -> None:
    """Write a model's prediction for each row of a file."""
    from flocdose.learn import prediction
    from flocdose.model.files import load
    from flocdose.records import write_csv

    refuse_overwrite([output], [model_file, *data])
    model = load(model_file)
    records = prediction.read_for(model, data, named_columns(inputs), time or (), jar, options)
    interval_s = None if row_hours is None else 3600 * row_hours
    frame, notes = prediction.predict(model, records, compiled=compiled, row_interval_s=interval_s)
    write_csv(frame, output)
    show_notes([*records.notes, *notes, f"Wrote {len(frame):,} rows to {output}."])
