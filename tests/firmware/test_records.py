"""The audit trail and the log of days."""

from datetime import UTC, date, datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from flocboard.storage import days
from flocdose.link.updating import update
from tests.firmware.plant import L_PER_G, Plant, law, site
from tests.firmware.test_modbus import WRITABLE, write


def audit(plant):
    rows = [row for row in plant.log("changes") if row["setting"]]
    return [(row["origin"], row["setting"], row["old"], row["new"]) for row in rows]


def test_each_change_is_logged_with_its_origin_and_both_values():
    plant = Plant(WRITABLE)
    known = len(audit(plant))
    update(plant.client, site(WRITABLE | {"pumps.coagulant.max_mg_l": 70}), None)
    plant.ask("jar", dose_mg_l=20)
    assert write(plant, "mode", 0) == 0
    assert audit(plant)[known:] == [
        ("usb", "pumps.coagulant.max_mg_l", 60, 70),
        ("usb", "jar", None, 20),
        ("modbus", "mode", "auto", "off"),
    ]


@given(
    st.sampled_from(["America/Chicago", "Europe/Dublin", "Australia/Lord_Howe", "Asia/Kathmandu"]),
    st.datetimes(datetime(2026, 1, 1), datetime(2045, 12, 1), timezones=st.just(UTC)),
    st.integers(0, 23),
)
def test_the_board_knows_the_plants_date(zone, moment, hour):
    settings = site({"site.timezone": zone.lower(), "site.day_starts_hour": hour})
    local = moment.astimezone(ZoneInfo(zone)).replace(tzinfo=None) - timedelta(hours=hour)
    found = days.date_of(settings, int(moment.timestamp()))
    assert date(1970, 1, 1) + timedelta(found) == local.date()


@pytest.mark.parametrize(("day", "hours"), [(date(2030, 3, 10), 23), (date(2030, 11, 3), 25)])
def test_a_day_is_the_plants_own(day, hours):
    plant = Plant({"site.timezone": "America/Chicago"})
    eve = datetime(day.year, day.month, day.day - 1, 20, 7, tzinfo=ZoneInfo("America/Chicago"))
    plant.ask("time", time=int(eve.timestamp()))
    plant.after(10 * 3600).after(6 * 3600, turbidity=100).after(20 * 3600, turbidity=40)
    (row,) = [r for r in plant.log("days") if r["date"] == (day - date(1970, 1, 1)).days]
    assert row["running_s"] == approx(hours * 3600, abs=2)
    assert row["water_l"] == approx(hours * 50_000, rel=1e-4)
    grams = 50 * (law() * (hours - 6) + law(100) * 6)
    assert row["coagulant_g"] == approx(grams, rel=0.001)
    assert row["coagulant_ml"] == approx(grams * L_PER_G * 1000, rel=0.001)
    assert (row["turbidity_min"], row["turbidity_max"]) == approx((40, 100), abs=0.1)
    assert row["turbidity_mean"] == approx(40 + 60 * 6 / hours, abs=0.1)
