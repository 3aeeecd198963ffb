"""The self-test against the simulator, and its jumpers. tests/chip runs it on the emulated chip."""

import json
import re
from pathlib import Path

import pytest

from flocboard.model.table import Output
from flocdose.jobs import jumpers
from flocdose.site import boards, hardware
from tools import chip_plant

MANUAL = Path(__file__).parents[2] / "docs/engineer/selftest.md"


def test_a_board_that_is_dosing_is_refused_and_left_dosing(flocdose, sim, tmp_path):
    port, report = sim().url, tmp_path / "report.txt"
    assert "mode off" in flocdose("selftest", "--port", port, "--yes", "-o", report, status=2).err
    assert json.loads(flocdose("status", "--json", "--port", port).out)["duty"] > 0
    assert not report.exists()


def test_the_simulator_passes_and_says_that_it_proves_no_hardware(flocdose, sim, tmp_path):
    report = tmp_path / "report.txt"
    said = flocdose("selftest", "--port", sim(blank=True).url, "-o", report).out
    assert "PASS  kernel" in said and "SKIP  watchdog" in said
    assert "proves no hardware" in report.read_text(encoding="utf-8")


def test_a_kernel_that_is_one_percent_out_fails(flocdose, sim, tmp_path, monkeypatch):
    evaluate = Output.evaluate
    monkeypatch.setattr(Output, "evaluate", lambda output: 1.01 * evaluate(output))
    port = sim(blank=True).url
    said = flocdose("selftest", "--port", port, "-o", tmp_path / "report.txt", status=1).out
    assert "FAIL  kernel" in said and "failed: kernel." in said


@pytest.mark.parametrize(("column", "name"), list(enumerate(["pico", "esp32", "esp32-s3"])))
def test_the_manual_lists_the_jumpers_of_a_new_board(column, name):
    plan = jumpers.plan(boards.load(name), None)
    rows = re.findall(r"^\| (\w+) \| (\d+ to .*) \|$", MANUAL.read_text(encoding="utf-8"), re.M)
    listed = {job: cells.split(" | ")[column] for job, cells in rows}
    assert listed == {j.name: f"{j.drive} to {j.sense}" for j in [*plan.outputs, plan.adc]}


def test_a_full_site_has_an_input_for_each_output_and_none_is_driven():
    site = chip_plant.complete()
    plan = jumpers.plan(boards.load("pico"), site)
    senses = [jumper.sense for jumper in plan.outputs]
    assert len(plan.outputs) == len(set(senses)) == 7 and None not in senses
    assert all(j.shared == (j.sense in hardware.pins_used(site, boards.load("pico"))) for j in plan.outputs)
    assert not set(plan.senses) & {jumper.drive for jumper in plan.outputs}
