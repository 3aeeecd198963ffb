"""The options that every command which reads records shares.

@reads_records
def command(data: Data, inputs: Inputs = None, time: Time = None, *, options: ReadOptions):
    from flocdose.records import read

    records = read(data, named_columns(inputs), time=time or (), options=options)
    show_notes(records.notes)
"""

import atexit
import functools
import gc
import inspect
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, cast

import typer

from flocboard.quantities import DOSE, QUANTITIES
from flocdose.errors import InputError
from flocdose.records.options import DateOrder, DecimalMark, ReadOptions

Data = Annotated[
    list[Path],
    typer.Argument(metavar="DATA...", help="CSV, TSV, JSON Lines, xlsx, xls or ods files."),
]
Inputs = Annotated[
    list[str] | None,
    typer.Option(
        "--input",
        metavar="NAME[=COLUMN]",
        help="A reading and the column or tag that holds it; give one for each. These names carry "
        f"a unit and a plausible range: {', '.join(QUANTITIES)}.",
    ),
]
Time = Annotated[
    list[str] | None,
    typer.Option(
        "--time",
        metavar="COLUMN",
        help="The column of dates and times. Give it twice if they are apart.",
    ),
]
Jar = Annotated[
    str | None,
    typer.Option(
        "--jar",
        metavar="COLUMN",
        help="A column with a jar test's dose on some rows. Each corrects later rows only.",
    ),
]


class _Order(StrEnum):
    dmy = "dmy"
    mdy = "mdy"
    ymd = "ymd"


class _Mark(StrEnum):
    point = "point"
    comma = "comma"


def _read_options(
    date_order: Annotated[
        _Order | None,
        typer.Option(case_sensitive=False, help="How to read 01/02/03, if the file cannot tell."),
    ] = None,
    decimal: Annotated[
        _Mark | None,
        typer.Option(case_sensitive=False, help="The decimal mark, if the file cannot tell."),
    ] = None,
    unit: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME=UNIT", help="A column's unit, such as conductivity=mS/cm."),
    ] = None,
    sheet: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A sheet to read. Default: all that have the columns."),
    ] = None,
    time_zone: Annotated[
        str | None,
        typer.Option(
            metavar="ZONE",
            help="The zone of a clock that follows daylight saving, such as Europe/Paris.",
        ),
    ] = None,
    encoding: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The text encoding, if headings come out garbled."),
    ] = None,
    time_format: Annotated[
        str | None,
        typer.Option(
            metavar="FORMAT",
            help='A rare spelling of the time, in strftime codes, such as "%d%m%y %H%M".',
        ),
    ] = None,
    max_age: Annotated[
        float | None,
        typer.Option(
            metavar="MINUTES",
            help="For a historian's tags: how old a reading may be and still be joined to a row. "
            "Default: three of its usual intervals.",
        ),
    ] = None,
) -> ReadOptions:
    for given in unit or ():
        if "=" not in given:
            raise InputError(f"--unit {given} needs a name too, as in --unit conductivity=mS/cm.")
    return ReadOptions(
        date_order=cast(DateOrder | None, date_order and date_order.value),
        decimal=cast(DecimalMark | None, decimal and decimal.value),
        units=named_columns(unit, "--unit"),
        sheets=tuple(sheet or ()),
        time_zone=time_zone,
        encoding=encoding,
        time_format=time_format,
        max_age_s=None if max_age is None else 60 * max_age,
    )


def reads_records(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command the options about files, which reach it as `options: ReadOptions`."""
    shared = inspect.signature(_read_options).parameters
    own = inspect.signature(command, eval_str=True).parameters
    parameters = [own[name] for name in own if name != "options"]
    parameters += [each.replace(kind=each.KEYWORD_ONLY) for each in shared.values()]

    @functools.wraps(command)
    def wrapper(**given: Any) -> None:
        _collect_less_garbage()
        options = _read_options(**{name: given.pop(name) for name in shared})
        command(**given, options=options)

    wrapper.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    wrapper.__annotations__ = {each.name: each.annotation for each in parameters}
    return wrapper


@functools.cache
def _collect_less_garbage() -> None:
    """The numerical libraries load many objects that live to the end of the process.

    Searching them for garbage, as they load and again at exit, took a quarter of a short command.
    """
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)


def named_column(given: str, default_name: str | None = None) -> tuple[str, str]:
    """Split NAME=COLUMN. A bare COLUMN takes `default_name`, or else is its own name."""
    name, equals, column = (part.strip() for part in given.partition("="))
    if not name or (equals and not column):
        raise InputError(f"'{given}' should be NAME=COLUMN, such as turbidity=NTU.")
    if not equals:
        name, column = default_name or name, name
    known = name.lower().replace("color", "colour")
    return (known if known in QUANTITIES or known == DOSE else name), column


def named_columns(given: Iterable[str] | None, option: str = "--input") -> dict[str, str]:
    """Columns by name, in the order given."""
    columns: dict[str, str] = {}
    for name, column in map(named_column, given or ()):
        if name in columns:
            raise InputError(f"{option} gives {name} twice. Keep one, or name them differently.")
        columns[name] = column
    return columns


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        print(note)
