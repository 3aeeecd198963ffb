"""Real plants and observatories: their files unedited, against fixed values or plain pandas."""

import numpy as np
import pandas as pd
import pytest

from tests.records.shown import notes, times, values


def test_vietnam_jar_tests(load, data):
    path = data / "as-saved/vietnam-jar-tests.csv"
    columns = {"turbidity": "Duc_N_SONG", "ph": "pH_N_SONG", "conductivity": "EC_N_SONG"}
    columns["dose"] = "Jartest_N_SONG_KN"
    records = load(path, *map("=".join, columns.items()))
    np.testing.assert_array_equal(records.values, pd.read_csv(path)[list(columns.values())])
    kept = records.usable(columns)
    assert len(kept) == 7941
    assert "22 with conductivity outside 1 to 60000 uS/cm, such as 0 (lines 4882," in notes(kept)


def test_ontario_daily(load, refused, data):
    path = data / "as-saved/ontario-daily.csv"
    records = load(path, "flow=[Raw] Flow", "temperature=raw temperature", time="date")
    assert list(records.time) == list(pd.date_range("2006-01-01", "2025-12-31"))
    assert records.values.iloc[-1].tolist() == pytest.approx([45531 / 24, 6.9])
    refused("nearest...'[Raw] Mean Turbidity [NTU]'", path, "turbidity")


def test_usgs_across_the_start_of_daylight_saving(load, data):
    columns = ("turbidity=07_63680", "conductivity=06_00095", "temperature=03_00010")
    records = load(data / "as-saved/usgs-nwis.txt", *columns, time="datetime")
    assert len(records) == 598
    assert records.values.iloc[[0, -1]].to_numpy().tolist() == [[1.1, 38, 7.1], [0.8, 43, 8.8]]
    assert times(records)[::597] == ["2014-03-07 00:00", "2014-03-13 16:00"]  # 17:00 EDT


def test_ysi_sonde(load, refused, data):
    path = data / "as-saved/ysi-6600.csv"
    records = load(path, "turbidity", "ph", "conductivity=SpCond", time=["Date", "Time"])
    assert len(records.usable(records.values)) == 1527
    assert records.values.iloc[:2].to_numpy().tolist() == [[3.7, 7.18, 754], [0, 7.14, 750]]
    assert times(records)[::1526] == ["2015-09-18 12:10:49", "2015-09-23 20:15:49"]
    refused("'DO' is in %", path, "do")


def test_campbell_logger(load, data):
    path = data / "as-saved/campbell-toa5.csv"
    records = load(path, "temperature=wtr_weir", "level=Lvl_psi", time="TIMESTAMP")
    assert values(records, "temperature")[::495] == [15.09, 16.08]
    assert times(records)[::495] == ["2019-04-22 11:30", "2019-04-27 15:30"]
    assert records.units == {"temperature": "C", "level": "psi"}


def test_shift_log(load, data):
    columns = ("turbidity=R/W NTU", "ph=R/W PH", "dose=ALUM", "fluoride=F/RIDE")
    records = load(data / "as-saved/shift-log.xlsx", *columns, time=["DATE", "TIME"])
    assert list(records.time) == list(pd.date_range("2025-01-01 07:00", periods=372, freq="2h"))
    assert [values(records, name)[0] for name in records.values] == [150, 7, 0.04, None]
    assert "day and month swapped" in notes(records)


def test_logan_trace(load, data):
    path = data / "traces/logan-main-street-2019.csv"
    records = load(path, "conductivity=cond", "ph", "temperature=temp_cor", time="datetime")
    plain = pd.read_csv(path, parse_dates=["datetime"])
    expected = plain[["cond", "ph", "temp_cor"]].replace([7999, -9999], np.nan)
    np.testing.assert_array_equal(records.values, expected)
    assert (records.time == plain["datetime"]).all()
    assert records.values["ph"].agg(["min", "max"]).tolist() == [0, 15.2]


def test_hong_kong_rivers(load, data):
    paths = sorted((data / "rivers").glob("*.csv"))
    columns = ("do=Dissolved Oxygen", "bod5=5-Day Biochemical Oxygen Demand", "flow", "station")
    records = load(paths, *columns, time="Dates", text=["station"])
    plain = pd.concat(pd.read_csv(path) for path in paths)
    np.testing.assert_array_equal(records.values["do"], plain["Dissolved Oxygen (mg/L)"])
    np.testing.assert_allclose(records.values["flow"], plain["Flow (m\u00b3/s)"] * 3600)
    assert values(records, "bod5")[:25:24] == [4.3, 0.05]
    assert values(records, "station") == plain["Station"].tolist()
    assert records.units["bod5"] == "mg/L"
    assert set(records.time.dt.year) == set(range(2011, 2016))
