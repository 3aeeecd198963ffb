"""Whether a point or a comma marks the decimals."""

from collections import Counter
from functools import cached_property

from flocdose.records.cells import number
from flocdose.records.options import DecimalMark
from flocdose.records.tables import Column, Table

ENOUGH = 1000  # cells that show a column's mark, after which no more are examined

_SHAPES = str.maketrans("123456789", "999999999")


class Decimals:
    """Settles 1,234 and 1.234 by the numbers in the table that can be read only one way."""

    def __init__(self, table: Table, columns: list[Column], given: DecimalMark | None) -> None:
        self.table, self.columns, self.given = table, columns, given
        self.sample = _marks(Counter(cell for row in table.layout.sample for cell in row))
        self.european = table.layout.separator == ";"
        self.commas = any("," in piece for column in columns for piece in column.pieces)
        self.settled: dict[tuple[int, str], DecimalMark | None] = {}

    @cached_property
    def _by_column(self) -> list[Counter[str]]:
        counts = []
        for column in self.columns:
            marks: Counter[str] = Counter()
            for piece in column.pieces:
                if marks["point"] + marks["comma"] < ENOUGH:
                    marks += _marks(Counter(piece.translate(_SHAPES).split("\n")))
            counts.append(marks)
        return counts

    def mark(self, column: Column, written: str) -> DecimalMark | None:
        """The decimal mark of a column's doubtful cells that are `written` with "." or ","."""
        if self.given:
            return self.given
        comma_decimals = self.sample["comma"] and self.table.layout.separator != ","
        if written == "." and not (self.commas or self.european or comma_decimals):
            return "point"
        at = next(at for at, each in enumerate(self.columns) if each is column)
        if (at, written) not in self.settled:
            self.settled[at, written] = self._weigh(self._by_column[at], written)
        return self.settled[at, written]

    def _weigh(self, own: Counter[str], written: str) -> DecimalMark | None:
        wanted = sum(self._by_column, Counter[str]())
        for marks in (own, wanted, self.sample):
            if marks["point"] and (written == "." or not marks["comma"]):
                return "point" if marks["point"] >= marks["comma"] else None
            if marks["comma"] and not marks["point"]:
                # A typing slip, or a list of pumps such as 2,4, must not make 7.125 into 7125.
                thin = marks is self.sample or marks["comma"] * 4 < own["."]
                if written == "," or self.european or not thin:
                    return "comma"
        doubt = written == "," or self.european or wanted["comma"] or self.sample["comma"]
        return None if doubt else "point"


def _marks(cells: Counter[str]) -> Counter[str]:
    """How many cells show each decimal mark, and how many have a doubtful "." or ","."""
    marks: Counter[str] = Counter()
    for cell, count in cells.items():
        if not (found := number(cell)) or cell.endswith("e0"):
            continue
        if found.ambiguous:
            marks["," if "," in cell else "."] += count
        elif None in (found.as_point, found.as_comma):
            marks["comma" if found.as_point is None else "point"] += count
    return marks
