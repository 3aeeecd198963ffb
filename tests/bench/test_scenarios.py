import pytest

from flocboard.control.flow_switch import FlowSwitch
from flocboard.control.probes import Probe
from flocboard.drivers.drives import CurrentDrive
from flocboard.features.standby import Standby
from flocdose.bench import simulated
from flocdose.bench.scenario_file import SHIPPED
from flocdose.model import files
from flocdose.site import files as sites
from tests.bench.test_lockstep import DRIVES, EVERY_PART
from tests.firmware import plant
from tests.firmware.weeks.plants import PLANTS

STORM = """
title = "A storm"
[[at]]
time = "1 min"
water = { turbidity = 400 }
[[expect]]
from = "10 min"
to = "1 h"
dose = [25, 35]
"""


@pytest.fixture
def scenario(flocdose, tmp_path):
    def run(text, *options, status=0):
        (tmp_path / "s.toml").write_text(text)
        result = flocdose("scenario", tmp_path / "s.toml", *options, status=status)
        return result.out + result.err

    return run


def test_the_commissioning_set_passes_on_the_bench(flocdose):
    assert "the bench site: 58 passed." in flocdose("scenario").out


SLOW = {"timing": {"hold_s": 1200, "answer_s": 120, "alarm_delay_s": 300, "settle_s": 900}}
PLAIN = {"flow": {"kind": "fixed", "unit": "gpm", "nominal": 300}, "inputs.ph": {"kind": "lab"}}
PLAIN |= {"contacts.call_pin": None}


@pytest.mark.parametrize(
    ("changes", "tally"),
    [
        (SLOW | plant.WITH_FLOCCULANT | DRIVES["strokes"], "43 passed, 15 not run"),
        (PLAIN | plant.WITH_CAUSTIC | EVERY_PART, "43 passed, 15 not run"),
    ],
)
def test_it_adapts_to_a_users_site(flocdose, tmp_path, changes, tally):
    files.save(plant.model(), tmp_path / "m.json")
    (tmp_path / "site.toml").write_text(sites.to_toml(plant.site(changes)))
    said = flocdose("scenario", "--model", tmp_path / "m.json", "--site", tmp_path / "site.toml")
    assert "it needs inputs.settled_turbidity" in said.out and tally in said.out


def test_it_takes_a_site_with_no_model_and_a_trim_with_no_limit(flocdose, tmp_path):
    site = plant.site(PLANTS["no model"].site | {"limits": {}})
    (tmp_path / "site.toml").write_text(sites.to_toml(site))
    said = flocdose("scenario", "--site", tmp_path / "site.toml").out
    assert "it needs a model" in said and "it needs limits.settled_turbidity" in said
    assert "passed   A plant that learns its dose" in said


@pytest.mark.parametrize(
    ("owner", "name", "broken", "file"),
    [
        (Probe, "_believes", lambda *_: True, "07-spike"),
        (FlowSwitch, "watch", lambda *_: None, "51-siphon"),
        (CurrentDrive, "set", lambda *_: None, "41-current-drive"),
        (Standby, "_swap", lambda *_: None, "44-standby-turns"),
    ],
)
def test_it_catches_a_broken_controller(flocdose, monkeypatch, owner, name, broken, file):
    monkeypatch.setattr(owner, name, broken)
    assert "1 FAILED" in flocdose("scenario", SHIPPED / f"{file}.toml", status=1).out


def test_a_failed_expectation_says_when_and_what(scenario):
    scenario(STORM)
    said = scenario(STORM.replace("[25, 35]", "[40, 50]"), status=1)
    assert "At 0:10:00, the dose should be 40 to 50 mg/L, and is 29.6" in said


STOPS = """
title = "Ten minutes off in every hour, for six hours"
[[at]]
time = "50 min"
plant = "stopped"
lasting = "10 min"
every = "1 h"
until = "6 h"
[[expect]]
from = "51 min"
to = "1 h"
every = "1 h"
until = "6 h"
coagulant = "off"
[[expect]]
from = "61 min"
to = "110 min"
every = "1 h"
until = "8 h"
coagulant = "on"
"""


def test_actions_and_expectations_repeat(scenario):
    scenario(STOPS)
    said = scenario(STOPS.replace('until = "6 h"', 'until = "4 h"', 1), status=1)
    assert "At 4:51:00, the coagulant pump should be off" in said


def test_a_simulated_plant_answers_the_dose(scenario):
    text = 'title = ""\n[[at]]\ntime = 0\nmode = "off"\n[[expect]]\nfrom = "12 h"\n'
    text += 'alarms = ["settled_turbidity.limit"]'
    scenario(text, status=1)
    assert "simulated plant: 1 passed" in scenario(text, "--plant")


def test_faults_go_into_a_recorded_trace_too(scenario, tmp_path):
    simulated.storm().to_csv(tmp_path / "storm.csv", index=False)
    text = STORM.replace("turbidity = 400", 'flow = "dead"').replace("[25, 35]", "[12, 16]")
    scenario(text, "--trace", tmp_path / "storm.csv")
    assert "The trace ends" in scenario(
        'title = ""\n[[expect]]\nfrom = "9 days"\nmode = "auto"',
        "--trace",
        tmp_path / "storm.csv",
        status=2,
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("dose = [25, 35]", "", "expects nothing"),
        ("dose = [25, 35]", 'no_alarms = ["turbidty.fault"]', "not an alarm"),
        ("dose = [25, 35]", 'flocculant = "off"', "no flocculant pump"),
        ("dose = [25, 35]", "standby = false", "no standby pump"),
        ("dose = [25, 35]", "trim = [1, 1]", "no trim"),
        ("water = { turbidity = 400 }", 'unplug = "clock"', "no [clock]"),
        ("[[at]]", 'without = ["flow"]\n[[at]]', "without takes"),
        ("dose =", "doze =", "expect.0.doze"),
        ('"1 h"', '"5 min"', "later than to"),
        ('"1 h"', '"an hour"', "not a time"),
        ('"1 h"', '"9999 days"', "over the limit"),
        ('to = "1 h"', 'every = "1 h"', "every needs until"),
        ('time = "1 min"', 'time = "1 min"\nuntil = "1 h"', "until needs every"),
        ('time = "1 min"', 'time = "1 min"\nevery = 0', "under a second"),
        ('time = "1 min"', 'time = "1 min"\nevery = 5\nlasting = 6', "time of every"),
        ("400", '"muddy"', "'dead', 'frozen'"),
        ("turbidity", "mud", "only to"),
    ],
)
def test_a_slip_in_a_scenario_is_an_error_not_a_pass(scenario, old, new, message):
    said = scenario(STORM.replace(old, new), status=2)
    assert message in said and "s.toml" in said
