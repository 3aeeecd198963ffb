"""`flocdose selftest` on the emulated chip."""

import pytest

from tools import chip_plant
from tools.chip import with_files
from tools.chip_plant import HEALTHY, HEARTBEAT, PUMP, WiredChip

pytestmark = pytest.mark.chip
CALL = 17


def outcomes(said):
    lines = (line.rpartition(": ")[0].split("  ") for line in said.splitlines())
    return {line[1]: line[0] for line in lines if len(line) == 2}


def times_high(chip, pin):
    """A list that gains the length of each pulse on that pin."""
    pulses, rose_s = [], []

    def note(*_):
        if chip.level(pin):
            rose_s[:] = [chip.time_s]
        elif rose_s:
            pulses.append(chip.time_s - rose_s.pop())

    chip.mcu.gpio[pin].add_listener(note)
    return pulses


def test_a_new_board_passes_and_drives_no_pin(image_flash, tmp_path):
    chip = WiredChip(
        with_files(image_flash, chip_plant.firmware_files(image_flash)), chip_plant.three_probes()
    )
    pulses = [times_high(chip, pin) for pin in range(2, 23)]
    said = chip.succeeds("selftest", "--yes", "-o", tmp_path / "report.txt")
    checks = ["kernel", "flash", "heap", "loop", "I2C", "watchdog"]
    assert outcomes(said) == dict.fromkeys(checks, "PASS") | {"outputs": "SKIP"}, said
    report = (tmp_path / "report.txt").read_text(encoding="utf-8")
    assert outcomes(report) == outcomes(said) and "MicroPython v1." in report
    assert not any(pulses)


def test_a_wired_board_fails_for_its_one_short_and_its_pump_never_runs(image_flash, tmp_path):
    site = chip_plant.three_probes()
    files = chip_plant.firmware_files(image_flash) | chip_plant.stored(
        site, chip_plant.small_table(), "off"
    )
    chip = WiredChip(with_files(image_flash, files), site)
    for pin in (PUMP, HEALTHY, HEARTBEAT):  # the emulator's pads do not read their own level
        chip.join(pin, pin)
    pulses = times_high(chip, PUMP)
    done = chip.command("selftest", "--yes", "-o", tmp_path / "report.txt")
    found = outcomes(done.stdout)
    assert done.returncode == 1, done.stdout
    assert [name for name in found if found[name] == "FAIL"] == ["Call relay"], done.stdout
    assert f"GPIO {CALL} is stuck" in done.stdout and "GPIO 13 is closed" in done.stdout
    assert found["Raw pH"] == found["Coagulant: Pump's output"] == found["watchdog"] == "PASS"
    assert 0 < sum(pulses) < 0.001
