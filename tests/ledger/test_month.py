import csv
import re
import shutil
from dataclasses import replace
from pathlib import Path
from unittest.mock import ANY

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from flocboard.storage.days import date_of
from flocdose.bench.rig import Rig
from flocdose.jobs import backups
from flocdose.language import catalogue
from flocdose.ledger.calendar import Calendar
from flocdose.ledger.month import download, month_of, months
from flocdose.link.updating import update
from flocdose.report import month as report
from tests.firmware import plant
from tests.ledger.works import ZONE, Works, column, rows_of
from tests.report.pages import Page

HOUR, DAY = 3600, 86400
OLD = Path(__file__).parents[1] / "stored/0.1.0/backup.zip"
SETTLED = {
    "inputs.settled_turbidity": {"kind": "current", "channel": "ads3", "at_4ma": 0, "at_20ma": 20},
    "limits.settled_turbidity": {"high": 5},
}


def test_a_month_equals_the_pin_across_a_power_cut_and_daylight_saving(flocdose, tmp_path):
    works, delivered, water_m3 = Works(tmp_path, "2044-03-09"), [], 0
    for day, hours in enumerate([24, 24, 24, 24, 23, 24]):
        delivered.append(0)
        for hour in range(hours):
            flow = 0 if hour < 3 else 40 + hour
            works.set(turbidity=20 + 15 * day + hour, flow=flow)
            if (day, hour) == (2, 12):
                delivered[-1] += works.run(HOUR // 2 - 5)
                works.reboot(off_s=HOUR // 2 + 5)
                works.set_clock()
                water_m3 += flow * (0.5 - 5 / HOUR)
            else:
                delivered[-1] += works.run(HOUR)
                water_m3 += flow
    with works.port() as port:
        said = flocdose("report", "--port", port, "--month", "2044-03", "-o", tmp_path / "days.csv")
    assert "simulated" in said.out
    days = dict(list(rows_of((tmp_path / "days.csv").read_text()).items())[1:7])
    assert list(days) == [f"2044-03-{day:02}" for day in range(9, 15)]
    litres = column(days, "coagulant_l")
    assert sum(litres) == approx(sum(delivered), rel=0.001)
    assert sum(column(days, "water_m3")) == approx(water_m3, rel=0.001)
    assert litres[:2] + litres[3:] == approx(delivered[:2] + delivered[3:], rel=0.001)
    assert column(days, "hours_recorded") == approx([24, 24, 23.5, 24, 23, 24], abs=0.09)
    assert [("gap" in day["marks"]) for day in days.values()] == [0, 0, 1, 0, 0, 0]
    assert {day["origin"] for day in days.values()} == {"simulated"}


def test_a_day_of_25_hours_that_starts_at_seven(tmp_path):
    works = Works(tmp_path, "2044-11-05 07:00", {"site.day_starts_hour": 7} | SETTLED)
    works.set(settled_turbidity=1.5)
    litres = works.run(20 * HOUR)
    works.set(turbidity=90)
    litres += works.run(5 * HOUR)
    works.run(HOUR)
    days = works.days()
    day = days["2044-11-05"]
    assert float(day["hours_running"]) == approx(25, abs=0.01) and not day["marks"]
    assert float(day["coagulant_l"]) == approx(litres, rel=0.001)
    assert float(day["coagulant_kg"]) == approx(litres / plant.L_PER_G / 1000, rel=0.001)
    assert float(day["dose_mg_l"]) == approx(plant.law(50), rel=0.002)
    turbidity = [float(day[f"turbidity_{end}"]) for end in ("min", "mean", "max")]
    assert turbidity == approx([40, 50, 90], abs=0.1)
    assert float(day["settled_turbidity_mean"]) == approx(1.5, abs=0.01)
    assert days["2044-11-06"]["marks"] == "open"


@given(st.integers(1_770_000_000, 2_390_000_000), st.integers(0, 23))
def test_the_host_and_the_board_agree_on_the_date(unix_s, hour):
    settings = plant.site({"site.timezone": ZONE, "site.day_starts_hour": hour})
    day = Calendar.of(settings).date_of(unix_s)
    assert day.toordinal() - 719163 == date_of(settings, unix_s)


def test_days_counted_on_a_guessed_clock_move_to_their_true_dates(tmp_path):
    works = Works(tmp_path, "2044-05-30")
    may_l = works.run(DAY + 6 * HOUR)
    works.reboot(off_s=2 * DAY + 18 * HOUR)  # which the board takes for a moment
    june_l = works.run(2 * DAY)
    works.set_clock()
    may, june = works.days("2044-05"), works.days("2044-06")
    assert sum(filter(None, column(may, "coagulant_l"))) == approx(may_l, rel=0.005)
    assert column(june, "coagulant_l")[:4] == [None, None, *[approx(june_l / 2, rel=0.005)] * 2]
    marks = [day["marks"] for day in june.values()]
    assert marks[:4] == ["no_record", "no_record", "estimated_date", "estimated_date"]


def test_a_day_is_in_parts_when_the_product_changes(tmp_path):
    works = Works(tmp_path, "2044-05-02")
    strong_l = works.run(12 * HOUR)
    weaker = plant.site({"site.timezone": ZONE, "pumps.coagulant.strength_percent": 44})
    update(works.rig.connect(), weaker)
    works.request("ack")
    weak_l = works.run(12 * HOUR)
    day = works.days()["2044-05-02"]
    assert float(day["coagulant_kg"]) == approx(
        1.33 * (0.485 * strong_l + 0.44 * weak_l), rel=0.001
    )
    assert float(day["dose_mg_l"]) == approx(plant.law(), rel=0.001)


def test_thirteen_months_are_kept(tmp_path):
    works = Works(tmp_path, "2043-01-01", {"site.timezone": "America/Panama"})
    day_l = works.run(DAY)
    for _ in range(580):  # with the other logs left unwritten, for speed
        works.rig.run(DAY, records=False)
        works.rig.station.keep_records()
    backup = works.backup()
    assert months(backup)[0] > "2043-01"  # the oldest have made way
    for name in months(backup)[-14:-1]:
        month = month_of(backup, name)
        assert len(month.days) >= 28 and not month.total.marks
        assert month.total.litres["coagulant"] == approx(day_l * len(month.days), rel=0.001)


@pytest.fixture(scope="module")
def eventful(tmp_path_factory):
    """Two chemicals, a jar test, a dead probe and some hours in Shadow."""
    name = {"site.name": "=A1 <script>alert(1)</script> {x}"}
    works = Works(tmp_path_factory.mktemp("works"), "2044-05-01", name | plant.WITH_FLOCCULANT)
    works.run(HOUR)
    works.request("jar", dose_mg_l=21)
    works.set(ph=None)
    works.run(600)
    works.set(ph=7)
    works.run(DAY)
    works.request("mode", mode="shadow", sure=True)
    works.run(HOUR)
    return works.backup(), works.litres


def with_site(month, **site):
    return replace(month, settings=month.settings | {"site": month.settings["site"] | site})


def page_of(text, folder):
    (folder / "page.html").write_text(text, encoding="utf-8")
    return Page(folder / "page.html")


def test_the_page_has_tests_alarms_and_each_chemical(flocdose, eventful, tmp_path):
    backup, litres = eventful
    backups.save(backup, tmp_path / "backup.zip")
    flocdose("report", "--backup", tmp_path / "backup.zip", "-o", tmp_path / "may.html")
    page = Page(tmp_path / "may.html")
    days, *_, jars, alarms = page.tables
    assert page.is_self_contained() and "<script>alert(1)</script> {x}" in page.text
    assert page.text.startswith("SIMULATED") and days[-1][-1] == "SIMULATED"
    assert [float(days[-1][at]) for at in (4, 7)] == approx(list(litres.values()), abs=0.02)
    assert days[2][-4:] == ["1", "4", "1", ""]  # the dead probe, and three steady readings
    assert days[3][-1] == "so far, Shadow"
    assert jars[1] == ["1 May, 01:00", "40.0", "21.0", "18.0"]
    assert alarms[1:] == [["01 Sun", ANY]] and alarms[1][1].startswith("Probe failed (pH); ")


def test_us_units_add_columns_and_spanish_is_complete(eventful, tmp_path):
    metric = month_of(eventful[0])
    month = with_site(metric, units="us", language="es")
    day, metric_day = (rows_of(report.month_csv(each))["2044-05-01"] for each in (month, metric))
    assert metric_day.items() < day.items()
    assert float(day["water_gal"]) == approx(float(day["water_m3"]) * 264.172, rel=1e-5)
    assert float(day["coagulant_lb"]) == approx(float(day["coagulant_kg"]) * 2.20462, rel=1e-5)
    page = page_of(report.month_page(month), tmp_path)
    assert "SIMULADO: Informe de dosificación, mayo 2044" in page.text
    assert page.tables[0][1][2:5] == ["gal", "gal", "lb"]
    assert page.tables[0][2][3] == f"{float(day['water_gal']):,.0f}".replace(",", "\u202f")

    templates = Path(report.__file__).with_name("templates").glob("month*.html")
    source = "".join(path.read_text(encoding="utf-8") for path in templates)
    texts = re.findall(r'_\("(.*?)"[,)]', source)
    texts += [*report.BASES.values(), *(text for pair in report.MARKS.values() for text in pair)]
    for text in texts:
        assert sorted(re.findall("{.*?}", catalogue("es")[text])) == sorted(
            re.findall("{.*?}", text)
        )


def test_a_damaged_day_is_a_gap_and_is_owned_up_to(eventful, tmp_path):
    backup = eventful[0]
    for old, new in ((b"]\n", b"\n"), (b",86", b',"x"'), (b'"water_l"', b'"wster_l"')):
        start, _, end = backup.files["days-000000.log"].rpartition(old)
        end = end[end.index(b",") :] if old == b",86" else end
        damaged = replace(backup, files=backup.files | {"days-000000.log": start + new + end})
        month = month_of(damaged)
        assert month.damaged_lines and month.total.litres["coagulant"] < 5
        assert "Damaged lines" in page_of(report.month_page(month), tmp_path).text


def test_a_backup_of_the_first_release_gives_what_it_can(flocdose, tmp_path):
    said = flocdose("report", "--backup", OLD, "-o", tmp_path / "days.csv").out
    (day,) = rows_of((tmp_path / "days.csv").read_text()).values()
    assert 1000 * float(day["coagulant_l"]) == backups.load(OLD).state["totals"]["coagulant"]["ml"]
    assert float(day["water_m3"]) == approx(80 * 4323 / HOUR, rel=1e-4)
    assert (day["jar_tests"], day["alarm_names"]) == ("1", "alkalinity.offline")
    assert "from_history" in day["marks"] and "every 15 minutes" in said


def test_an_upgraded_board_adds_its_own_count_to_the_old_history(tmp_path):
    rig = Rig(shutil.copytree(OLD.with_name("state"), tmp_path / "state"))
    rig.set({"flow": 80})
    rig.set_clock(backups.load(OLD).state["jars"][0]["unix_s"] + 1000)
    before_ml = rig.station.state["totals"]["coagulant"]["ml"]
    rig.run(2 * HOUR)
    since_ml = rig.station.state["totals"]["coagulant"]["ml"] - before_ml
    total = month_of(download(rig.connect()), "2027-01").total
    assert since_ml and total.litres["coagulant"] == approx((2781 + since_ml) / 1000)
    assert total.recorded_s == approx(3 * HOUR, abs=2)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--month", "March", "-o", "a.csv"], "--month: 'March' is not a month"),
        (["--month", "2027-13", "-o", "a.csv"], "YYYY-MM"),
        (["--month", "2026-05", "-o", "a.csv"], "They run from 2027-01-01"),
        (["-o", "a.pdf"], "must end in .html"),
    ],
)
def test_bad_requests_write_nothing(flocdose, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    assert message in flocdose("report", "--backup", OLD, *arguments, status=2).err
    assert not list(tmp_path.iterdir())


def test_a_blank_board_has_nothing_to_report(flocdose, sim, tmp_path):
    port = sim(blank=True).url
    assert (
        "no settings" in flocdose("report", "--port", port, "-o", tmp_path / "a.csv", status=2).err
    )


def test_each_input_and_limit_is_reported_with_its_excursions(flocdose, tmp_path):
    filtered = {"kind": "current", "channel": "ads3", "at_4ma": 0, "at_20ma": 2, "unit": "NTU"}
    site = {"inputs.filtered": filtered, "limits.filtered": {"high": 0.3}}
    works = Works(tmp_path, "2044-05-01", site, filtered=0.1)
    stopped = {"flow": 0, "run_permissive": False}
    for hours, water in (
        (3, {}),
        (1.5, {"filtered": 0.5}),
        (0.5, {"filtered": 1.8}),
        (5, {"filtered": 0.1}),
        (4, {"filtered": None}),
        (12, stopped),
    ):
        works.set(**water)
        works.run(3600 * hours)
    day = works.days()["2044-05-01"]
    figures = [day[name] for name in ("filtered_min", "filtered_max", "ph_mean")]
    assert list(map(float, figures)) == approx([0.1, 1.8, 7], abs=0.01)
    assert float(day["filtered_hours_beyond"]) == approx(2, abs=0.05)

    with works.port() as port:
        for name in ("may.html", "may.csv"):
            flocdose("report", "--port", port, "--readings", "-o", tmp_path / name)
    limits, excursions = Page(tmp_path / "may.html").tables[2:4]
    assert limits[1][:4] == ["filtered, NTU", "-", "0.300", "10.0"]  # not while its probe was dead
    assert float(limits[1][5]) == approx(80, abs=0.5)
    (_, began, minutes, peak), *others = excursions[1:]
    assert began[:-1] in ("1 May, 03:0", "1 May, 02:5") and not others
    assert (float(minutes), float(peak)) == approx((120, 1.8), abs=2)
    spots = list(csv.DictReader((tmp_path / "may.csv").read_text().splitlines()))[:8]
    assert [spot["filtered"] for spot in spots[1:5]] == ["0.5", "0.1", "", ""]
    assert [spot["plant"] for spot in spots[3:]] == ["running", *["stopped"] * 3, "unknown"]


def test_correcting_a_wrong_clock_moves_the_records_to_their_true_days(tmp_path):
    works = Works(tmp_path, "2044-05-01")
    works.run(6 * HOUR)
    works.request("time", time=works.start_s + works.seconds + 365 * DAY + 5 * HOUR)
    works.request("jar", dose_mg_l=20)
    works.run(2 * DAY)
    works.set_clock()
    works.run(DAY)
    month = month_of(works.backup())
    assert [day.amounts.running_s / HOUR for day in month.days] == approx([24, 24, 24, 6], abs=0.1)
    assert [len(day.jar_tests) for day in month.days] == [1, 0, 0, 0]
