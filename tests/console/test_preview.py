"""The first look at a spreadsheet."""

import pytest
from openpyxl import Workbook

from flocdose.console.preview import preview
from flocdose.errors import InputError
from flocdose.records import read


def test_it_guesses_the_raw_water_and_offers_names_that_the_reader_finds(tmp_path):
    (path := tmp_path / "bitácora.csv").write_text(
        "Planta El Salto\n\n;;Agua cruda;;Sedimentada;\n"
        "Fecha;Hora;Turbiedad;pH;Turbiedad;Dosis (mg/L as Al)\n"
        + "".join(f"{day}/03/2024;07:00;4{day},5;7,1;1,2;2,5\n" for day in range(13, 20)),
        "cp1252",
    )
    found = preview(path)
    assert found.guesses == {
        "time": "Fecha",
        "clock": "Hora",
        "dose": "Dosis (mg/L as Al)",
        "turbidity": "Agua cruda Turbiedad",
        "ph": "pH",
    }
    assert found.basis == "metal"
    assert found.columns["Sedimentada Turbiedad"] == "Sedimentada Turbiedad"
    assert found.rows[0] == ["13/03/2024", "07:00", "413,5", "7,1", "1,2", "2,5"]
    assert read([path], {"turbidity": found.guesses["turbidity"]}).values["turbidity"][0] == 413.5


def test_it_makes_no_guess_between_two_likely_columns(tmp_path):
    (path := tmp_path / "a.csv").write_text("Max NTU,Mean NTU,pH dose,Alum\n9,5,1,20\n8,4,1,21\n")
    assert preview(path).guesses["dose"] == "Alum"
    assert "turbidity" not in preview(path).guesses


def test_it_opens_at_the_sheet_with_the_records_even_with_names_down_the_side(tmp_path):
    book = Workbook()
    book.active.title = "Stores"
    for row in (["Item", "Count"], ["Gloves", 4]):
        book.active.append(row)
    march = book.create_sheet("March")
    for row in (["Day", 1, 2, 3, 4], ["Turbidity", 5, 6, 7, 8], ["Dose", 15, 16, 17, 18]):
        march.append(row)
    book.save(path := tmp_path / "book.xlsx")
    assert (preview(path).sheet, preview(path).rows[0]) == ("March", ["1", "5", "15"])
    assert list(preview(path, "Stores").columns) == ["Item", "Count"]


@pytest.mark.parametrize("content", [b"", b"1,2\n3,4\n", b"Dear Ana,\nthank you.\n", b"%PDF-1.7"])
def test_a_file_with_no_table_is_one_clear_error(tmp_path, content):
    (path := tmp_path / "file.csv").write_bytes(content)
    with pytest.raises(InputError, match=r"file\.csv"):
        preview(path)


def test_a_historians_tags_are_offered_as_columns(tmp_path):
    tags = (("RawTurbidity", 40), ("RawPH", 7.1), ("AlumDose", 21))
    rows = [f"2024-03-{day} 07:00,{tag},{value}" for day in range(10, 30) for tag, value in tags]
    (path := tmp_path / "tags.csv").write_text("\n".join(["Time,Tag,Value", *rows]))
    assert list(preview(path).columns) == ["Time", "RawTurbidity", "RawPH", "AlumDose"]
