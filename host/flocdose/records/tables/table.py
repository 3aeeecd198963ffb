"""The wanted cells of a sheet's samples, as text, and what there is to say about them."""

from dataclasses import dataclass, field

import numpy as np

from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.records.cells import quoted
from flocdose.records.files.sheets import Sheet
from flocdose.records.tables.headings import Heading, Wanted
from flocdose.records.tables.layout import Layout
from flocdose.wording import counted, listed


@dataclass
class Column:
    table: "Table"
    heading: Heading
    cells: np.ndarray  # of str
    name: str = ""  # that tells it from others with the same heading

    @property
    def title(self) -> str:
        return quoted(self.name or self.heading.title)

    def refusal(self, rows: np.ndarray, why: str, field: str | None = None) -> InputError:
        """An error about the first of the cells that are marked."""
        row = int(np.argmax(rows))
        return InputError(
            Message("{0}: {1} {2}", self.table.place(row), quoted(self.cells[row]), why), field
        )

    def note(self, rows: np.ndarray, what: str) -> None:
        example = quoted(self.cells[np.argmax(rows)])
        self.table.note(rows, Message("such as {0} {1}", example, what), "cell", f"{self.title}: ")


@dataclass(eq=False)
class Table:
    """The wanted `columns` by name, the columns of `times`, and each sample's line in `lines`."""

    sheet: Sheet
    layout: Layout
    lines: np.ndarray
    partial: bool = False  # it has only some of the columns, and is joined to others on time
    columns: dict[str, Column] = field(default_factory=dict)
    times: list[Column] = field(default_factory=list)
    marks: dict[str, np.ndarray] = field(default_factory=dict)  # a board's, on each row of its log
    notes: list[str] = field(default_factory=list)

    @property
    def from_board(self) -> bool:
        """A log that flocdose wrote has standard units and spellings."""
        return set(self.marks.get("origin", [""])) <= {"board", "simulated", "gap"}

    def add(self, wanted: Wanted, heading: Heading, cells: np.ndarray, name: str) -> Column:
        column = Column(self, heading, cells, name)
        if wanted.role == "time":
            self.times.append(column)
        else:
            self.columns[wanted.name] = column
        return column

    def place(self, row: int) -> str:
        return self.sheet.place(self.lines[row])

    def note(self, rows: np.ndarray, what: str, noun: str = "row", opening: str = "") -> None:
        """Say what was done with the rows that are marked."""
        if lines := self.lines[rows].tolist():
            where = listed(self.sheet.row_word, lines)
            self.notes.append(
                Message("{0}{1} {2} ({3}).", opening, counted(len(lines), noun), what, where)
            )

    def note_shifted(self, shifted: np.ndarray) -> None:
        """Wider rows are left blank, unless they are scattered widely or come first."""
        starts = np.flatnonzero(np.diff(shifted.astype(int), prepend=0) == 1)
        if len(starts) > max(1, len(shifted) / 20) or (0 in starts and shifted.mean() > 0.05):
            raise InputError(
                Message(
                    "{0} has more cells than there are headings. If its numbers or remarks hold "
                    "the separator, put them in quotes or save the file as xlsx.",
                    self.place(starts[0]),
                )
            )
        self.note(shifted, Message("read as blank for having more cells than there are headings"))
