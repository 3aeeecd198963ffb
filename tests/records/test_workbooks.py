import zipfile
from datetime import date, datetime, time, timedelta
from pathlib import Path

import openpyxl

from flocdose.records.files import text, workbooks
from tests.records.shown import notes, times, values


def ods(path, rows):
    names = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {names}><office:body><office:spreadsheet>"
            f'<table:table table:name="Log">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return path


def ods_row(*cells, repeat=1):
    kinds = {str: "string-value", float: "value", datetime: "date-value"}
    written = "".join(
        f'<table:table-cell office:value-type="{type(cell).__name__}" '
        f'office:{kinds[type(cell)]}="{str(cell).replace(" ", "T")}"/>'
        for cell in cells
    )
    return f'<table:table-row table:number-rows-repeated="{repeat}">{written}</table:table-row>'


ROWS = [
    ("time", "turbidity"),
    (datetime(2024, 3, 13, 8), 12.5),
    (datetime(2024, 3, 14, 9, 30), 1.234),
]


def test_each_kind_of_workbook(load, workbook, tmp_path):
    old = Path(__file__).with_name("excel-97.xls")
    opened = ods(tmp_path / "log.ods", "".join(ods_row(*row) for row in ROWS))
    misnamed = workbook(Log=ROWS).read_bytes()
    for source in (old, opened, workbook(Log=ROWS), misnamed):
        records = load(source, "turbidity", time="time")
        assert values(records, "turbidity") == [12.5, 1.234]
        assert times(records) == ["2024-03-13 08:00", "2024-03-14 09:30"]
    assert load(old, "turbidity").place(0).endswith("sheet 'Log' row 3")


def test_sheets_are_one_series(load, refused, workbook):
    path = workbook(
        Notes=[["Kept by the night shift"]],
        Jan=[["pH", "x"], [7, 1]],
        Feb=[["February"], [], [None, "x", "PH "], [None, 2, 8]],
        Mar=[["pH", "x"]],
        Old=[["pH", "x"], [9, 3]],
        Empty=[],
        hidden=["Old"],
    )
    records = load(path, "ph", "x")
    assert values(records, "ph") == [7, 8]
    assert "sheet 'Notes' has no column for ph" in notes(records)
    assert values(load(path, "ph", sheets=["old", "Jan"]), "ph") == [9, 7]
    refused("no sheet 'Apr', only Notes, Jan", path, "ph", sheets=["Apr"])
    refused("sheet 'Notes' has no column", path, "ph", sheets=["Jan", "Notes"])


def test_stored_numbers_are_not_evidence_about_typed_ones(load, refused, workbook):
    assert values(load(workbook(A=[["x"], [1.234], ["2,5"], ["1,234"]]), "x"), "x") == [
        1.234,
        2.5,
        1.234,
    ]
    refused("row 3...--decimal", workbook(A=[["x"], [2.5], ["1,234"]]), "x")


def test_stored_times_and_labels(load, workbook):
    day = date(2024, 3, 13)
    rows = [["d", "t", "id"], [day, time(7), 12], [day, timedelta(hours=24), 1.5]]
    records = load(workbook(A=rows), "id", time=["d", "t"], text=["id"])
    assert times(records) == ["2024-03-13 07:00", "2024-03-14 00:00"]
    assert values(records, "id") == ["12", "1.5"]


def test_files_past_the_limits_are_refused(refused, workbook, tmp_path, monkeypatch):
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "ph", "stray"
    book.save(tmp_path / "stray.xlsx")
    refused("1,048,576 rows and 16,384 columns...stray cell", tmp_path / "stray.xlsx", "ph")
    repeated = ods(tmp_path / "log.ods", ods_row("ph") + ods_row(*[7.0] * 50, repeat=1_000_000))
    refused("over the limit of 30,000,000 cells", repeated, "ph")

    monkeypatch.setattr(text, "MAX_TEXT_MB", 1)
    monkeypatch.setattr(workbooks, "MAX_WORKBOOK_MB", 1)
    refused("holds 2 MB, over the limit of 1 MB", "ph\n" + "7\n" * 1_000_000, "ph")
    path = workbook(Log=ROWS)
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet2.xml", " " * 3_000_000)
    refused("holds 3 MB, over the limit", path, "turbidity")


def test_a_damaged_workbook_is_refused(refused, workbook):
    whole = workbook(Log=ROWS).read_bytes()
    refused("cannot be opened as a workbook", whole[: len(whole) // 2], "turbidity")
    refused("cannot be opened as a workbook", b"\xd0\xcf\x11\xe0" + bytes(600), "turbidity")
