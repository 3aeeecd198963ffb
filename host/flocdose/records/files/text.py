"""Text files, read a piece at a time."""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from flocdose.encoding import encoding_of
from flocdose.errors import InputError
from flocdose.message import Message, flag
from flocdose.records.cells import is_value, number
from flocdose.records.files.json_lines import json_sheet
from flocdose.records.files.sheets import HEAD_ROWS, Block, Row, Sheet, blocks_of, check_size

MAX_TEXT_MB = 500
SEPARATORS = "\t;|,"  # where two fit equally well, the earlier is taken
PIECE = 1 << 19  # characters read at a time, which is also the longest line
_CELL_LINES = 200  # that a quoted cell may run on for, past the end of a piece
_QUOTED_LINE = re.compile(r'^\ufeff?"((?:[^"\n]|"")*+)"$', re.M)

_read_csv = partial(pd.read_csv, header=None, dtype=object, na_filter=False, skip_blank_lines=False)


def text_sheet(path: Path, encoding: str | None) -> Sheet:
    check_size(path, path.stat().st_size, MAX_TEXT_MB)
    with path.open("rb") as file:
        start = file.read(1 << 16) + file.readline(PIECE)
    start += b"\0" * (len(start) % 2) if start.startswith(b"\xff\xfe") else b""
    pieces = partial(_pieces, path, encoding or encoding_of(start))
    head = next(pieces(), "\n")
    if _has_quoted_lines(head):
        pieces = partial(pieces, unquote=True)
        head = next(pieces())
    if re.match(r"\s*<(!doctype|html|\?xml|table|meta)", head, re.I):
        raise InputError(
            Message("{0} is a web or XML page. Open it in a spreadsheet; save it as CSV.", path)
        )
    if re.match(r'((#|//|```).*\s*)?(\[\s*)?\{\s*"', head.lstrip()[:1000]):
        return json_sheet(str(path), pieces)

    def blocks(separator: str, line: int, width: int) -> Iterator[Block]:
        for piece in pieces(skip=line - 1):
            yield from _blocks(piece, path, separator, line, width)
            line += piece.count("\n")

    lines = list(islice(io.StringIO(head), HEAD_ROWS))
    if [line.count('"') % 2 for line in lines[:4]] == [1, 0, 0, 0]:
        lines[0] = lines[0].replace('"', "")  # a title's stray quote would swallow the headings
    separators = [mark for mark in SEPARATORS if mark in head or mark == "\t"]
    if declared := re.match(r'"?sep=(.)', head, re.I):
        separators = [declared[1]]
    elif not any(mark in lines[-1] for mark in SEPARATORS):
        separators.append(" ")
    heads = {mark: list(_split("".join(lines), path, mark, 1)) for mark in separators}
    return Sheet(str(path), "line", heads, blocks, len(head) < PIECE and len(lines) < HEAD_ROWS)


def _has_quoted_lines(head: str) -> bool:
    """A spreadsheet that expects another separator takes each line as one cell, and saves it so."""
    inner = (found[1] for found in islice(_QUOTED_LINE.finditer(head), HEAD_ROWS))
    rows = [re.split(f"[{SEPARATORS}]", line) for line in inner if not number(line)]
    return sum(len(row) > 1 and any(map(is_value, row)) for row in rows) > 1


def _pieces(path: Path, encoding: str, skip: int = 0, unquote: bool = False) -> Iterator[str]:
    """Runs of whole rows, each ended by a newline, after `skip` lines."""
    try:
        with path.open(encoding=encoding, errors="replace") as file:
            list(islice(file, skip))
            while piece := file.read(PIECE):
                if len(rest := file.readline(PIECE)) == PIECE:
                    raise InputError(
                        Message("{0} has a line of over {1:,} characters.", path, PIECE)
                    )
                quotes, piece = piece.count('"') + rest.count('"'), piece + rest
                for _ in range(_CELL_LINES):
                    if quotes % 2:
                        piece += (rest := file.readline(PIECE))
                        quotes += rest.count('"')
                if unquote:
                    piece = _QUOTED_LINE.sub(lambda line: line[1].replace('""', '"'), piece)
                yield piece.replace("\0", "").replace("\ufeff", "").removesuffix("\n") + "\n"
    except (LookupError, UnicodeError) as error:
        raise InputError(
            Message(
                "{0} cannot be read with {1} {2}: {3}.", path, flag("--encoding"), encoding, error
            )
        ) from None


def _blocks(piece: str, path: Path, separator: str, line: int, width: int) -> Iterator[Block]:
    """Pandas cannot say which rows are ragged or span lines, so csv reads a piece that has any."""
    count = piece.count("\n")
    if width > 1 and separator != " " and piece.count(separator) == count * (width - 1):
        with suppress(ValueError):
            frame = _read_csv(io.BytesIO(piece.encode()), sep=separator, skipinitialspace=True)
            if frame.shape == (count, width):
                return iter([Block(frame.to_numpy(copy=True), np.arange(line, line + count))])
    return blocks_of(_split(piece, path, separator, line, width), width)


def _split(text: str, path: Path, separator: str, first: int, width: int = 0) -> Iterator[Row]:
    lines = map(str.strip, io.StringIO(text)) if separator == " " else io.StringIO(text)
    reader, line = csv.reader(lines, delimiter=separator, skipinitialspace=True), first
    with suppress(csv.Error):
        for row in reader:
            # A cell may hold several lines of remarks, but not whole rows.
            inner = [each for cell in row if "\n" in cell for each in cell.split("\n")[1:]]
            if any(e.count(separator) >= width - 1 >= 0 and re.search(r"\d", e) for e in inner):
                break
            yield line, row
            line = first + reader.line_num
        else:
            return
    raise InputError(
        Message(
            '{0} line {1} opens a quote (") that is not closed, which hides the rows after it, '
            "or has a cell of over {2:,} characters. Correct that line.",
            path,
            line,
            csv.field_size_limit(),
        )
    )
