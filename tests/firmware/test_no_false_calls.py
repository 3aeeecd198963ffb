"""It does not cry wolf, or nobody would come when it matters. healthy.py runs more, for longer."""

import pytest
from pytest import approx

from tests.firmware.healthy import DAY, METERS, SHIFTS, HealthyPlant, calls_on_the_logan, logan_rows
from tests.firmware.waterworks import FLOW, STORM, USUAL, bench


@pytest.mark.parametrize(("shift", "meter"), [("every night", "pulses"), ("every hour", "4-20 mA")])
def test_a_healthy_plant_calls_nobody_in_a_month(shift, meter):
    works = HealthyPlant(METERS[meter], seed=1, sample_s=1500)
    assert works.live(*SHIFTS[shift], 30 * DAY) == approx(1, abs=0.03)


@pytest.mark.parametrize(("seed", "meter"), list(enumerate(METERS)))
def test_nor_does_one_that_cycles_fast_on_probes_that_jitter(seed, meter):
    works = HealthyPlant(METERS[meter], seed, sample_s=3)
    assert 0.95 < works.live(150, 90, 2400) < 1.03 + works.unseen_dry_s / 150


@pytest.mark.parametrize("after_s", [50, 115, 125])
def test_nor_does_a_bubble_at_any_moment_of_a_start(after_s):
    works = bench()
    for seconds, water in (
        (600, {"flow": 0, "run_permissive": False}),
        (after_s, {"flow": FLOW, "run_permissive": True}),
        (8, {"turbidity": STORM}),
        (300, {"turbidity": USUAL}),
    ):
        works.set(**water)
        works.run(seconds)
    assert works.pins["call"]


def test_on_the_logan_river_a_lost_lesser_probe_never_stops_the_plant(data):
    rows = logan_rows(data)
    lost = [n for n, row in enumerate(rows) if not (row["ph"] > 0 and row["temperature"] > -10)]
    near = sorted({n + step for n in lost for step in range(-4, 5)} & set(range(len(rows))))
    calls, _ = calls_on_the_logan([rows[n] for n in near])
    assert {"ph.fault", "temperature.fault"} <= calls
