"""What the firmware needs of the emulated chip, and a site with everything enabled."""

import struct

import pytest
from pytest import approx

from flocdose.compiler.pack import open_table
from tests.firmware.test_modbus import framed
from tools import bench_board, chip_plant

pytestmark = pytest.mark.chip


def test_a_full_table_and_a_staged_one_leave_the_heap_under_130_kb(blank_flash):
    site, tables = chip_plant.three_probes(), [chip_plant.large_table(n) for n in (0, 1)]
    staged = chip_plant.staged_files(site, tables[1])
    prelude = chip_plant.heap_limit(155) + bench_board.PROBE
    with chip_plant.commissioned(blank_flash, site, tables[0], prelude, staged) as chip:
        chip_plant.change_everything(chip, staged)
        assert chip.connect().status()["model"] == open_table(tables[1]).id
        assert max(bench_board.probe_steps(chip, 2)[1]) <= 130_000


def test_the_ads1115_three_pumps_and_modbus_work_together(blank_flash):
    site = chip_plant.everything()
    with chip_plant.commissioned(blank_flash, site, chip_plant.small_table()) as chip:
        chip.run(1)
        status = chip.connect().status()
        assert status["readings"] == approx({n: chip.water[n] for n in site["inputs"]}, rel=0.03)
        for name, pump in status["pumps"].items():
            assert 0 < chip.duty(site["pumps"][name]["pump_pin"]) == approx(pump["duty"], rel=0.01)

        chip.uart_send(1, framed(1, struct.pack(">BHH", 4, 10, 2)))
        chip.run_until(lambda: len(chip.uart_sent[1]) == 9, 1)
        reply = bytes(chip.uart_sent[1])
        assert reply == framed(1, b"\x04\x04" + reply[3:7])
        assert struct.unpack(">f", reply[3:7])[0] == approx(status["dose_mg_l"], rel=0.01)
        chip.run_until(lambda: not chip.level(site["modbus"]["direction_pin"]), 0.1)
