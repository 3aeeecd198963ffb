"""Tell data rows from totals, remarks, repeated headings and footers."""

import re
from collections.abc import Sequence

import numpy as np

from flocdose.errors import InputError
from flocdose.records.cells import is_value, is_words
from flocdose.records.headings import Heading, key, matches
from flocdose.records.layout import Layout
from flocdose.records.sheets import BROKEN, Block, Sheet, cell_starts
from flocdose.records.units import unit_named

_TOTALS = (
    "(?:grand |sub-?|daily |weekly |monthly |annual )?(?:totals?|totale|totaal|sum|summe|somme|suma"
    "|gesamt|average|avg|mean|median|mittelwert|moyenne|promedio|m[e\u00e9]dia|\u5408\u8ba1"
    "|\u5e73\u5747\u503c?|std\\.? ?dev|standard deviation|(?P<extreme>m(?:in|ax)(?:imum)?|count))"
)
_SUMMARY = re.compile(rf"\n *{_TOTALS}\b[^\n]{{0,15}}(?=\n)", re.I)

# What a row can be, besides data. A doubtful row is data unless only such rows follow it.
DATA, DOUBTFUL, SHIFTED = "data", "doubtful", "shifted"


class Judge:
    """Tells data from the rows that people and programs put among it."""

    def __init__(self, sheet: Sheet, layout: Layout, positions: Sequence[int]) -> None:
        self.sheet, self.layout, self.positions = sheet, layout, positions
        self.width = layout.width
        self.numeric = [layout.holds_values(at) for at in range(self.width)]
        self.last = max(at for at, heading in enumerate(layout.headings) if heading.title)
        self.preamble = {_trimmed(row) for row in layout.preamble}
        used = [at for at, heading in enumerate(layout.headings) if heading.title]
        self.label_columns = sorted({*used[:2], used[-1]})
        self.first = used[0]
        self.dated = any(
            re.search(r"\d[-/:]\w|\d\.\d+\.", row[self.first]) and self.numeric[self.first]
            for row in layout.sample
            if self.first < len(row)
        )
        roles = {found[0]: wanted.role for wanted, found in layout.found.items() if found}
        # With nothing in a file but its readings, a row of blanks is a sample with none.
        self.bare = all(roles.get(at) == "number" for at in used)
        self.single = len(used) == 1
        self.summary_line = -1

    def suspects(self, block: Block, texts: dict[int, str]) -> list[int]:
        """The few rows that need a closer look."""
        digit = {at: _starts_with_digit(text) for at, text in texts.items()}
        suspect = ~np.any([digit[at] for at in self.positions], axis=0)
        suspect[list(block.ragged)] = True
        for at in self.label_columns:
            if at == self.first and self.numeric[at]:
                suspect |= ~digit[at]
            elif not digit[at].all():
                cells = texts[at].split("\n")
                labels = {cell for cell in set(cells) if _SUMMARY.match(f"\n{cell}\n")}
                suspect |= [cell in labels for cell in cells] if labels else False
        if self.width > self.last + 1 and not self.sheet.typed:
            suspect |= [bool(cell) for cell in block.column(self.last + 1)]
        return np.flatnonzero(suspect).tolist()

    def verdict(self, row: list[str], line: int) -> str:
        cells = _trimmed(row)
        if not cells:
            if self.single and len(row) == 1 and not self.sheet.typed:
                return DATA  # written as "", which is how a program says that a value is missing
            gap = self.single or (self.bare and len(row) > 1 and not self.sheet.typed)
            return DOUBTFUL if gap else "with nothing in"
        if cells == (BROKEN,):
            return "without a whole JSON object"
        if cells in self.preamble:
            return "repeating the headings"
        words = [at for at, cell in enumerate(cells) if is_words(cell)]
        readings = sum(is_value(cells[at]) for at in self.positions if at < len(cells))
        # In a column of names, "#2 north" is a sample.
        named = readings and not self.numeric[0] and re.match(r"#\d", cells[0])
        if 0 in words and re.match(r"(#|//)(?!\s*\d+$)", cells[0]) and not named:
            return "of remarks"
        if self._is_summary(cells, line):
            return "of totals or averages"
        self._refuse_new_headings(cells, words, line)
        if not any(map(is_value, cells)):
            if not words:
                return DATA
            remark = (len(row) < self.width and not self.single) or (
                self.dated and self.first in words
            )
            return "of remarks" if remark else DOUBTFUL
        if self._is_shifted(row, cells):
            return SHIFTED
        if self.first in words and (self.dated or len(row) < self.width):
            return DOUBTFUL if len(cells) <= 2 or not readings else DATA
        if len(cells) == 1 and not self.single and (len(row) == 1 or len(cells[0].split()) > 4):
            return DOUBTFUL  # a remark with a date in it, or a last line that was cut short
        return DATA

    def _is_summary(self, cells: tuple[str, ...], line: int) -> bool:
        for at in self.label_columns:
            if at < len(cells) and (label := _SUMMARY.match(f"\n{cells[at]}\n")):
                # In a column of words, Max may be the operator, and a remark may start "Average".
                beside = cells[self.first] and (self.dated or at > self.first + 1)
                alone = len(label[0].split()) < 3 and not beside
                sure = not label["extreme"] or line == self.summary_line + 1
                if self.numeric[at] or (alone and (sure or self.dated)):
                    self.summary_line = line
                    return True
        return False

    def _is_shifted(self, row: list[str], cells: tuple[str, ...]) -> bool:
        """Whether a separator inside a cell has pushed the others along."""
        if self.sheet.typed or len(row) <= len(self.layout.headings):
            return False
        if any(map(is_value, cells[len(self.layout.headings) :])):
            return True
        last = row[self.last]
        return len(row) > self.width and is_value(last) and not self.numeric[self.last]

    def _refuse_new_headings(self, cells: tuple[str, ...], words: list[int], line: int) -> None:
        misplaced = [at for at in words if at in self.positions and self.numeric[at]]
        if not misplaced or any(map(is_value, cells)):
            return
        headings = [Heading(cell) for cell in cells]
        wanted = [each for each, found in self.layout.found.items() if found]
        again = len(words) > 1 and all(matches(headings, each) for each in wanted)
        if again and list(map(key, cells)) in [list(map(key, row)) for row in self.preamble]:
            return
        if again or (len(words) > 1 and any(unit_named(cells[at]) for at in misplaced)):
            raise InputError(
                f"{self.sheet.place(line)} starts a second table, with other columns or units. "
                "Save each table as its own file or sheet, and give them all."
            )


def _trimmed(row: list[str]) -> tuple[str, ...]:
    cells = [cell.strip() for cell in row]
    while cells and not cells[-1]:
        cells.pop()
    return tuple(cells)


def _starts_with_digit(text: str) -> np.ndarray:
    codes, starts = cell_starts(text)
    first = codes[starts]
    return (first >= 48) & (first <= 57)
