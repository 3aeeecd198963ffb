"""Gather the wanted columns of a sheet's data rows, leaving out the rows that are not data."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from flocdose.errors import InputError
from flocdose.records.cells import is_value, quoted
from flocdose.records.headings import Heading, key
from flocdose.records.judge import DATA, DOUBTFUL, SHIFTED, Judge
from flocdose.records.layout import Layout
from flocdose.records.sheets import Block, Sheet, cell_starts
from flocdose.records.units import unit_named
from flocdose.wording import counted, listed

_UNIT_COLUMNS = ("unit", "units", "uom", "einheit", "unite", "unidad")
_ZONE_COLUMNS = ("tzcd", "tz", "timezone", "utcoffset")


@dataclass
class Column:
    """Cells joined by newlines, a block at a time: no larger than they were in the file."""

    heading: Heading
    pieces: list[str] = field(default_factory=list)

    def cells(self) -> Iterator[list[str]]:
        return (piece.split("\n") for piece in self.pieces)

    def cell(self, row: int) -> str:
        for piece in self.pieces:
            if row <= (last := piece.count("\n")):
                return piece.split("\n")[row]
            row -= last + 1
        raise IndexError(row)

    def drop_last(self, count: int) -> None:
        while count:
            kept = self.pieces.pop().rsplit("\n", count)
            if len(kept) > count:
                self.pieces.append(kept[0])
            count = max(0, count - len(kept))


@dataclass
class Table:
    sheet: Sheet
    layout: Layout
    columns: dict[int, Column]  # by position
    lines: np.ndarray
    notes: list[str]

    def place(self, row: int) -> str:
        return self.sheet.place(self.lines[row])

    def note(self, column: Column, rows: np.ndarray, what: str) -> None:
        """Say what was done with the cells that `rows` marks."""
        if len(at := np.flatnonzero(rows)):
            self.notes.append(
                f"{quoted(column.heading.title)}: {counted(len(at), 'cell')} such as "
                f"{quoted(column.cell(at[0]))} {what} "
                f"({listed(self.sheet.row_word, self.lines[at].tolist())})."
            )


def gather(sheet: Sheet, layout: Layout) -> Table:
    positions = {found[0]: wanted for wanted, found in layout.found.items() if found}
    columns = {at: Column(layout.headings[at]) for at in positions}
    beside = {at: _companion(layout, at, wanted.role) for at, wanted in positions.items()}
    judge = Judge(sheet, layout, list(positions))
    left_out: dict[str, list[int]] = defaultdict(list)
    kept_lines, doubtful = [np.empty(0, np.int32)], set()
    for block in sheet.blocks(layout.separator, layout.first, judge.width):
        texts = {at: _joined(block.column(at)) for at in {*positions, *judge.label_columns}}
        keep = np.ones(len(block.lines), bool)
        shifted = []
        for row in judge.suspects(block, texts):
            line = int(block.lines[row])
            verdict = judge.verdict(block.row(row, judge.width), line)
            if verdict == DOUBTFUL:
                doubtful.add(line)
            elif verdict != DATA:
                left_out[verdict].append(line)
                keep[row] = verdict == SHIFTED
                shifted += [row] * (verdict == SHIFTED)
        if keep.any():
            kept_lines.append(block.lines[keep])
            for at, column in columns.items():
                column.pieces.append(_piece(texts[at], block, beside[at], keep, shifted))
    lines = np.concatenate(kept_lines)
    while len(lines) and lines[-1] in doubtful:
        left_out["below the table"].append(int(lines[-1]))
        lines = lines[:-1]
    left_out["below the table"].reverse()
    for column in columns.values():
        column.drop_last(len(left_out["below the table"]))
    return Table(sheet, layout, columns, lines, _notes(sheet, left_out, len(lines)))


def _companion(layout: Layout, at: int, role: str) -> int | None:
    """The next column, if it gives this one's unit or time zone row by row."""
    if at + 1 >= len(layout.headings) or role == "text":
        return None
    title = key(layout.headings[at + 1].title).removeprefix(key(layout.headings[at].title))
    following = key(layout.headings[at + 1].title)
    names = _ZONE_COLUMNS if role == "time" else _UNIT_COLUMNS
    cells = [row[at + 1] for row in layout.sample if at + 1 < len(row)]
    fits = role == "time" or any(map(unit_named, cells))
    return at + 1 if fits and (title in names or following in names) else None


def _joined(cells: list[str]) -> str:
    text = "\n".join(cells)
    codes, starts = cell_starts(text)
    if (
        len(starts) > len(cells)
        or 32 in codes[starts]
        or 32 in codes[starts - 2]
        or text[-1:] == " "
    ):
        return "\n".join([cell.strip().replace("\n", " ") for cell in cells])
    return text


def _piece(text: str, block: Block, beside: int | None, keep: np.ndarray, blank: list[int]) -> str:
    if beside is None and not blank and keep.all():
        return text
    cells = text.split("\n")
    if beside is not None:
        pairs = zip(cells, _joined(block.column(beside)).split("\n"), strict=True)
        cells = [f"{cell} {suffix}".rstrip() if is_value(cell) else cell for cell, suffix in pairs]
    for row in blank:
        cells[row] = ""
    return "\n".join(np.array(cells, object)[keep])


def _notes(sheet: Sheet, left_out: dict[str, list[int]], count: int) -> list[str]:
    notes = []
    if shifted := left_out.pop(SHIFTED, None):
        if len(shifted) > count / 20:
            raise InputError(
                f"{sheet.place(shifted[0])} has more cells than there are headings. If its numbers "
                "or remarks hold the separator, put them in quotes or save the file as xlsx."
            )
        notes.append(
            f"Read {counted(len(shifted), 'row')} as blank for having more cells than there are "
            f"headings ({listed(sheet.row_word, shifted)})."
        )
    return notes + [
        f"Skipped {counted(len(lines), sheet.row_word)} {why} ({listed(sheet.row_word, lines)})."
        for why, lines in left_out.items()
        if lines
    ]
