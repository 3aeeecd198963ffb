import pytest

from flocdose.records import read
from flocdose.records.files import text as text_files
from tests.records.shown import notes, times, values

HEAD = "time,turbidity,ph\n"
ONE, TWO = "2024-03-13 08:00,12.5,7.1\n", "2024-03-14 09:30,130,6.9\n"
CLEAN = HEAD + ONE + TWO

SAME = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "no last newline": CLEAN.strip(),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "utf-16 big-endian": ("\ufeff" + CLEAN).encode("utf-16-be"),
    "utf-16 with no mark": CLEAN.encode("utf-16-le"),
    "bars": CLEAN.replace(",", " | "),
    "spaces": "  " + CLEAN.replace(" ", "T").replace(",", "   "),
    "european": CLEAN.replace(",", ";").replace(".", ","),
    "sep line": "sep=;\n" + CLEAN.replace(",", ";"),
    "quoted": "".join('"{}"\n'.format(row.replace(",", '", "')) for row in CLEAN.splitlines()),
    "case and spaces": " TIME , Turbidity (NTU),pH (units)\n" + ONE + TWO,
    "commented headings": "# " + CLEAN,
    "title": "Raw water, March\n\nPrinted,2024-04-01\n" + CLEAN,
    "title with a quote": '"Raw water, March\n' + CLEAN,
    "list of probes": "Parameter,turbidity,ph\nSerial,1234,5678\n\n" + CLEAN,
    "long preamble": "".join(f"setting {n},{n}\n" for n in range(200)) + CLEAN,
    "long numeric preamble": "".join(f"{n},{n},{n}\n" for n in range(50)) + CLEAN,
    "units row": HEAD + ",NTU,pH\n" + ONE + TWO,
    "dashes for units": HEAD + ",-,-\n" + ONE + TWO,
    "ruled": HEAD + "-----,-----,-----\n" + ONE + TWO,
    "tags below": HEAD + ",AIT-101.PV,AIT-102.PV\n,NTU,\n" + ONE + TWO,
    "tags above": "time,AIT101,AIT102\n,turbidity,ph\n" + ONE + TWO,
    "groups above": "time,Raw water,\n,turbidity,ph\n" + ONE + TWO,
    "heading on two lines": 'time,"turbidity\n(NTU)",ph\n' + ONE + TWO,
    "empty rows": HEAD + "\n" + ONE + "\n  \n,,\n" + TWO + ",,\n,,\n\n",
    "repeated headings": HEAD + ",NTU,pH\n" + ONE + HEAD + ",NTU,pH\n" + TWO,
    "repeated in capitals": HEAD + ONE + HEAD.upper() + TWO,
    "files joined": "Logger 7\n" + HEAD + ONE + "\ufeffLogger 7\n" + HEAD + TWO,
    "remarks": HEAD + ONE + "# probe cleaned, 2 times\nNight shift,,\n" + TWO,
    "totals": HEAD + ONE + "Daily total,12.5,7.1\n" + TWO + "Average,71,7\nMax.,130,7.1\n",
    "unlabelled footer": CLEAN + "\nRows,2\nExported by SCADA on 2024-04-01\nEnd of report,,\n",
    "dos end of file": CLEAN + "\x1a",
    "padded with nul": CLEAN + "\0" * 50,
    "rows end in a separator": HEAD + (ONE + TWO).replace("\n", ",\n"),
    "ragged": "time,turbidity,ph,note\n" + ONE + TWO.replace("\n", ",rain, then hail\n"),
    "remark on two lines": "time,turbidity,ph,note\n" + ONE[:-1] + ',"a\nb"\n' + TWO[:-1] + ",\n",
    "json lines": '{"time": "2024-03-13T08:00", "turbidity": 12.5, "ph": 7.1, "alarms": []}\n\n'
    '{"time": "2024-03-1\n{"ph": 6.9, "turbidity": 130, "time": "2024-03-14T09:30"}\n{"ti',
}


@pytest.mark.parametrize("form", SAME)
def test_a_table_reads_the_same_however_it_is_saved(load, form):
    records = load(SAME[form], "turbidity", "ph", time="time")
    assert values(records, "turbidity") == [12.5, 130]
    assert values(records, "ph") == [7.1, 6.9]
    assert times(records) == ["2024-03-13 08:00", "2024-03-14 09:30"]


@pytest.mark.parametrize("form", [form for form in SAME if form != "list of probes"])
def test_the_rows_do_not_depend_on_which_columns_are_read(load, form):
    records = load(SAME[form], "ph")
    assert values(records, "ph") == [7.1, 6.9]
    assert records.time is None


def test_rows_and_lines_survive_the_joins_between_pieces(load, monkeypatch):
    monkeypatch.setattr(text_files, "PIECE", 100)
    rows = [f'{n},"a\nb"' if n % 7 == 0 else f"{n},c" for n in range(300)]
    records = load("n,note\n" + "\n".join(rows) + "\nend,\n" * 40, "n", "note", text=["note"])
    assert values(records, "n") == list(range(300))
    assert values(records, "note")[293:295] == ["c", "a b"]
    assert records.place(299).endswith(f"line {301 + 43}")


def test_says_what_it_skipped(load):
    said = notes(load(SAME["totals"], "ph"))
    assert "Read 2 rows" in said
    assert "3 lines of totals or averages (lines 3, 5 and 6)" in said


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("turbidity\n5\n\n7\n\n\n", [5, None, 7]),
        ('turbidity\n""\n5\n""\n', [None, 5, None]),
        ("turbidity\n\n5\nn/a\n", [None, 5, None]),
        ("Turbidity\nNTU\n5,5\n7\nTotal\n", [5.5, 7]),
        ("turbidity\n5\nsensor out\n7\n", [5, None, 7]),
    ],
)
def test_a_single_column_keeps_its_gaps(load, content, expected):
    assert values(load(content, "turbidity"), "turbidity") == expected


def test_a_row_with_no_readings_is_still_a_row(load):
    assert values(load("a,b\n1,2\n,\n\n-,NULL\n3,4\n,\n", "a", "b"), "a") == [1, None, None, 3]
    assert values(load("who,a\nA,\nMax,2\nB,\nC,3\n", "a"), "a") == [None, 2, None, 3]
    assert values(load(CLEAN + "2024-03-15 08:00,,\n", "ph"), "ph") == [7.1, 6.9, None]


def test_totals_under_a_column_of_names_are_not_data(load):
    assert values(load("site,a\nN,1\nS,2\nTotal,3\nMax,2\n", "a"), "a") == [1, 2]


def test_remarks_and_sample_numbers_do_not_hide_a_row(load):
    content = "id,a,note\n#1,1,\n#2 north,2,mean of two\n#3,3,total failure\nx,4,average\n"
    assert values(load(content, "a"), "a") == [1, 2, 3, 4]


def test_a_row_with_shifted_cells_gives_no_numbers(load, refused):
    records = load("a,b,note\n" + "1,2,\n" * 30 + "1,234,5,\n", "a", "b")
    assert values(records, "b")[-2:] == [2, None]
    assert "more cells than there are headings (line 32)" in notes(records)
    refused("line 2 has more cells...quotes", "a,b\n1,5,7,1\n2,5,7,2\n", "a", "b")


@pytest.mark.parametrize(
    ("phrases", "content"),
    [
        ("is empty", " \n"),
        ("no rows of data", HEAD),
        ("no row of column names", "1,2\n3,4\n"),
        ("no column 'ph'. The nearest are 'Raw pH'", "Raw pH,x\n7,1\n"),
        ("It has 'a', 'b'", "Title\na;b\n7;1\n"),
        ("no column 'ph'", "pH (settled),x\n7,1\n"),
        ("'pH#1', 'pH#2'", "pH,pH\n7,8\n"),
        ("line 3 starts a second table", HEAD + ONE + "time,ph,turbidity\n" + TWO),
        ("line 3 opens a quote", 'ph,note\n7,rain\n8,"\n9,"\n6,\n'),
        ("no times to join them on", "tag,value\nph,7\nntu,3\nph,7.1\n"),
        ("web or XML page", "<html><table></table></html>"),
        ("Unpack it", b"\x1f\x8b\x08\0"),
        ("JSON array", '[{"ph": 7}]'),
    ],
)
def test_refusals_name_the_cause(refused, phrases, content):
    refused(phrases, content, "ph")


def test_columns_with_one_name_are_told_apart(load):
    content = ",Raw,,Treated,\nday,NTU,pH,NTU,pH\n1,50,6.5,0.2,7.5\n"
    assert values(load(content, "ph=pH#2"), "ph") == [7.5]
    assert values(load(content, "ph=raw ph"), "ph") == [6.5]
    assert values(load("pH (mV),pH (units)\n-30,7.5\n", "ph"), "ph") == [7.5]


def test_candidates_optional_names_and_text(saved):
    paths = [saved("Duc,Site,pH\n1,007,7\n"), saved("site;turbidity\n R\u00edo ;2\n;3\n", "cp1252")]
    columns = {"turbidity": ["Duc", "turbidity"], "site": "site", "ph": "ph", "do": "do"}
    records = read(paths, columns, time=["time"], optional=["ph", "do", "time"], text=["site"])
    assert values(records, "turbidity") == [1, 2, 3]
    assert values(records, "site") == ["007", "R\u00edo", ""]
    assert values(records, "ph") == [7, None, None]
    assert records.columns == {"turbidity": "Duc", "site": "Site", "ph": "pH"}
    assert records.time is None
    assert records.place(2) == f"{paths[1]} line 3"


def test_a_key_that_first_appears_late_in_a_log_is_read(load, monkeypatch):
    monkeypatch.setattr(text_files, "PIECE", 100)
    records = load('{"a": 1.234}\n' * 50 + '{"a": null, "ph": 7}\n', "a", "ph")
    assert (values(records, "a")[-2:], values(records, "ph")[-2:]) == ([1.234, None], [None, 7])


def test_other_encodings_can_be_named(load, saved, refused):
    path = saved("\u6d4a\u5ea6,pH\n5,7\n", "gb18030")
    assert values(load(path, "turbidity=\u6d4a\u5ea6", encoding="gb18030"), "turbidity") == [5]
    refused("--encoding", path, "turbidity=\u6d4a\u5ea6")
    refused("--encoding klingon", path, "ph", encoding="klingon")


def test_a_file_must_exist_and_be_given_once(refused, saved, tmp_path):
    refused("does not exist", tmp_path / "none.csv", "ph")
    refused("given twice", [saved(CLEAN)] * 2, "ph")
