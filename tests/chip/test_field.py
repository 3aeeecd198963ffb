"""The real commands against the emulated chip, over its USB port."""

import pytest
from pytest import approx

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


def test_from_a_new_board_to_the_pump(blank_flash, tmp_path):
    settings = chip_plant.three_probes()
    site, model, trace = tmp_path / "site.toml", tmp_path / "model.json", tmp_path / "trace.csv"
    site.write_text(files.to_toml(settings))
    trace.write_text(TRACE)
    models.save(MODEL, model)
    with WiredChip(blank_flash, settings) as chip:
        chip.put({"main.py": b"print('an earlier program')"})
        chip.command("install", kill_when=lambda: b"/main_loop.mpy  " in chip.flash)
        said = chip.succeeds("install")
        assert "kept there as /main-" in said and "no settings" in said
        assert (chip.duty(PUMP), chip.level(HEALTHY)) == (0, False)

        chip.succeeds("configure", site)
        chip.succeeds("flash", model)
        assert chip.duty(PUMP) == 0
        assert "agrees with the host" in chip.succeeds("replay", model, trace, "-o", tmp_path / "o")

        chip.pour(turbidity=250, ph=6.5, conductivity=800)
        chip.succeeds("mode", "auto")
        chip.run(4)
        assert chip.duty(PUMP) == approx(expected_duty(250, 6.5, 800), rel=0.01)
        assert chip.level(HEALTHY)
        chip.succeeds("jar", 20, "--yes")
