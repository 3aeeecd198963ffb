"""The real commands against the emulated chip, over its USB port."""

import json

import pytest
from pytest import approx

from flocdose.link.build import compile_firmware
from flocdose.model import files as models
from flocdose.site import files
from tools import chip_plant, sample_models
from tools.chip_plant import HEALTHY, PUMP, WiredChip

pytestmark = pytest.mark.chip

MODEL = chip_plant.dose_model(sample_models.grid(3))
TRACE = """time,turbidity,ph,conductivity
2025-01-01 00:00,20,7.2,200
2025-01-01 00:05,180,6.9,150
2025-01-01 00:10,400,,120
2025-01-01 00:15,90,6.8,140
"""


def expected_duty(turbidity, ph, conductivity):
    dose_mg_l = MODEL.predict([[turbidity, ph, conductivity]])[0]
    return dose_mg_l * 50 / (1000 * 1.33 * 0.485) / (0.16 * 60)


def succeeds(chip, *args):
    done = chip.command(*args)
    assert done.returncode == 0, done.stdout
    return done.stdout


def test_from_a_new_board_to_the_pump_and_through_a_second_install(blank_flash, tmp_path):
    settings = chip_plant.three_probes()
    site, model, trace = tmp_path / "site.toml", tmp_path / "model.json", tmp_path / "trace.csv"
    site.write_text(files.to_toml(settings))
    trace.write_text(TRACE)
    models.save(MODEL, model)
    with WiredChip(blank_flash, settings) as chip:
        chip.put({"main.py": b"print('an earlier program')"})
        third = list(compile_firmware("armv6m").values())[2][-200:-180]
        chip.command("install", kill_when=lambda: chip.time_s > 1 and third in chip.flash)
        said = succeeds(chip, "install")
        assert "kept there as /main-" in said and "no settings" in said
        assert (chip.duty(PUMP), chip.level(HEALTHY)) == (0, False)

        succeeds(chip, "configure", site)
        succeeds(chip, "flash", model)
        assert chip.duty(PUMP) == 0
        assert "agrees with the host" in succeeds(
            chip, "replay", model, trace, "-o", tmp_path / "o"
        )

        chip.pour(turbidity=250, ph=6.5, conductivity=800)
        succeeds(chip, "mode", "auto")
        chip.run(4)
        assert chip.duty(PUMP) == approx(expected_duty(250, 6.5, 800), rel=0.01)
        assert chip.level(HEALTHY)

        refused = chip.command("install")
        assert refused.returncode == 2 and "--yes" in refused.stdout and chip.duty(PUMP)
        before = json.loads(succeeds(chip, "status", "--json"))
        assert "kept its settings and totals" in succeeds(chip, "install", "--yes")
        after = chip.connect().status()
        assert (after["model"], after["mode"]) == (before["model"], "auto")
        assert (
            after["pumps"]["coagulant"]["total_ml"] >= before["pumps"]["coagulant"]["total_ml"] > 0
        )
        chip.run_until(lambda: chip.duty(PUMP))
