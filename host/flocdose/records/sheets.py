"""A grid of text cells: what every kind of file is turned into before it is understood."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np

HEAD_ROWS = 1000  # the headings must be among these
BROKEN = "(not JSON)"  # stands for a line that cannot be split into cells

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


def cell_starts(text: str) -> tuple[np.ndarray, np.ndarray]:
    """A byte for each character of newline-joined cells, and where each cell starts among them."""
    codes = np.frombuffer(f"\n{text}\n".encode("ascii", "replace"), np.uint8)
    return codes, np.flatnonzero(codes == 10)[:-1] + 1
