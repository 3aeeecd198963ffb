"""The Iono RP's pin map on the emulated RP2040, with its inputs' range ending at 20 mA."""

import pytest
from pytest import approx

from flocboard.modbus.rtu import sealed
from flocdose.site import editing, guided
from tools import chip_host, chip_plant
from tools.chip import Chip, with_files

pytestmark = pytest.mark.chip

# From the maker's header, and not from the board's file.
AI1, AI2, DI5, AO1, DO1, DO2, TRANSMIT_WHILE_LOW = 26, 27, 24, 8, 13, 12, 25
ANSWERS = {"flow": "80", "flow_top": "200", "turbidity": "500", "turbidity_top": "1000"}
ANSWERS |= {"dose": "25", "pump_top": "12", "travel": "30", "board": "iono-rp"}
QUICK = {"settle_s": 0, "ramp_s": 10, "alarm_delay_s": 5, "modbus.enabled": True}


def test_it_doses_through_its_terminals_once_its_inputs_are_proved(image_flash):
    site = editing.changed(guided.site_from(ANSWERS), QUICK, "the site")
    held = chip_plant.firmware_files(image_flash) | chip_plant.stored(site, None, "off")
    chip = Chip(with_files(image_flash, held))
    for pin in (AI1, AI2):
        chip.set_volts(pin, 3.3 * 12 / 20)
    chip.run_until(lambda: chip.level(TRANSMIT_WHILE_LOW) and chip.level(DO2), 15)
    client = chip_host.connect(chip)
    status = client.status()
    assert (status["unproven"], status["readings"]["turbidity"]) == (["flow", "turbidity"], None)
    for name in status["unproven"]:
        assert client.request("prove", name=name, milliamps=12) == approx(0.8, abs=0.005)

    client.request("mode", mode="auto", sure=True)
    chip.run(1.2)
    assert chip.duty(AO1) == 0  # DI5 is low, so the plant stands
    chip.set_pin(DI5, True)
    # 25 mg/L x 100 m3/h / (1330 g/L x 48.5%), from a pump of 12 L/h
    chip.run_until(lambda: chip.duty(AO1) == approx(3.876 / 12, rel=0.01), 10)
    assert chip.level(DO1) and chip.mcu.gpio[DI5].pullup_enabled is False

    levels, enable = [], TRANSMIT_WHILE_LOW
    chip.mcu.gpio[enable].add_listener(lambda *_: levels.append(chip.level(enable)))
    chip.uart_send(0, sealed(bytes([1, 4, 0, 0, 0, 1])))  # read input register 0
    chip.run_until(lambda: len(levels) == 2, 2)
    assert (levels, chip.uart_sent[0][:3]) == ([False, True], b"\x01\x04\x02")
