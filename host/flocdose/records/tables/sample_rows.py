"""The usual table, with a sample on each row and a column for each thing measured."""

from collections import defaultdict
from collections.abc import Collection

import numpy as np

from flocdose.message import Message
from flocdose.records.cells import by_distinct, is_value
from flocdose.records.files.sheets import Sheet
from flocdose.records.tables import quality
from flocdose.records.tables.column_kinds import quality_beside, unit_beside, zone_beside
from flocdose.records.tables.headings import Wanted, key, own_name
from flocdose.records.tables.layout import Layout
from flocdose.records.tables.row_kinds import DATA, DOUBTFUL, SHIFTED, TOTALS, RowKinds
from flocdose.records.tables.table import Table
from flocdose.records.tables.totals import Totals
from flocdose.wording import counted, listed

_MARKS = ("origin", "basis")  # what a board's log says about each row


def sample_table(sheet: Sheet, layout: Layout) -> Table:
    found = {wanted: at[0] for wanted, at in layout.found.items() if at}
    marked = {key(name): at for at, name in enumerate(layout.names) if key(name) in _MARKS}
    kinds = RowKinds(sheet, layout)
    positions = {kinds.first, *kinds.keys, *marked.values(), *needed(layout, found)}
    lines, cells, by_kind = _gather(kinds, positions)
    end = np.flatnonzero(~np.isin(lines, by_kind.pop(DOUBTFUL, []))).max(initial=-1) + 1
    by_kind[Message("below the table")] = lines[end:].tolist()
    lines, cells = lines[:end], {at: own[:end] for at, own in cells.items()}
    if (totals := _totals(kinds, lines, cells)).any():
        by_kind[TOTALS] = sorted(by_kind[TOTALS] + lines[totals].tolist())
        lines, cells = lines[~totals], {at: own[~totals] for at, own in cells.items()}
    table = Table(sheet, layout, lines)
    table.marks = {mark: by_distinct(key, cells[at], object) for mark, at in marked.items()}
    for wanted, at in found.items():
        add_column(table, wanted, at, cells)
    table.note_shifted(np.isin(table.lines, by_kind.pop(SHIFTED, [])))
    word = sheet.row_word
    for why, own in by_kind.items():
        if own and why != DATA:
            table.notes.append(
                Message("Skipped {0} {1} ({2}).", counted(len(own), word), why, listed(word, own))
            )
    return table


def needed(layout: Layout, found: dict[Wanted, int]) -> set[int]:
    """The columns that `add_column` reads for these."""
    positions = set(found.values())
    for wanted, at in found.items():
        positions |= {_suffixes(layout, wanted, at) or at, *_flags(layout, wanted, at)}
    return positions


def add_column(table: Table, wanted: Wanted, at: int, cells: dict[int, np.ndarray]) -> None:
    """Add the column at that position, with what those beside it say of its unit and quality."""
    layout, own = table.layout, cells[at]
    if beside := _suffixes(layout, wanted, at):
        own = with_suffixes(own, cells[beside])
    column = table.add(wanted, layout.headings[at], own, own_name(layout.headings, at))
    for flags in _flags(layout, wanted, at):
        quality.blank_bad(column, layout.names[flags], cells[flags])


def with_suffixes(cells: np.ndarray, suffixes: np.ndarray) -> np.ndarray:
    """Each number with its unit after it, or each time with its zone."""
    return np.where(by_distinct(is_value, cells, bool), cells + " " + suffixes, cells)


def _suffixes(layout: Layout, wanted: Wanted, at: int) -> int | None:
    find = {"time": zone_beside, "number": unit_beside}.get(wanted.role)
    return find(layout, at) if find else None


def _flags(layout: Layout, wanted: Wanted, at: int) -> list[int]:
    return quality_beside(layout, at) if wanted.role == "number" else []


def _totals(kinds: RowKinds, lines: np.ndarray, cells: dict[int, np.ndarray]) -> np.ndarray:
    """The rows of totals that no word gave away."""
    totals = Totals([cells[at] for at, role in kinds.roles.items() if role == "number"], len(lines))
    found = totals.oddly_labelled(cells[kinds.first])
    if kinds.keys:
        return found | totals.without_times(np.all([cells[at] == "" for at in kinds.keys], axis=0))
    return found | totals.unmarked(lines) if kinds.numeric[kinds.first] else found


def _gather(
    kinds: RowKinds, positions: Collection[int]
) -> tuple[np.ndarray, dict[int, np.ndarray], dict[str, list[int]]]:
    """The lines that may be samples, their cells by position, and the lines of each odd kind."""
    parts = {at: [np.empty(0, object)] for at in positions}
    kept, by_kind = [np.empty(0, int)], defaultdict[str, list[int]](list)
    for block in kinds.sheet.blocks(kinds.layout.separator, kinds.layout.first, kinds.width):
        keep = np.ones(len(block.lines), bool)
        for row in kinds.suspects(block):
            line, written = int(block.lines[row]), block.ragged.get(row, list(block.cells[row]))
            by_kind[kind := kinds.kind(written, line)].append(line)
            keep[row] = kind in (DATA, DOUBTFUL, SHIFTED)
            if kind == SHIFTED:
                block.cells[row] = ""
        kept.append(block.lines[keep])
        for at in positions:
            parts[at].append(block.cells[keep, at])
    return np.concatenate(kept), {at: np.concatenate(parts.pop(at)) for at in positions}, by_kind
