"""What the commands that learn from records share: the target, and reading rows to learn from."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from flocboard.quantities import DOSE
from flocdose.cli.reading import named_column, named_columns
from flocdose.cli.terminal import number
from flocdose.errors import InputError
from flocdose.records.options import ReadOptions

if TYPE_CHECKING:
    from flocdose.model.sugeno import Model
    from flocdose.records import Records

Target = Annotated[
    str,
    typer.Option(
        metavar="[NAME=]COLUMN",
        help="What to learn. Without a name it is the coagulant dose in mg/L. Other names: pac, "
        "flocculant, ph_regulator, best_ph, do, bod5 or your own.",
    ),
]
Basis = Annotated[
    str | None,
    typer.Option(metavar="product|dry|metal", help="What the recorded doses are mg/L of."),
]
Kind = Annotated[
    str | None,
    typer.Option(
        metavar="coagulant|chemical|estimate", help="What the target is, if its name does not say."
    ),
]
Steps = Annotated[
    str | None,
    typer.Option(metavar="A,B,C", help="Round the result up to the next of these steps."),
]
AllowFalling = Annotated[
    bool, typer.Option("--allow-falling", help="Let a coagulant dose fall as turbidity rises.")
]
Settled = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[DOSE=]COLUMN",
        help="The settled turbidity in a jar-test sheet or a log. Where each dose has a column of "
        "its own, give each as DOSE=COLUMN.",
    ),
]
SettledMax = Annotated[
    float | None,
    typer.Option(metavar="NTU", help="Learn the lowest dose that settled to this or less."),
]
Sample = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="Which jars belong to one sample. Default: adjacent rows of the same water and time.",
    ),
]


def parse_steps(steps: str | None) -> tuple[float, ...]:
    return tuple(
        number("--steps", step.strip()) for step in (steps or "").split(",") if step.strip()
    )


def read_examples(
    data: Sequence[Path],
    target: str,
    inputs: list[str] | None,
    time: list[str] | None,
    options: ReadOptions,
    *,
    settled: list[str] | None = None,
    settled_max: float | None = None,
    sample: str | None = None,
    kind: str | None = None,
) -> tuple["Records", str, list[str]]:
    """The records, the target's name and the inputs' names."""
    from flocdose.learn.options import Options
    from flocdose.learn.outputs import kind_of
    from flocdose.records import jar_sheets, read

    name, column = named_column(target, DOSE)
    columns = named_columns(inputs)
    names = list(columns)
    if not names:
        raise InputError("Give at least one input, such as --input turbidity=COLUMN.")
    if name in columns:
        raise InputError(
            f"{name} names both the target and an input. Rename one, as in --target "
            f"best_{name}={column}."
        )
    if column.casefold() in map(str.casefold, columns.values()):
        raise InputError(f"The column {column} is both the target and an input. Leave one out.")
    if bool(settled) != (settled_max is not None) or (sample and not settled):
        raise InputError("Give --settled COLUMN and --settled-max NTU together.")
    is_dose = (kind or kind_of(name, Options())) != "estimate"
    wanted, doses = _sheet_columns(settled or [], sample)
    if taken := set(wanted) & {name, *names}:
        raise InputError(f"--settled needs the name {taken.pop()} for itself. Choose another.")
    wanted = columns | wanted | ({} if doses else {name: column})
    text = [jar_sheets.SAMPLE] if sample else []
    records = read(data, wanted, time=time or (), text=text, options=options)
    if settled_max is None:
        if is_dose:
            jar_sheets.refuse_raw_sheet(records, name, names)
    elif doses:
        records = jar_sheets.best_columns(records, name, doses, settled_max)
    else:
        records = jar_sheets.best_jars(records, name, names, settled_max, is_dose=is_dose)
    return records, name, names


def save_model(model: "Model", time: list[str] | None, path: Path) -> None:
    """With the columns of its times, where `predict --jar` will look for a test's age."""
    from flocdose.model import files

    files.save(replace(model, made={**model.made, "time_columns": time or []}), path)


def _sheet_columns(
    settled: list[str], sample: str | None
) -> tuple[dict[str, str], dict[str, float]]:
    """The extra columns to read, by name, and the dose of each that is for one dose."""
    from flocdose.records.jar_sheets import SAMPLE, SETTLED

    if len(settled) == 1:
        return {SETTLED: settled[0]} | ({SAMPLE: sample} if sample else {}), {}
    if not all("=" in given for given in settled):
        raise InputError("With several --settled columns, give each as DOSE=COLUMN.")
    by_dose = named_columns(settled, "--settled")
    return (
        {f"{SETTLED} at {dose}": column for dose, column in by_dose.items()},
        {f"{SETTLED} at {dose}": number("--settled", dose) for dose in by_dose},
    )
