"""Find the tables that hold the wanted columns, in files that may each name them differently."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.records.cells import is_value
from flocdose.records.files import open_sheets
from flocdose.records.files.sheets import Sheet
from flocdose.records.options import ReadOptions
from flocdose.records.tables.headings import TIME, Wanted, matches, refuse_shared
from flocdose.records.tables.layout import Layout, find_layout
from flocdose.records.tables.own_times import own_time_tables, with_own_times
from flocdose.records.tables.sample_rows import sample_table
from flocdose.records.tables.table import Table
from flocdose.records.tables.tag_rows import TagRows, tag_rows, tag_tables

_OWN_TIMES = (("date", "time"), ("time",), ("datetime",), ("timestamp",), ("date",))
_FEWEST_TURNED = 3  # samples, for a list of names and values not to pass for a table


def find_tables(
    paths: Sequence[Path], wanted: list[Wanted], options: ReadOptions, notes: list[str]
) -> list[Table]:
    """The tables with rows in them. `notes` gains a line for each file or sheet that has none."""
    files = {path: open_sheets(path, options) for path in paths}
    tables: list[Table] = []
    lacking: list[InputError] = []  # tags that a sheet lacks, though another may have them
    unread: list[str] = []
    renamed: list[InputError] = []  # why each file that was read by the names themselves needed it
    tagged = {sheet: tag_rows(sheet, wanted) for own in files.values() for sheet in own}
    for path, every in files.items():
        own, absent_tags = _tag_tables([tagged[sheet] for sheet in every], wanted)
        tables, lacking = tables + own, lacking + absent_tags
        sheets = [sheet for sheet in every if not tagged[sheet]]
        has_tags = len(sheets) < len(every)
        found, problems = _layouts(sheets, wanted)
        if problems and not found and not has_tags:
            others = _other_ways(wanted, any(tagged.values())) if len(paths) > 1 else ()
            renamed.append(problems[0][1])
            attempts = (_layouts(sheets, each) for each in others)
            found, problems = next((each for each in attempts if each[0]), (found, problems))
        if all(len(head) < 2 for sheet in every for head in sheet.heads.values()) and problems:
            unread.append(Message("{0} has no rows of data.", path))
            continue
        if problems and (not (found or has_tags) or options.sheets):
            raise problems[0][1]
        own = [table for sheet, layout in found for table in _tables(sheet, layout, wanted)]
        tables += [table for table in own if len(table.lines)]
        unread += [
            Message("{0} has no rows of data.", t.sheet.name) for t in own if not len(t.lines)
        ]
        unread += [
            Message("{0} has no column for {1}.", name, why.field) if why.field else str(why)
            for name, why in problems
        ]
        unread += (
            [] if found or has_tags else [Message("{0} is empty. Export or save it again.", path)]
        )
    joined = {name for table in tables if table.partial for name in table.columns}
    for problem in lacking:
        if problem.field not in joined:
            raise problem
    if not tables:
        raise InputError(unread[0] if unread else Message("{0} has none of the tags.", paths[0]))
    if joined and (lost := [w.name for w in _required(wanted) if w.name not in joined]):
        raise InputError(Message("{0} has no readings of {1}.", paths[0], lost[0]), lost[0])
    # A heading that no file has is a slip, and only a board's log may join a sheet with no times.
    absent = [w for w in wanted if not any(matches(t.layout.headings, w) for t in tables)]
    absent = [w for w in absent if not (joined and w.name in (*joined, "time"))]
    timed = [table.from_board for table in tables if table.times]
    undated = len(timed) < len(tables) and any(w.role == "time" and not w.optional for w in wanted)
    if renamed and (any(not each.optional for each in absent) or (undated and not all(timed))):
        raise renamed[0]
    notes += [Message("Not read: {0}", problem) for problem in unread]
    if undated:
        name = next(table.sheet.name for table in tables if not table.times)
        notes.append(
            Message("{0} has no times, so all rows count as undated, in the order given.", name)
        )
    return tables


def _required(wanted: list[Wanted]) -> list[Wanted]:
    return [each for each in wanted if each.role != "time" and not each.optional]


def _tag_tables(
    sheets: list[TagRows | None], wanted: list[Wanted]
) -> tuple[list[Table], list[InputError]]:
    found = [tag_tables(rows, wanted) for rows in sheets if rows]
    return [t for tables, _ in found for t in tables], [e for _, errors in found for e in errors]


def _tables(sheet: Sheet, layout: Layout, wanted: list[Wanted]) -> list[Table]:
    refuse_shared(sheet.name, layout.headings, layout.found)
    if layout.own_times:
        return own_time_tables(sheet, layout)
    table = sample_table(sheet, layout)
    table.partial = any(each.name not in table.columns for each in _required(wanted))
    return [table]


def _other_ways(wanted: list[Wanted], beside_tags: bool) -> Iterator[list[Wanted]]:
    """What else to look for in a file that lacks the headings given, such as a board's log.

    Beside a historian's tags, a dated sheet may have only some of the columns, such as the doses.
    """
    named = [replace(w, candidates=(*w.candidates, w.name)) for w in wanted if w.role != "time"]
    given = [each for each in wanted if each.role == "time"]
    own = [[replace(TIME, candidates=(name,)) for name in names] for names in _OWN_TIMES]
    for times in (given, *own, []) if given else ([],):
        yield named + times
    for times in filter(None, (given, *own)) if beside_tags else ():
        yield [replace(each, optional=True) for each in named] + times


def _layouts(
    sheets: list[Sheet], wanted: list[Wanted]
) -> tuple[list[tuple[Sheet, Layout]], list[tuple[str, InputError]]]:
    """The sheets that have the columns, and the name and fault of each other, the nearest first."""
    layouts = [(s, with_own_times(layout)) for s in sheets if (layout := find_layout(s, wanted))]
    if all(layout.problem() or any(map(is_value, layout.names)) for _, layout in layouts):
        layouts = [_turned(sheet, layout, wanted) for sheet, layout in layouts]
    for sheet, layout in layouts:
        if any(len(at) > 1 for at in layout.found.values()) and (why := layout.problem(sheet.name)):
            raise why
    nearest = sorted(layouts, key=lambda each: -sum(map(bool, each[1].found.values())))
    problems = [(s.name, why) for s, layout in nearest if (why := layout.problem(s.name))]
    return [each for each in layouts if not each[1].problem()], problems


def _turned(sheet: Sheet, layout: Layout, wanted: list[Wanted]) -> tuple[Sheet, Layout]:
    """The sheet with rows for columns, if the names are down its side; or else as it is."""
    turned = sheet.transposed(layout.separator)
    other = find_layout(turned, wanted) if sheet.whole else None
    fits = other and not other.problem() and len(other.sample) >= _FEWEST_TURNED
    return (turned, other) if other and fits else (sheet, layout)
