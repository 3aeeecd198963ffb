"""JSON Lines of flat objects, as a sheet with a column for each key."""

import json
import re
from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

import numpy as np

from flocdose.errors import InputError
from flocdose.records.sheets import BROKEN, HEAD_ROWS, Block, Sheet

MAX_KEYS = 1000

_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).decode


def json_sheet(name: str, pieces: Callable[[], Iterator[str]]) -> Sheet:
    if next(pieces()).lstrip().startswith("["):
        raise InputError(f"{name} is one JSON array. Save it with one object on each line.")
    keys = _keys(name, pieces())

    def blocks(_separator: str, first: int, _width: int) -> Iterator[Block]:
        line = 1
        for piece in pieces():
            records = _objects(piece)
            skip = min(max(first - line, 0), len(records))
            if records[skip:]:
                yield _block(records[skip:], keys, line + skip)
            line += len(records)

    start = next(blocks("", 1, 0))
    rows = ((line, start.row(at, len(keys))) for at, line in enumerate(start.lines.tolist()))
    return Sheet(name, "line", {",": [(0, keys), *islice(rows, HEAD_ROWS)]}, blocks)


def _keys(name: str, pieces: Iterator[str]) -> list[str]:
    keys: dict[str, Any] = {}
    for piece in pieces:
        known = sum(piece.count(f'"{key}":') for key in islice(keys, 30))
        if not known or known != piece.count('":'):
            for record in _objects(piece):
                keys |= record if isinstance(record, dict) else {}
        if len(keys) > MAX_KEYS:
            raise InputError(f"{name} has over {MAX_KEYS} keys. Give each line the same few keys.")
    if not keys:
        raise InputError(f"{name} is not JSON Lines. Save it with one whole object on each line.")
    return list(keys)


def _objects(piece: str) -> list[Any]:
    """Each line's object, with its numbers as text; or else the line itself."""
    lines = piece[:-1].split("\n")
    records = _object(f"[{','.join(lines)}]")
    return (
        records
        if isinstance(records, list) and len(records) == len(lines)
        else [_object(re.sub(r"(,\s*)?}[, ]*$", "}", line)) for line in lines]
    )


def _object(text: str) -> Any:
    try:
        return _decode(text)
    except (ValueError, RecursionError):
        return text.strip()


def _block(records: list[Any], keys: list[str], line: int) -> Block:
    ragged = {at: [BROKEN] if r else [] for at, r in enumerate(records) if type(r) is not dict}
    for at in ragged:
        records[at] = {}
    cells = [c if type(c := r.get(key, "")) is str else _text(c) for r in records for key in keys]
    return Block(cells, len(keys), np.arange(line, line + len(records), dtype=np.int32), ragged)


def _text(value: Any) -> str:
    return "" if value is None else str(int(value)) if isinstance(value, bool) else str(value)
