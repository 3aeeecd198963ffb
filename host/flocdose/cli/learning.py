"""The options that the commands which learn from records share."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from flocboard.quantities import DOSE
from flocdose.cli.reading import named_column, named_columns
from flocdose.cli.terminal import number
from flocdose.errors import InputError

if TYPE_CHECKING:
    from flocdose.learn.options import Options
    from flocdose.learn.sources import Source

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
Zeros = Annotated[
    str,
    typer.Option(
        metavar="auto|keep|drop",
        help="A coagulant's doses of zero. auto leaves them out as a stopped plant's, unless the "
        "plant plainly doses nothing in clear water.",
    ),
]
Flow = Annotated[
    str | None,
    typer.Option(
        metavar="COLUMN",
        help="The plant's flow. Rows with none are left out. Default: a column headed flow.",
    ),
]
Simulated = Annotated[
    bool, typer.Option("--simulated", help="Also learn from rows that a simulator made.")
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
BasinM3 = Annotated[
    float | None,
    typer.Option(
        metavar="M3",
        help="The water between the dosing point and the --settled probe. With it, the dose that "
        "each water needed is worked out from how it settled.",
    ),
]
BasinHours = Annotated[
    float | None,
    typer.Option(metavar="HOURS", help="The same, as the time that it takes at the usual flow."),
]


def options_of(steps: str | None = None, **given: Any) -> "Options":
    """The words among them may be in any letter case."""
    from flocdose.learn.options import Options

    given |= {k: v.lower() for k, v in given.items() if isinstance(v, str) and k != "unit"}
    return Options(**given, steps=parse_steps(steps))


def parse_steps(steps: str | None) -> tuple[float, ...]:
    return tuple(
        number("--steps", step.strip()) for step in (steps or "").split(",") if step.strip()
    )


def parse_sets(sets: str | None) -> list[int] | None:
    if sets is not None and not re.fullmatch(r" *[0-9]{1,9}( *[, x] *[0-9]{1,9})* *", sets):
        raise InputError(
            f"--sets must be a count, or one for each input such as 2,3,2, not {sets}."
        )
    return None if sets is None else [int(count) for count in re.findall("[0-9]+", sets)]


def source_of(
    data: Sequence[Path],
    target: str,
    inputs: list[str] | None,
    time: list[str] | None,
    settled: list[str] | None = None,
    basin_m3: float | None = None,
    basin_hours: float | None = None,
    **given: Any,
) -> "Source":
    from flocdose.learn.passage import Basin
    from flocdose.learn.sources import Source

    if basin_m3 is not None or basin_hours is not None:
        given["basin"] = Basin(basin_m3, basin_hours)
    name, column = named_column(target, DOSE)
    columns = named_columns(inputs)
    return Source(data, column, columns, time or (), name, settled=_settled(settled), **given)


def _settled(given: list[str] | None) -> str | dict[float, str] | None:
    if not given or len(given) == 1:
        return given[0] if given else None
    if not all("=" in each for each in given):
        raise InputError("With several --settled columns, give each as DOSE=COLUMN.")
    by_dose = named_columns(given, "--settled")
    return {number("--settled", dose): column for dose, column in by_dose.items()}
