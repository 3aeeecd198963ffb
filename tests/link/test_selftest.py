"""The self-test against the simulator. tests/chip runs it on the emulated chip."""

import json

from flocboard.model.table import Output
from flocdose.site import editing, guided
from tests.site.test_guided import ANSWERS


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


def test_probes_and_contacts_go_by_their_terminals_and_the_probe_bus_is_asked(
    flocdose, sim, tmp_path
):
    on_bus = {"inputs.ph.kind": "modbus", "inputs.ph.address": 3, "inputs.ph.device": "renke-rs-ph"}
    site = guided.site_from(ANSWERS | {"board": "norvi-x", "strokes": "180"})
    site = editing.changed(site | {"probe_bus": {}}, on_bus, "the site")
    port = sim(settings=site, water={"flow": None, "turbidity": 40, "ph": 7.2}).url
    flocdose("mode", "off", "--yes", "--port", port)
    said = flocdose("selftest", "--port", port, "-o", tmp_path / "report.txt", status=1).out
    for line in ("FAIL  Flow: AI1 has no signal", "AI2 reads 40", "DI1 is closed"):
        assert line in said
    assert "PASS  Raw pH: address 3 reads 7.2" in said
