import pytest
from pytest import approx

from flocdose.errors import InputError
from flocdose.link.client import NeedsConfirming
from flocdose.model.sugeno import Input
from tests.firmware.plant import DELAY_S, Plant, law, table

ADS = ("ads1115", 0, 1, 0x48)
THERMOMETER = {"inputs.temperature": {"kind": "ds18b20", "onewire_pin": 22}}
BARE_PH = THERMOMETER | {"inputs.ph": {"kind": "sen0161", "channel": "ads2", "compensate": True}}
LAB_PH = {"inputs.ph": {"kind": "lab", "valid_s": 7200}}
UNMETERED = {"flow.channel": None, "flow.at_20ma": None}


def reading(plant, name, channel, volts):
    plant.board.sources[ADS].signals[channel] = volts
    plant.run(70)
    return plant.status()["readings"][name]


@pytest.mark.parametrize(
    ("ma", "ntu"),
    [(0, None), (3.6, None), (3.8, 0), (4, 0), (12, 500), (20.5, 1031.25), (21, None), (24, None)],
)
def test_ne43_bands(ma, ntu):
    found = reading(Plant(turbidity=1), "turbidity", 1, ma / 10)
    assert found == (None if ntu is None else approx(ntu, abs=0.1))


@pytest.mark.parametrize(
    ("name", "spec", "volts", "expected"),
    [
        ("ph", {"kind": "sen0161", "compensate": False}, 1.5, 7),
        ("ph", {"kind": "sen0161", "compensate": False}, 2.032, 4),
        ("ph", {"kind": "sen0161", "compensate": False}, 0, None),
        ("conductivity", {"kind": "dfr0300", "compensate": False}, 0.0328, 200),
        ("conductivity", {"kind": "dfr0300", "compensate": False}, 0, None),
        ("turbidity", {"kind": "sen0189", "divider": 0.5}, 3.5 / 2, 2020.25),
        ("turbidity", {"kind": "sen0189", "divider": 0.5}, 4.4 / 2, 0),
        ("turbidity", {"kind": "sen0189", "divider": 0.5}, 1.0 / 2, 3004.7),
        ("turbidity", {"kind": "sen0189", "divider": 0.5}, 0, None),
    ],
)
def test_dfrobot_presets(name, spec, volts, expected):
    plant = Plant({"site.bench": True, f"inputs.{name}": spec | {"channel": "ads3"}}, turbidity=1)
    found = reading(plant, name, 3, volts)
    assert found == (None if expected is None else approx(expected, rel=1e-3))


def test_a_dead_voltage_probe_does_not_read_as_clean_water():
    probe = {"kind": "voltage", "channel": "ads1", "compensate": False, "divider": 0.5}
    probe |= {"low_v": 0, "high_v": 5, "at_low_v": 0, "at_high_v": 1000}
    plant = Plant({"inputs.turbidity": probe})
    assert reading(plant, "turbidity", 1, 0.25) == approx(100)
    assert reading(plant, "turbidity", 1, 0.0) is None


def test_temperature_compensation():
    bare = {"kind": "dfr0300", "channel": "ads3", "compensate": True}
    plant = Plant(BARE_PH | {"inputs.conductivity": bare}, temperature=5)
    assert reading(plant, "conductivity", 3, 0.164 * 0.6) == approx(1000, rel=1e-3)
    # The amplifier gives three times the electrode's 0.19842 mV per kelvin per pH.
    assert reading(plant, "ph", 2, 1.5 + 3 * 0.19842e-3 * 278.15 * 2) == approx(5, abs=0.003)
    assert "ph.fault" in plant.after(60, temperature=None).alarms


def test_a_lab_value_drives_the_dose_and_stands_when_it_is_overdue():
    plant = Plant(LAB_PH)
    assert plant.fed() == approx(law(ph=7.5), abs=0.05) and plant.alarms == {"ph.expired"}
    with pytest.raises(InputError, match="2 to 12"):
        plant.ask("value", name="ph", value=72)
    plant.ask("value", name="ph", value=8)
    assert plant.after(7100).fed() == approx(law(ph=8), abs=0.05)
    assert not plant.alarms and not plant.calling
    assert not plant.after(1800).alarms  # it may be a quarter late
    assert plant.after(200).status()["notices"] == ["ph.overdue"]
    assert plant.after(7 * 86400).fed() == approx(law(ph=8), abs=0.05)
    assert plant.healthy and not plant.calling


def test_a_mistyped_lab_value_needs_confirming():
    colour = Input("colour", "PCU", 0, 30)
    plant = Plant({"inputs.colour": {"kind": "lab"}}, table(second=colour))
    plant.ask("value", name="colour", value=2.5)
    with pytest.raises(NeedsConfirming):
        plant.ask("value", name="colour", value=25)


def test_flow_can_be_a_model_input():
    plant = Plant(data=table(second=Input("flow", "m3/h", 5, 20)), flow=12)
    assert plant.fed() == approx(law(ph=12), abs=0.05)


@pytest.mark.parametrize(("unit", "m3_h"), [("L/s", 3.6), ("gpm", 0.227125), ("MGD", 157.7255)])
def test_flow_units(unit, m3_h):
    plant = Plant({"flow.unit": unit, "flow.nominal": 1, "flow.at_20ma": 2})
    plant.board.sources[ADS].signals[0] = 1.2
    plant.run(1)
    assert plant.status()["flow_m3_h"] == approx(m3_h, rel=1e-4)


def test_pulse_flow_and_a_meter_that_goes_silent():
    plant = Plant(
        UNMETERED | {"flow.kind": "pulses", "flow.pulse_pin": 7, "flow.litres_per_pulse": 10}
    )
    assert plant.board.sources["pulses", 7, 20].signals[0] == approx(50_000 / 3600 / 10)
    assert plant.fed() == approx(law(), abs=0.05)
    assert "flow.silent" in plant.after(2 * DELAY_S + 1, flow=0).alarms and plant.duty == 0
    assert not plant.healthy


def test_fixed_flow_runs_on_the_permissive_and_an_entry_expires():
    plant = Plant(UNMETERED | {"flow.kind": "fixed"})
    assert plant.fed(80) == approx(law(), abs=0.05)
    with pytest.raises(NeedsConfirming):
        plant.ask("flow", m3_h=6)
    plant.ask("flow", m3_h=60)
    assert plant.fed(60) == approx(law(), abs=0.05)
    assert plant.after(12 * 3600).fed(80) == approx(law(), abs=0.05)
    assert plant.after(600, run_permissive=False).duty == 0 and plant.healthy


def test_an_entered_flow_that_expires_is_a_bad_meter():
    plant = Plant(UNMETERED | {"flow.kind": "entered"})
    plant.ask("flow", m3_h=30)  # a measurement, so it needs no confirming
    assert plant.after(15).fed(30) == approx(law(), abs=0.05) and not plant.alarms
    with pytest.raises(NeedsConfirming):
        plant.ask("flow", m3_h=300, typed=True)
    assert plant.after(601 + DELAY_S).alarms == {"flow.fault"}


def test_calibrated_ph_reads_true_and_is_kept():
    plant = Plant(BARE_PH, temperature=25)

    def nominal(ph):  # 95% slope, and 0.2 pH off at its zero
        return 7.2 + 0.95 * (ph - 7)

    points = [[nominal(ph), ph, 25] for ph in (4.01, 7, 10.01)]
    plant.ask("calibrate", name="ph", points=points)
    plant.set({"ph": nominal(8.5)})
    plant.restart()
    assert plant.after(600).status()["readings"]["ph"] == approx(8.5, abs=0.001)
    assert plant.fed() == approx(law(ph=8.5), abs=0.05)


@pytest.mark.parametrize(
    ("name", "points", "why"),
    [
        ("ph", [[4.4, 4], [7, 7]], "slope is 86.7%"),
        ("ph", [[3.8, 4], [7, 7]], "slope is 106.7%"),
        ("ph", [[4.6, 4], [7.6, 7]], "mV at pH 7"),
        ("ph", [[7, 7]], "count of standards"),
        ("ph", [[6.5, 6.5], [7, 7]], "2 pH apart"),
        ("ph", [[7, 4], [4, 7]], "do not rise"),
        ("ph", [[4, 4], [7.4, 7], [10, 10]], "one line"),
        ("turbidity", [[50, 100]], "50% of the standard"),
        ("turbidity", [[40, 0], [140, 100]], "zero is out"),
    ],
)
def test_a_calibration_outside_the_acceptance_limits_changes_nothing(name, points, why):
    plant = Plant()
    with pytest.raises(InputError, match=why):
        plant.ask("calibrate", name=name, points=[[*point, None] for point in points], sure=True)
    assert plant.station.state["calibrations"] == {}
