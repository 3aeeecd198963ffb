"""Today's firmware, put on boards that earlier releases set up and are running."""

import json
import zipfile
from pathlib import Path

import pytest
from pytest import approx

from flocboard import VERSION
from flocdose.installer import copying
from tools import chip_images, chip_plant
from tools.chip import with_files, with_image
from tools.chip_plant import HEALTHY, PUMP, WiredChip

pytestmark = pytest.mark.chip

STORED = Path(__file__).parents[1] / "stored"


def files_of(release):
    """Every file on a Pico that this release installed and configured."""
    with zipfile.ZipFile(STORED / release / "pico-flash.zip") as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def settings_in(files):
    return json.loads(next(data for name, data in files.items() if "state/settings-" in name))


def steady_duty(chip):
    chip.pour()
    chip.run_until(lambda: chip.duty(PUMP) and chip.level(HEALTHY), 15)
    chip.run(2.2)
    return chip.duty(PUMP)


def assert_runs_todays_firmware_on_its_model(chip):
    assert chip.connect().hello["firmware"] == VERSION
    status = json.loads(chip.succeeds("status", "--json"))
    assert (status["mode"], status["pumps"]["coagulant"]["source"]) == ("auto", "model")
    assert not status["calling"] and status["boot"] == 3


def test_files_over_0_1_0_dose_as_before_with_no_configure(blank_flash):
    old = files_of("0.1.0")
    # The modules are there already, as after an interrupted install. test_field copies them.
    copied = {name: data for name, data in chip_plant.installed().items() if name != copying.MAIN}
    chip = WiredChip(with_files(blank_flash, old | copied), settings_in(old))
    duty = steady_duty(chip)

    refused = chip.command("install")
    assert refused.returncode == 2 and "--yes" in refused.stdout and chip.duty(PUMP)
    assert "kept its settings and totals" in chip.succeeds("install", "--yes")
    assert steady_duty(chip) == approx(duty, rel=0.002)
    assert_runs_todays_firmware_on_its_model(chip)


@pytest.mark.usefixtures("image_flash")
def test_a_0_2_0_site_that_is_too_large_for_files_is_refused_and_takes_the_image(blank_flash):
    old = files_of("0.2.0")
    decoy = {"flocboard/__init__.py": b"raise SystemExit"}
    chip = WiredChip(with_files(blank_flash, old | decoy), settings_in(old))
    duty = steady_duty(chip)
    refused = chip.command("install", "--yes")
    assert refused.returncode == 2 and "flocdose image --board pico" in refused.stdout
    assert chip.duty(PUMP) == approx(duty, rel=0.002) and not chip.resets

    chip.succeeds("install", "--bootloader", "--yes")
    assert not chip.duty(PUMP) and not chip.level(HEALTHY)
    chip = WiredChip(with_image(chip.flash, chip_images.frozen()), chip.settings)
    assert steady_duty(chip) == approx(duty, rel=0.002)
    assert_runs_todays_firmware_on_its_model(chip)

    refused = chip.command("install", "--yes")
    assert refused.returncode == 2 and "runs from an image" in refused.stdout
    assert chip.duty(PUMP) and not chip.resets
