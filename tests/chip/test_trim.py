"""The trim in the chip's own 32-bit floats, on a basin that holds twelve seconds of flow."""

import pytest
from pytest import approx

from tools import chip_plant

pytestmark = pytest.mark.chip


def test_the_trim_raises_the_dose_to_its_limit_and_keeps_it_through_a_power_cut(image_flash):
    site = chip_plant.trimmed()
    site["trim"]["basin_m3"] = 12 * 50 / 3600
    with chip_plant.commissioned(image_flash, site, chip_plant.small_table()) as chip:
        chip.pour(settled_turbidity=3)
        before = chip.duty(chip_plant.PUMP)
        chip.run(21)
        client = chip.connect()
        status = client.status()
        assert (status["trim"]["factor"], status["trim"]["top"]) == approx((1.3, 1.3))
        assert chip.duty(chip_plant.PUMP) == approx(1.3 * before, rel=0.02)

        jar_mg_l = status["dose_mg_l"] / 1.2
        client.request("jar", dose_mg_l=jar_mg_l, sure=True)
        chip.power_cycle()
        chip.run_until(lambda: chip.duty(chip_plant.PUMP), 15)
        assert chip.connect().status()["dose_mg_l"] == approx(status["dose_mg_l"], rel=0.1)
