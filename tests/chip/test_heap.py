"""Whole sites take every kind of change, in fixed amounts of the emulated chip's heap."""

import struct

import pytest
from pytest import approx

from flocdose.link.client import id_of
from flocdose.site import heap
from tests.firmware.test_modbus import framed
from tests.panel.person import Person
from tools import chip_plant, chip_probe

pytestmark = pytest.mark.chip

IMAGE_KB, PICO_KB = 150, 246
HALF_THE_WATCHDOG_S = 2.5


def booted(flash, site, prelude=""):
    staged = chip_plant.staged_files(site, chip_plant.small_table(1))
    return chip_plant.commissioned(flash, site, chip_plant.small_table(), prelude, staged), staged


def assert_takes_a_model_a_jar_test_and_settings(chip, staged):
    waits_s = chip_probe.watch_watchdog(chip)
    status = chip_plant.change_everything(chip, staged)
    assert status["model"] == id_of(chip_plant.small_table(1)) and status["learning"]["tests"] == 1
    assert chip.duty(chip_plant.PUMP) and not chip.resets
    assert max(waits_s) < HALF_THE_WATCHDOG_S


def test_the_complete_site_with_its_menu_open_runs_from_the_image_in_150_kb(image_flash):
    site = chip_plant.complete()
    chip, staged = booted(image_flash, site, chip_probe.heap_limit(IMAGE_KB))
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

    assert_takes_a_model_a_jar_test_and_settings(chip, staged)


def test_four_probes_the_trim_and_the_clock_run_from_files_on_a_pico(blank_flash):
    site = chip_plant.trimmed()
    assert heap.needed_kb(site, chip_plant.small_table()) <= PICO_KB
    assert_takes_a_model_a_jar_test_and_settings(*booted(blank_flash, site))
