import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flocdose.records import write_csv, writer
from tests.records.shown import values


def test_what_is_written_reads_back(load, tmp_path, monkeypatch):
    monkeypatch.setattr(writer, "BLOCK_CELLS", 4)
    frame = pd.DataFrame(
        {
            "time": pd.to_datetime(["2024-03-01 00:00", None, "2024-03-02 00:00"]),
            "x": [-1.5, np.nan, 0.1 + 0.2],
            "small": np.array([0.1, 1e-9, 2], "f4"),
            "n": [1, 2, -3],
            "=note": ['a, "b"', None, "=1+1"],
        }
    )
    write_csv(frame, path := tmp_path / "out.csv")
    assert path.read_text().splitlines() == [
        "time,x,small,n,'=note",
        '2024-03-01 00:00:00,-1.5,0.1,1,"a, ""b"""',
        ",,1e-09,2,",
        "2024-03-02 00:00:00,0.3,2,-3,'=1+1",
    ]
    assert values(load(path, "x", time="time"), "x") == [-1.5, None, 0.3]


def test_a_single_column_keeps_its_blank_rows(load, tmp_path):
    write_csv(pd.DataFrame({"x": [np.nan, 1, np.nan]}), path := tmp_path / "out.csv")
    assert values(load(path, "x"), "x") == [None, 1, None]
    assert len(pd.read_csv(path)) == 3


@given(st.lists(st.text("=+-@a1 \t\r\n;,\"'", max_size=6), min_size=1, max_size=3))
def test_text_cannot_become_a_formula_in_any_locale(cells):
    line = writer.csv_line(cells)
    assert len(next(csv.reader(io.StringIO(line, newline="")))) == len(cells)
    for separator in ",;\t":
        for row in csv.reader(io.StringIO(line, newline=""), delimiter=separator):
            assert not any(cell.lstrip(" ").startswith(tuple("=+-@")) for cell in row)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    class Unprintable:
        def __str__(self):
            raise OSError

    (path := tmp_path / "out.csv").write_text("old")
    with pytest.raises(OSError):
        write_csv(pd.DataFrame({"x": [Unprintable()]}), path)
    assert [each.read_text() for each in tmp_path.iterdir()] == ["old"]
