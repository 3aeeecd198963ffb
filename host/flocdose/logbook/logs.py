"""A board's logs as rows with Unix times, in the standard units."""

import json
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from flocboard.requests.entries import SAME_SAMPLE_S
from flocdose.jobs.backups import Backup, take
from flocdose.link.client import Client
from flocdose.progress import Progress, silent

Row = dict[str, Any]

_LATEST_S = 1e10  # no stamp is larger
_LARGEST = 1e15  # nor is any reading or total


def _sane(kind: type, text: str) -> float:
    if not abs(value := kind(text)) < _LARGEST:
        raise ValueError(text)
    return value


_DECODER = json.JSONDecoder(
    parse_int=partial(_sane, int),
    parse_float=partial(_sane, float),
    parse_constant=partial(_sane, float),
)


def download(
    client: Client, logs: Sequence[str], progress: Progress = silent, known: Backup | None = None
) -> Backup:
    """As much of a backup as `timed_rows` needs for these logs."""
    return take(client, progress, (*logs, "events", "settings"), known)


def timed_rows(backup: Backup, log: str, since_unix_s: float = 0) -> list[Row]:
    """Oldest first. A row has a time if the board learned it at any moment of the same boot."""
    rows = [row for row in _lines(backup, log) if row]
    if untimed := [row for row in rows if not row["time"]]:
        booted_s = {
            row["boot"]: row["time"] - row["uptime_s"]
            for row in _lines(backup, "")
            if row and row["time"]
        }
        for row in untimed:
            if row["boot"] in booted_s:
                row["time"] = booted_s[row["boot"]] + row["uptime_s"]
    if log == "jars":
        rows = _without_replaced(rows)
    # A row of unknown time is wanted if it comes after one that is too old.
    old = [at for at, row in enumerate(rows) if row["time"] and row["time"] < since_unix_s]
    last_old = old[-1] if old else -1
    return [
        row
        for at, row in enumerate(rows)
        if (row["time"] >= since_unix_s if row["time"] else at > last_old)
    ]


def damaged_lines(backup: Backup, log: str) -> int:
    """How many lines `timed_rows` leaves out, such as one that a power cut left unfinished."""
    return sum(row is None for row in _lines(backup, log))


def _lines(backup: Backup, log: str) -> Iterator[Row | None]:
    """The rows of each file whose name starts with `log`, and None for each damaged line."""
    for name, data in sorted(backup.files.items()):
        if not (name.startswith(log) and name.endswith(".log")):
            continue
        columns: list[str] = []
        for line in filter(None, data.splitlines()):
            try:
                item = _DECODER.decode(line.decode())
            except (ValueError, RecursionError):
                item = None
            if line.startswith(b"{"):
                # Under a damaged heading, no value can be given its name.
                columns = _columns(item)
                if not columns:
                    yield None
            else:
                yield _row(columns, item)


def _columns(item: Any) -> list[str]:
    names = item and item.get("columns")
    return names if isinstance(names, list) and all(type(name) is str for name in names) else []


def _row(columns: list[str], item: Any) -> Row | None:
    if not isinstance(item, list) or len(item) != len(columns):
        return None
    row = dict(zip(columns, item, strict=True))
    stamp = [row.get(name, "") for name in ("time", "boot", "uptime_s")]
    return row if all(map(is_stamp, [stamp[0] or 0, *stamp[1:]])) and "time" in row else None


def is_stamp(value: Any) -> bool:
    return type(value) is int and abs(value) < _LATEST_S


def _without_replaced(rows: list[Row]) -> list[Row]:
    def apart_s(one: Row, other: Row) -> float:
        if one["boot"] == other["boot"]:
            return abs(one["uptime_s"] - other["uptime_s"])
        return abs(one["time"] - other["time"]) if one["time"] and other["time"] else float("inf")

    kept: list[Row] = []
    for row in rows:
        if row.pop("replaces", 0):
            kept = [old for old in kept if apart_s(old, row) > SAME_SAMPLE_S]
        kept.append(row)
    return kept
