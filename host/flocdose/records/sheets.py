"""A grid of text cells: what every kind of file is turned into before it is understood."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

import numpy as np

HEAD_ROWS = 1000  # the headings must be among these
BLOCK_CELLS = 100_000

Row = tuple[int, list[str]]  # its line in the file, and its cells


@dataclass
class Block:
    """Consecutive rows in one flat list, so that a column is a slice."""

    cells: list[str]
    stride: int
    lines: np.ndarray
    ragged: dict[int, list[str]] = field(default_factory=dict)  # as written, by row

    def column(self, position: int) -> list[str]:
        return self.cells[position :: self.stride]

    def row(self, index: int, width: int) -> list[str]:
        start = index * self.stride
        return self.ragged.get(index, self.cells[start : start + width])


@dataclass
class Sheet:
    name: str  # as messages call it
    row_word: str  # "line" or "row"
    heads: dict[str, list[Row]]  # the first rows, as each possible separator splits them
    blocks: Callable[[str, int, int], Iterator[Block]]  # (separator, first line, width)
    typed: bool = False  # a workbook, whose cells cannot shift and whose fractions end in "e0"

    def place(self, line: int) -> str:
        return f"{self.name} {self.row_word} {line}"


def block_of(rows: Iterable[Row], width: int) -> Block:
    cells: list[str] = []
    lines: list[int] = []
    ragged = {}
    for line, row in rows:
        if len(row) != width:
            ragged[len(lines)] = row
            row = (row + [""] * width)[:width]
        cells += row
        lines.append(line)
    return Block(cells, width, np.array(lines, np.int32), ragged)


def sheet_of(
    name: str, row_word: str, rows: Callable[[], Iterator[Row]], separator: str = ""
) -> Sheet:
    """A sheet from a function that goes through its rows."""

    def blocks(_separator: str, first: int, width: int) -> Iterator[Block]:
        body = (row for row in rows() if row[0] >= first)
        while (block := block_of(islice(body, BLOCK_CELLS // width + 1), width)).cells:
            yield block

    head = list(islice(rows(), HEAD_ROWS))
    return Sheet(name, row_word, {separator: head}, blocks, typed=not separator)
