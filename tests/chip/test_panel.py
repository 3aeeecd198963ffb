"""The display and the battery clock on the emulated chip's pins, against their data sheets."""

import pytest
from pytest import approx

from flocboard.drivers import ds3231
from flocdose.bench import i2c
from flocdose.site import files
from tests.panel.person import PANEL, Person, buttons
from tools import chip_plant
from tools.chip_plant import HEALTHY, HEARTBEAT, PUMP
from tools.i2c_bus import Bus

pytestmark = pytest.mark.chip

OUTAGE_S = 3 * 86400


class AfterAnOutage(chip_plant.WiredChip):
    def __init__(self, flash, settings):
        super().__init__(flash, settings)
        self.bus.devices[ds3231.ADDRESS].unix_s += OUTAGE_S


def step_s(chip):
    """Until the heartbeat's next edge."""
    level = chip.level(HEARTBEAT)
    return chip.run_until(lambda: chip.level(HEARTBEAT) != level, 2)


def test_both_work_and_their_failures_delay_no_step(image_flash, monkeypatch):
    site = chip_plant.three_probes() | PANEL
    site |= {"clock": {}, "ads1115": {"sda_pin": 0, "scl_pin": 1}}
    site["site"] |= {"language": "es", "name": "Río Añil"}
    settings = files.checked(site, "the site")
    monkeypatch.setattr(chip_plant, "WiredChip", AfterAnOutage)
    with chip_plant.commissioned(image_flash, settings, chip_plant.small_table()) as chip:
        bus, person = chip.bus, Person(chip, "es")
        display, clock = bus.devices[0x27], bus.devices[ds3231.ADDRESS]
        chip.run_until(lambda: person.sees("Sin alarmas"), 3)
        assert display.lines()[0] == "Río Añil        AUTO"

        resets, steps_s = chip.resets, []
        step_s(chip)
        for held, plugged in ((None, False), ("sda", True), ("scl", True)):
            bus.held, display.plugged, clock.plugged = held, plugged, plugged
            steps_s += [step_s(chip), step_s(chip)]
        assert steps_s == approx([1] * 6, abs=0.01)  # in the chip's own time
        step_s(chip)
        bus.held = None
        status = chip.connect().status()  # on a computer that is three days behind
        assert status["alarms"] == ["clock.missing", "panel.display"]
        assert status["time"] == approx(clock.unix_s, abs=3)
        assert chip.duty(PUMP) and chip.level(HEALTHY) and chip.resets == resets

        chip.run_until(lambda: person.sees("Río Añil AUTO"), 3)
        person.press("enter")
        chip.run_until(lambda: person.sees(">Alarmas"), 2)
        person.press(*buttons("Down*2 Enter"))
        chip.run_until(lambda: person.sees("¿Pasar a Apagado?"), 2)
        chip.run_until(lambda: person.sees(person.word("Yes: hold Up+Down")), 2)
        person.agree()
        chip.run_until(lambda: not chip.duty(PUMP), 1)
        assert not display.dropped


def test_a_clock_that_a_reset_left_in_mid_read_is_freed_read_and_set(frozen_chip):
    chip = frozen_chip
    bus = Bus(chip.mcu, 0, 1)
    bus.devices |= i2c.devices({"clock": {}}, lambda: chip.time_s)
    clock = bus.devices[ds3231.ADDRESS]
    clock.unix_s -= clock.unix_s % 60  # so that every bit of its first byte holds the line low
    chip.exec("from flocboard.chip.i2c import I2c\nfrom flocboard.drivers.ds3231 import Ds3231")
    chip.exec("from machine import Pin, SoftI2C\nold = SoftI2C(Pin(1), Pin(0))")
    chip.exec(f"old.start(); old.write(bytes([{ds3231.ADDRESS} << 1 | 1]))")
    assert chip.eval("Pin(0).value()") == 0
    assert chip.eval("Ds3231(I2c(0, 1)).read()") == approx(clock.unix_s, abs=2)
    chip.exec("Ds3231(I2c(0, 1)).write(1_835_481_599)")  # the last second of a leap day
    assert clock.unix_s == approx(1_835_481_599, abs=1)
