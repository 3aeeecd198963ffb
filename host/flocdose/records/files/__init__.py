"""Any kind of file as sheets of text cells, told by what it holds and not by its name."""

import codecs
import re
from pathlib import Path

from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.records.files.sheets import Sheet
from flocdose.records.files.text import text_sheet
from flocdose.records.files.workbooks import workbook_sheets
from flocdose.records.options import ReadOptions

_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_UTF_16 = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_CONTROL_CODES = re.compile("[\x01-\x08\x0e-\x19\x1c-\x1f]")
_MOST_CONTROL_CODES = 0.02  # of the characters; a picture or an archive has five times as many


def open_sheets(path: Path, options: ReadOptions) -> list[Sheet]:
    if not path.is_file():
        problem = Message("is not a file") if path.exists() else Message("does not exist")
        raise InputError(
            Message("{0} {1}. Give the path of a CSV file or a workbook.", path, problem)
        )
    with path.open("rb") as file:
        start = file.read(1024)
    if start.startswith(_WORKBOOKS):
        return workbook_sheets(path, options.sheets)
    if start.startswith(b"%PDF") or _is_binary(start):
        raise InputError(
            Message("{0} is not a table. Unpack it, or export it as CSV or xlsx.", path)
        )
    return [text_sheet(path, options.encoding)]


def _is_binary(start: bytes) -> bool:
    text = start.decode("utf-16" if start.startswith(_UTF_16) else "latin-1", "replace")
    return len(_CONTROL_CODES.findall(text)) > _MOST_CONTROL_CODES * len(text.replace("\0", ""))
