"""A log file that grows a row at a time, as CSV or as JSON Lines."""

import json
from itertools import count
from pathlib import Path
from typing import Any

from flocdose.records.writer import csv_line


def append(path: Path, row: dict[str, Any]) -> Path:
    """Add a row, and return the file that took it. Nothing already written is ever lost.

    A CSV that has other columns is left alone, for NAME-2.csv and so on.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix.lower() in (".jsonl", ".ndjson", ".json"):
        start, line = "", json.dumps(row) + "\n"
    else:
        start, line = csv_line(row), csv_line(row.values())
    for number in count(1):
        target = path if number == 1 else path.with_stem(f"{path.stem}-{number}")
        with target.open("a+b") as file:
            if not file.tell():
                file.write((start + line).encode())
                break
            file.seek(0)
            if file.readline(1 << 16).startswith((start or "{").encode()):
                file.seek(-1, 2)
                unfinished = file.read() != b"\n"
                file.write(("\n" * unfinished + line).encode())
                break
    return target
