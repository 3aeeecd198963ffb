"""The complete site takes every kind of change, in a fixed amount of the emulated chip's heap."""

import struct

import pytest
from pytest import approx

from flocdose.link.client import id_of
from tests.firmware.test_modbus import framed
from tests.panel.person import Person
from tools import chip_plant, chip_probe

pytestmark = pytest.mark.chip

IMAGE_KB = 150
HALF_THE_WATCHDOG_S = 2.5


def test_the_complete_site_with_its_menu_open_runs_from_the_image_in_150_kb(image_flash):
    site = chip_plant.complete()
    tables, limit = [chip_plant.small_table(n) for n in (0, 1)], chip_probe.heap_limit(IMAGE_KB)
    staged = chip_plant.staged_files(site, tables[1])
    chip = chip_plant.commissioned(image_flash, site, tables[0], limit, staged)
    chip.press("enter")
    chip.run_until(lambda: Person(chip).sees(">Alarms"), 2)
    status = chip.connect().status()
    assert status["readings"] == approx({n: chip.water[n] for n in site["inputs"]}, rel=0.03)
    assert chip.uart_sent[0].startswith(bytes.fromhex("01 03 26 00 00 05 8E 81"))

    chip.uart_send(1, framed(1, struct.pack(">BHH", 4, 10, 2)))
    chip.run_until(lambda: len(chip.uart_sent[1]) == 9, 1)
    reply = bytes(chip.uart_sent[1])
    assert reply == framed(1, b"\x04\x04" + reply[3:7])
    assert struct.unpack(">f", reply[3:7])[0] == approx(status["dose_mg_l"], rel=0.01)
    chip.run_until(lambda: not chip.level(site["modbus"]["direction_pin"]), 0.1)
    for name in ("coagulant", "flocculant"):
        duty = chip.duty(site["pumps"][name]["pump_pin"])
        assert 0 < duty == approx(status["pumps"][name]["duty"], rel=0.01)
    assert chip.duty(site["pumps"]["ph_correction"]["pump_pin"])

    waits_s = chip_probe.watch_watchdog(chip)
    status = chip_plant.change_everything(chip, staged)
    assert status["model"] == id_of(tables[1]) and status["learning"]["tests"] == 1
    assert chip.duty(chip_plant.PUMP) and not chip.resets
    assert max(waits_s) < HALF_THE_WATCHDOG_S
