import sys
import time
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from flocdose.cli.board import Port, Yes, connect
from flocdose.cli.terminal import confirm, progress
from flocdose.saving import ROWS, refuse_other_kind, refuse_overwrite, save
from flocdose.typed import within
from flocdose.wording import counted


class Log(StrEnum):
    HISTORY = "history"
    EVENTS = "events"
    JARS = "jars"
    DAYS = "days"


def command(
    log: Annotated[
        Log, typer.Argument(case_sensitive=False, metavar="[history|events|jars|days]")
    ] = Log.HISTORY,
    port: Port = None,
    out: Annotated[
        Path | None,
        typer.Option("--out", "--output", "-o", metavar="OUT.csv", help="Default: the screen."),
    ] = None,
    days: Annotated[
        str | None, typer.Option(metavar="N", help="Only the last this many days that it has.")
    ] = None,
    backup: Annotated[
        Path | None, typer.Option(metavar="FILE.zip", help="Read a backup instead of a board.")
    ] = None,
    yes: Yes = False,
) -> None:
    """Download a board's log as CSV.

    History, the default, has readings, doses and totals every 15 minutes. Events are boots, alarms
    and changes, each change with its old and new value and where it came from.
    Jars are the jar tests with their water, ready for `flocdose train`. Days are the
    totals of each of the plant's days.
    """
    from flocdose.jobs import backups
    from flocdose.logbook import exports, logs

    last_s = None if days is None else 86400 * within(days, 0, 36500, "--days")
    if out:
        refuse_overwrite([out], [backup])
        refuse_other_kind(out, ROWS)
    if backup:
        stored = backups.load(backup)
        now_s = stored.state["unix_s"] or time.time()
    else:
        with connect(port) as client, progress("Downloading") as advance:
            stored, now_s = logs.download(client, [log], advance), client.board_time()
    rows = exports.stored_rows(stored, log, 0 if last_s is None else now_s - last_s)
    text = exports.csv_text(rows)
    if out:
        out = _write(out, text, yes, log == Log.DAYS)
        print(f"Wrote {counted(len(rows), 'row')} to {out}.")
    else:
        sys.stdout.write(text)
    if damaged := logs.damaged_lines(stored, log):
        print(f"Left out {counted(damaged, 'damaged line')} of the log.", file=sys.stderr)
    if untimed := sum(row.get("time", "") is None for row in rows):
        print(
            f"The time of {counted(untimed, 'row')} is unknown: no computer was connected between "
            "two restarts. The columns boot and uptime_s give their order.",
            file=sys.stderr,
        )


def _write(out: Path, text: str, yes: bool, by_date: bool) -> Path:
    """A day's row grows until the day is over, so it is known by its date."""

    def rows(data: bytes) -> set[bytes]:
        return {line.partition(b",")[0] if by_date else line for line in data.splitlines()[1:]}

    if out.is_file() and (lost := rows(out.read_bytes()) - rows(text.encode())):
        confirm(f"{out} has {counted(len(lost), 'row')} that would be lost.", yes)
    return save(out, text)
