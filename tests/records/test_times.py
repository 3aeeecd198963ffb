from datetime import datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flocdose.records import read
from tests.records.shown import notes, times


def log(*cells, heading="t"):
    return f"{heading}\tx\n" + "".join(f"{cell}\t1\n" for cell in cells)


@pytest.mark.parametrize(
    "cell",
    [
        *("2024-03-13 13:30", "2024-03-13T13:30:00.000Z", "2024/3/13 13:30:00", "2024.03.13 13:30"),
        *("13/03/2024 13:30", "3/13/2024 1:30 PM", "03/13/24 01:30:00 pm", "13.03.2024 13.30"),
        *("13-Mar-2024 13:30", "13-MAR-24 13:30:00", "March 13, 2024 at 1:30 p.m."),
        *("Wed, 13 Mar 2024 13:30:00 GMT", "Wednesday, March 13th, 2024 1:30PM", "13MAR2024:13:30"),
        *("13. M\u00e4rz 2024 13:30 Uhr", "13 mars 2024 13h30", "13 de marzo de 2024 13:30"),
        *("2024\u5e743\u670813\u65e5 \u4e0b\u53481:30", "13:30 13/03/2024", "2024-03-13  13:30"),
        *("20240313 1330", "20240313T133000", "20240313133000", "202403131330"),
        *("45364.5625", "45364,5625", "1710336600", "1710336600000", "1710336600.0"),
        *("2024-03-13 13:30:00+01:00", "2024-03-13 13:30:00 -0500", "3/13/2024 1:30\u202fPM"),
        *("2024-03-13 13:30:00.0000000", "Wed Mar 13 13:30:00 2024", "'2024-03-13 13:30"),
    ],
)
def test_spellings_of_a_time(load, cell):
    assert times(load(log(cell), "x", time="t")) == ["2024-03-13 13:30"]


@settings(max_examples=60)
@given(
    st.lists(st.datetimes(datetime(1971, 1, 1), datetime(2060, 1, 1)), max_size=8),
    st.sampled_from(["%d/%m/%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p", "%d %B %Y %H:%M:%S"]),
)
def test_any_time_comes_back(tmp_path_factory, moments, form):
    moments = sorted(each.replace(microsecond=0) for each in (datetime(2024, 3, 13), *moments))
    path = tmp_path_factory.getbasetemp() / "times.csv"
    path.write_text(log(*(each.strftime(form) for each in moments)))
    assert list(read([path], {}, time=["t"]).time) == moments


@pytest.mark.parametrize(
    ("clocks", "expected"),
    [
        (["0030", "0700", "2400"], ["13 00:30", "13 07:00", "14 00:00"]),
        (["30", "700", "1300"], ["13 00:30", "13 07:00", "13 13:00"]),
        (["0", "7", "24"], ["13 00:00", "13 07:00", "14 00:00"]),
        (["12:05 AM", "7 am", "12:05 PM"], ["13 00:05", "13 07:00", "13 12:05"]),
        (["0", "0.25", "0.5625"], ["13 00:00", "13 06:00", "13 13:30"]),
        (["7.30", "13.05", "24:00"], ["13 07:30", "13 13:05", "14 00:00"]),
        (["1899-12-30 07:00:00", "1899-12-30 08:00:00"], ["13 07:00", "13 08:00"]),
        (["070000", "133000"], ["13 07:00", "13 13:30"]),
    ],
)
@pytest.mark.parametrize("time", [["d", "t"], ["t", "d"]])
def test_date_and_time_apart(load, clocks, expected, time):
    content = log(*(f"13/03/2024\t{clock}" for clock in clocks), heading="d\tt")
    assert times(load(content, time=time)) == [f"2024-03-{each}" for each in expected]


def test_time_in_many_columns(load):
    content = "y,m,d,h,min\n2024,Mar,5,7,5\n2024,3,6,13,30\n"
    records = load(content, time=["y", "m", "d", "h", "min"])
    assert times(records) == ["2024-03-05 07:05", "2024-03-06 13:30"]


def test_day_and_month_are_never_guessed(load, refused):
    content = log("01/02/2024", "01/03/2024")
    refused("line 2...'01/02/2024' is ambiguous...--date-order", content, time="t")
    assert times(load(content, time="t", date_order="dmy"))[1] == "2024-03-01 00:00"
    assert times(load(content, time="t", date_order="mdy"))[1] == "2024-01-03 00:00"
    refused("line 2 has the day first...line 3", log("13/02/2024", "02/14/2024"), time="t")
    refused("or ymd", log("24/03/11", "24/03/12"), time="t")
    refused("not a date...--date-order", log("13/02/2024"), time="t", date_order="mdy")


@pytest.mark.parametrize(
    "content",
    [
        log("01/02/24", "01/13/24"),
        log("01/02/24", heading="t (MM/DD/YY)"),
        "t,x\nM/D/Y,\n01/02/24,1\n",
        "Date format: mm/dd/yyyy\n" + log("01/02/2024"),
        [log("01/02/2024"), log("01/13/2024")],
        log("24/01/02", heading="t (yy/mm/dd)"),
    ],
)
def test_evidence_in_the_file_settles_the_order(load, content):
    assert times(load(content, time="t"))[0] == "2024-01-02 00:00"


def test_dates_that_a_spreadsheet_swapped_are_repaired(load):
    records = load(log("2025-11-03", "2025-12-03", "13/03/2025"), time="t")
    assert [each[:10] for each in times(records)] == ["2025-03-11", "2025-03-12", "2025-03-13"]
    assert "swapped" in notes(records)
    right = load(log("2025-03-11", "2025-03-12", "13/03/2025"), time="t")
    assert times(right) == times(records)


@pytest.mark.parametrize("step", [1, -1])
def test_a_day_that_starts_with_the_morning_shift(load, step):
    cells = [
        f"2025-01-{day}\t{hour}" for day in (13, 14) for hour in ("0700", "1500", "2300", "0300")
    ]
    records = load(log(*cells[::step], heading="d\tt"), time=["d", "t"])
    assert times(records)[::step][2:5] == [
        "2025-01-13 23:00",
        "2025-01-14 03:00",
        "2025-01-14 07:00",
    ]
    assert "after midnight" in notes(records)


def test_two_stations_on_one_day_are_not_a_night_shift(load):
    cells = [f"2025-01-13 {hour:02}:00" for hour in (1, 12, 23)] * 2
    assert times(load(log(*cells), time="t")) == cells


def test_a_date_written_once_a_day_holds_for_its_rows(load):
    records = load("d,t\n2025-01-13,08:00\n,16:00\n2025-01-14,08:00\n,\n", time=["d", "t"])
    assert times(records) == ["2025-01-13 08:00", "2025-01-13 16:00", "2025-01-14 08:00"]


def test_a_few_bad_times_are_blank_and_named(load):
    records = load(log(*["2025-01-13"] * 8, "2025-02-30", "soon", "", "2025-01-14"), time="t")
    assert times(records)[7:] == ["2025-01-13 00:00", None, None, None, "2025-01-14 00:00"]
    assert "not being a date (lines 10 and 11)" in notes(records)


@pytest.mark.parametrize("step", [1, -1])
def test_daylight_saving_neither_repeats_nor_loses_an_hour(load, step):
    local = [
        f"2024-11-03 {clock}" for clock in ("00:30", "01:00", "01:30", "01:00", "01:30", "02:00")
    ]
    steady = [f"2024-11-03 0{half // 2}:{half % 2 * 3}0" for half in range(1, 7)]
    for zones in (["-04:00"] * 3 + ["-05:00"] * 3, [" EDT"] * 3 + [" EST"] * 3):
        cells = [cell + zone for cell, zone in zip(local, zones, strict=True)]
        assert times(load(log(*cells[::step]), time="t")) == steady[::step]
    content = log(*local[::step])
    assert times(load(content, time="t", time_zone="America/New_York")) == steady[::step]
    assert "--time-zone" in notes(load(content, time="t"))
    spring = load(log("2024-03-31 01:30", "2024-03-31 03:00"), time="t", time_zone="Europe/Paris")
    assert times(spring)[1] == "2024-03-31 02:00"


def test_elapsed_times_need_a_unit(load, refused):
    refused("--unit time=s", log("0", "90", "1800"), time="t")
    expected = ["2000-01-01 00:00", "2000-01-01 00:30"]
    assert times(load(log("0", "1800"), time="t", units={"time": "s"})) == expected
    assert times(load(log("0", "30", heading="t (min)"), time="t")) == expected


def test_refusals_name_the_fix(refused):
    refused("line 2...give --time for each", log("08:00", "09:00"), time="t")
    refused("--time-zone Mars", log("2024-01-01"), time="t", time_zone="Mars")
    refused("'dawn'...time of day", "d,t\n2024-01-01,dawn\n", time=["d", "t"])
