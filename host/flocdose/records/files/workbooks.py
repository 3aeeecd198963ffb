"""The sheets of an xlsx, xls or ods file, within the size limits."""

import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import IO, Any

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.records.files.sheets import Row, Sheet, check_size, sheet_of

MAX_WORKBOOK_MB = 250  # once unpacked
MAX_SHEET_CELLS = 30_000_000  # rows times columns, empty ones included
_SHOWN = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)


def workbook_sheets(path: Path, chosen: Sequence[str]) -> list[Sheet]:
    check_size(path, path.stat().st_size, MAX_WORKBOOK_MB)
    try:
        if zipfile.is_zipfile(path):
            _check_archive(path)
        # The warning is about merged cells, which are not used.
        with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
            book = CalamineWorkbook.from_filelike(file)
            tabs = {name: book.get_sheet_by_name(name) for name in _names(book, path, chosen)}
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, EOFError) as error:
        raise InputError(
            Message(
                "{0} cannot be opened as a workbook ({1}). Remove any password and save it again "
                "as xlsx or CSV. If it is a zip archive, unpack it.",
                path,
                error,
            )
        ) from None
    return [
        sheet_of(Message("{0} sheet '{1}'", path, t), "row", partial(_rows, tabs[t]), t)
        for t in tabs
    ]


def _names(book: CalamineWorkbook, path: Path, chosen: Sequence[str]) -> list[str]:
    names = {name.strip().casefold(): name for name in book.sheet_names}
    if absent := [name for name in chosen if name.strip().casefold() not in names]:
        raise InputError(
            Message(
                "{0} has no sheet '{1}', only {2}.", path, absent[0], ", ".join(book.sheet_names)
            )
        )
    shown = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == _SHOWN]
    return [names[name.strip().casefold()] for name in chosen] or shown


def _check_archive(path: Path) -> None:
    with zipfile.ZipFile(path) as archive:
        members = archive.infolist()
        check_size(path, sum(each.file_size for each in members), MAX_WORKBOOK_MB)
        for member in members:
            with archive.open(member) as file:  # zipfile fails if the stated size is untrue
                sizes = list((_ods_extents if member.filename == "content.xml" else _extents)(file))
            if over := [size for size in sizes if size[0] * size[1] > MAX_SHEET_CELLS]:
                raise InputError(
                    Message(
                        "{0} has a sheet that spans {1:,} rows and {2:,} columns, over the limit "
                        "of {3:,} cells. Delete any stray cell far from the table (Ctrl+End finds "
                        "it), or save the sheet as CSV.",
                        path,
                        over[-1][0],
                        over[-1][1],
                        MAX_SHEET_CELLS,
                    )
                )


def _extents(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    """Upper bounds on an xlsx sheet's size so far. Calamine allocates the whole rectangle."""
    rows, columns, carried = 0, 26, b""
    while piece := xml.read(1 << 20):
        text, carried = carried + piece, piece[-200:]
        for letters in set(re.findall(rb' r="([A-Z]{2,3})\d+"[^>]{0,200}(?<!/)>', text)):
            columns = max(columns, sum((c - 64) * 26**i for i, c in enumerate(letters[::-1])))
        if last := re.match(rb'(?s).* r="[A-Z]+(\d{1,12})"[^>]{0,200}(?<!/)>', text):
            rows = max(rows, int(last[1]))
        yield rows, columns


def _ods_extents(xml: IO[bytes]) -> Iterator[tuple[int, int]]:
    """The same for an ods file, in which one element can stand for a million rows."""
    for table in xml.read().split(b"<table:table ")[1:]:
        rows = columns = 0
        for row in table.split(b"<table:table-row")[1:]:
            rows += _repeats(b"rows", row)
            if (last := row.rfind(b"value-type")) >= 0:
                filled = row[: row.find(b">", last)]
                columns = max(columns, filled.count(b"table-cell ") + _repeats(b"columns", filled))
                yield rows, columns


def _repeats(what: bytes, xml: bytes) -> int:
    return sum(map(int, re.findall(what + rb'-repeated="(\d{1,12})"', xml))) or 1


def _rows(cells: Any) -> Iterator[Row]:
    for line, row in enumerate(cells.iter_rows() if cells.height else (), 1):
        yield line, [cell if type(cell) is str else _text(cell) for cell in row]


def _text(cell: Any) -> str:
    if isinstance(cell, float | int):
        text = f"{cell:.15g}"  # and as 1.2340, a stored 1.234 cannot be taken for a thousand
        return f"{text}0" if text[-4:-3] == "." and 1 <= abs(cell) < 1000 else text
    if hasattr(cell, "total_seconds"):  # how 24:00 and [h]:mm are stored
        minutes, seconds = divmod(round(cell.total_seconds()), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(cell)
