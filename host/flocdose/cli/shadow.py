"""flocdose shadow"""

from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port
from flocdose.cli.reading import Time, reads_records, show_notes
from flocdose.cli.stored import BackupFile, Language, stored
from flocdose.errors import InputError
from flocdose.records.options import ReadOptions


@reads_records
def command(
    record: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[RECORD...]", help="The plant's own log of the dose that it fed."),
    ] = None,
    port: Port = None,
    backup: BackupFile = None,
    dose: Annotated[
        str, typer.Option(metavar="COLUMN", help="The record's column of doses, in mg/L.")
    ] = "dose",
    time: Time = None,
    language: Language = None,
    *,
    options: ReadOptions,
) -> None:
    """Judge whether the model on a board is ready for Auto.

    It is judged against the jar tests entered since it went on the board, and against the plant's
    own record if you give one. The last lines say that it is ready, or what is still missing.
    """
    from flocdose.jobs.backups import take
    from flocdose.shadow.evidence import DoseRecord
    from flocdose.shadow.readiness import readiness
    from flocdose.shadow.text import lines

    if time and not record:
        raise InputError("--time names a column of the plant's record. Give that file too.")
    plants = DoseRecord(record, dose, time or ["time"], options) if record else None
    board = stored(port, backup, take)
    found = readiness(board, plants)
    assert board.settings, "a board with none has nothing to judge"
    show_notes([*found.notes, *lines(found, board.settings, language)])
