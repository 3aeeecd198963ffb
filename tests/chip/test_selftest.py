"""`flocdose selftest` on the emulated chip, with jumper wires."""

import pytest

from flocdose.jobs import jumpers
from flocdose.site import boards
from tools import chip_plant
from tools.chip import with_files
from tools.chip_plant import WiredChip

pytestmark = pytest.mark.chip


def outcomes(said):
    lines = (line.partition(":")[0].split("  ") for line in said.splitlines())
    return {line[1]: line[0] for line in lines if len(line) == 2}


def test_a_new_board_passes(blank_flash, tmp_path):
    chip = WiredChip(with_files(blank_flash, chip_plant.installed()), chip_plant.three_probes())
    for output, to in [(16, 18), (17, 19), (15, 13), (14, 12), (27, 26)]:  # as the manual says
        chip.join(output, to)
    said = chip.succeeds("selftest", "--yes", "-o", tmp_path / "report.txt")
    outputs = [f"output {name}" for name in ("pump", "call", "healthy", "heartbeat")]
    checks = ["kernel", "flash", "heap", "loop", "I2C", "ADC", *outputs, "watchdog"]
    assert outcomes(said) == dict.fromkeys(checks, "PASS"), said
    report = (tmp_path / "report.txt").read_text(encoding="utf-8")
    assert outcomes(report) == outcomes(said) and "MicroPython v1." in report
    assert not any(chip.duty(pin) for pin in (14, 15, 16, 17))


def test_a_configured_board_fails_for_the_one_jumper_that_is_missing(blank_flash, tmp_path):
    site = chip_plant.three_probes()
    files = chip_plant.installed() | chip_plant.stored(site, chip_plant.small_table(), "off")
    chip = WiredChip(with_files(blank_flash, files), site)
    missing, *fitted = jumpers.plan(boards.load("pico"), site).outputs
    chip.set_pin(missing.sense, True)  # its pull-up, which the emulator lacks
    for jumper in fitted:
        chip.join(jumper.drive, jumper.sense)
    done = chip.command("selftest", "--yes", "-o", tmp_path / "report.txt")
    found = outcomes(done.stdout)
    assert done.returncode == 1, done.stdout
    assert [name for name in found if found[name] == "FAIL"] == ["output coagulant"], done.stdout
    assert f"Fit a jumper from GPIO 16 to GPIO {missing.sense}." in done.stdout
    assert found["probe ph"] == found["watchdog"] == "PASS"
