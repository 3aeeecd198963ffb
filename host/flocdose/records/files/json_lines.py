"""JSON Lines of flat objects, as a sheet with a column for each key."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.records.files.sheets import BLOCK_CELLS, HEAD_ROWS, Block, Sheet

MAX_KEYS = 1000
BROKEN = "(not JSON)"  # stands for a line that cannot be split into cells

_decode = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str).raw_decode


def json_sheet(name: str, pieces: Callable[[], Iterator[str]]) -> Sheet:
    if next(pieces()).lstrip().startswith("["):
        raise InputError(
            Message("{0} is one JSON array. Save it with one object on each line.", name)
        )
    keys: dict[str, Any] = {}
    for piece in pieces():
        known = sum(piece.count(f'"{key}":') for key in islice(keys, 30))
        if not keys or known != piece.count('":'):
            keys |= {key: None for record in _objects(_lines(piece)) for key in record}
        if not 0 < len(keys) <= MAX_KEYS:
            raise InputError(
                Message("{0} is not JSON Lines: an object a line, with the same few keys.", name)
            )

    def block(lines: list[str], first: int) -> Block:
        records, cells = _objects(lines), np.empty((len(lines), len(keys)), object)
        for at, key in enumerate(keys):
            cells[:, at] = [c if type(c := each.get(key)) is str else _text(c) for each in records]
        odd = {at: [BROKEN] * bool(lines[at].strip()) for at, r in enumerate(records) if not r}
        return Block(cells, np.arange(first, first + len(lines)), odd)

    def blocks(_separator: str, first: int, _width: int) -> Iterator[Block]:
        lines = islice(chain.from_iterable(map(_lines, pieces())), first - 1, None)
        while batch := list(islice(lines, BLOCK_CELLS // len(keys))):
            yield block(batch, first)
            first += len(batch)

    start = block(_lines(next(pieces()))[:HEAD_ROWS], 1)
    head = [(at + 1, start.ragged.get(at, row)) for at, row in enumerate(start.cells.tolist())]
    return Sheet(name, "line", {"": [(0, list(keys)), *head]}, blocks)


def _lines(piece: str) -> list[str]:
    return piece[:-1].split("\n")


def _objects(lines: list[str]) -> list[dict[str, Any]]:
    """Each line's object, or {}. A batch is halved for as long as it holds a faulty line."""
    if len(lines) == 1:
        return [_object(lines[0])]
    with suppress(ValueError, RecursionError):
        records, _ = _decode(f"[{','.join(lines)}]")
        if len(records) == len(lines) and set(map(type, records)) == {dict}:
            return records
    return _objects(lines[: len(lines) // 2]) + _objects(lines[len(lines) // 2 :])


def _object(line: str) -> dict[str, Any]:
    """A line's object, with its numbers as text and a trailing comma forgiven."""
    line = line.strip(", \t")
    try:
        record, end = _decode(line[:-1].rstrip(", ") + "}" if line.endswith("}") else line)
    except (ValueError, RecursionError):
        return {}
    return record if isinstance(record, dict) and "{" not in line[end:] else {}


def _text(value: Any) -> str:
    return "" if value is None else str(int(value)) if isinstance(value, bool) else str(value)
