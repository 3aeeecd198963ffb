"""flocdose train"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flocdose.cli import learning
from flocdose.cli.reading import Data, Inputs, Time, reads_records, show_notes
from flocdose.cli.terminal import progress
from flocdose.records.options import ReadOptions
from flocdose.saving import refuse_overwrite, save
from flocdose.wording import counted

if TYPE_CHECKING:
    from flocdose.model.sugeno import Model


def _option(metavar: str, text: str) -> Any:
    return typer.Option(metavar=metavar, help=text, show_default=False)


@reads_records
def command(
    data: Data,
    target: learning.Target,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="MODEL.json", help="The file to write.")
    ],
    inputs: Inputs = None,
    time: Time = None,
    report: Annotated[Path | None, _option("FILE.html", "Also write a report with plots.")] = None,
    basis: learning.Basis = None,
    steps: learning.Steps = None,
    kind: learning.Kind = None,
    output_unit: Annotated[str | None, _option("UNIT", "The unit of a target of your own.")] = None,
    allow_falling: learning.AllowFalling = False,
    zeros: learning.Zeros = "auto",
    flow: learning.Flow = None,
    simulated: learning.Simulated = False,
    settled: learning.Settled = None,
    settled_max: learning.SettledMax = None,
    sample: learning.Sample = None,
    basin_m3: learning.BasinM3 = None,
    basin_hours: learning.BasinHours = None,
    row_hours: Annotated[
        float | None, _option("HOURS", "The time between undated rows. Default: 24.")
    ] = None,
    method: Annotated[
        str,
        _option("NAME", "auto (the default), grid, subtractive, fcm, linear, pnn, mlp, deep-mlp."),
    ] = "auto",
    sets: Annotated[
        str | None, _option("N[,N...]", "grid: sets for every input, or for each in turn.")
    ] = None,
    rules: Annotated[int | None, _option("N", "fcm, pnn and the networks: rules.")] = None,
    shape: Annotated[str, _option("gauss|bell", "The shape of the sets.")] = "gauss",
    consequents: Annotated[str, _option("linear|constant", "What each rule gives.")] = "linear",
    tuner: Annotated[str, _option("lm|hybrid", "Levenberg-Marquardt, or Jang's rule.")] = "lm",
    epochs: Annotated[int | None, _option("N", "Epochs of tuning; 0 for none.")] = None,
    penalty: Annotated[float | None, _option("X", "The ridge penalty. Default: chosen.")] = None,
    radius: Annotated[float | None, _option("X", "subtractive: radius. Default: a sweep.")] = None,
    squash: Annotated[float, _option("X", "subtractive: squash factor. Default: 1.25.")] = 1.25,
    accept: Annotated[float, _option("X", "subtractive: accept ratio. Default: 0.5.")] = 0.5,
    reject: Annotated[float, _option("X", "subtractive: reject ratio. Default: 0.15.")] = 0.15,
    hidden: Annotated[int | None, _option("N", "mlp: hidden units. Default: a search.")] = None,
    *,
    options: ReadOptions,
) -> None:
    """Learn the dose, or another output, from a plant's records.

    The model is scored on the latest rows, which play no part in any choice, and is then made again
    from every row.
    """
    from flocdose.learn.training import train
    from flocdose.model import files

    refuse_overwrite([output, report], data)
    asked = learning.options_of(
        steps,
        method=method,
        kind=kind,
        basis=basis,
        zeros=zeros,
        shape=shape,
        consequents=consequents,
        tuner=tuner,
        sets=learning.parse_sets(sets),
        rules=rules,
        epochs=epochs,
        penalty=penalty,
        radius=radius,
        squash=squash,
        accept=accept,
        reject=reject,
        hidden=hidden,
        unit=output_unit,
        allow_falling=allow_falling,
        row_interval_s=None if row_hours is None else 3600 * row_hours,
    )
    source = learning.source_of(
        data,
        target,
        inputs,
        time,
        settled,
        basin_m3,
        basin_hours,
        settled_max=settled_max,
        sample=sample,
        flow=flow,
        simulated=simulated,
        reading=options,
    )
    with progress("Training") as advance:
        training = train(source, asked, advance)
    files.save(training.model, output)
    summary = _summary(training.model)
    show_notes([*training.notes, "", *summary, "", *training.verdict.lines(), f"Wrote {output}."])
    if report:
        from flocdose.report.training import training_report

        save(report, training_report(training))
        print(f"Wrote {report}.")


def _summary(model: "Model") -> list[str]:
    output = model.output
    unit = f" in {output.unit}" if output.unit else ""
    lines = [
        f"{output.name}{unit}: {counted(len(model.rules.weights), 'rule')} from "
        f"{model.made['rows']:,} rows, by {model.made['method']}. Trained ranges:",
        *(f"  {i.name} {i.low:.4g} to {i.high:.4g} {i.unit}".rstrip() for i in model.inputs),
    ]
    if output.rises_with:
        lines.append("The dose is never negative, and never falls as turbidity rises.")
    elif model.made["kind"] == "coagulant" and "turbidity" not in model.input_names:
        lines.append("No input is named turbidity, so the dose is not held to rise with it.")
    return lines
