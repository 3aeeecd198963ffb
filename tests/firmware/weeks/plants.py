"""Made-up plants, which differ in what they measure, how they run, and what their water needs."""

from dataclasses import dataclass, field

from tests.firmware.waterworks import FLOW

MINUTE, HOUR, DAY = 60, 3600, 86400
TARGET_NTU, BASIN_M3 = 2.0, 150
SODA_KG_L, SODA_PERCENT, PIPE_M3 = 1.1, 10, 40


def _transmitter(channel, top):
    return {"kind": "current", "channel": channel, "at_4ma": 0, "at_20ma": top}


_UNITS = {"unit": "m3/h", "nominal": FLOW}
_METER = {"flow": _UNITS | {"kind": "current", "channel": "ads0", "at_20ma": 100}}
_PULSES = {"flow": _UNITS | {"kind": "pulses", "pulse_pin": 22, "litres_per_pulse": 10}}
_UNMETERED = {"flow": _UNITS | {"kind": "fixed"}}
_NO_PERMISSIVE = {"contacts.run_permissive_pin": None}
_NO_SWITCH = {"pumps.coagulant.chemical_flow_pin": None}
_PLC = {"modbus": {"enabled": True, "tx_pin": 4, "rx_pin": 5, "allow_writes": True}}
_PANEL = {"panel": {"up_pin": 2, "down_pin": 3, "enter_pin": 8, "back_pin": 21}}
_CLOCK = {"clock": {}}
_LAB_PH = {"inputs.ph": {"kind": "lab"}}
_SETTLED = {
    "inputs.settled_turbidity": _transmitter("ads3", 10),
    "limits.settled_turbidity": {"high": 5},
}
_TRIM_ALONE = {
    "inputs.settled_turbidity": _transmitter("ads3", 10),
    "trim": {"target_ntu": TARGET_NTU, "basin_m3": BASIN_M3},
}
_TRIM = _SETTLED | _TRIM_ALONE
_GUARDS = {
    "inputs.dosed_ph": _transmitter("ads4", 14),
    "limits.dosed_ph": {"low": 5.8, "high": 8.5},
    "inputs.filtered": _transmitter("ads5", 2) | {"unit": "NTU"},
    "limits.filtered": {"high": 1},
    "inputs.chlorine": _transmitter("ads6", 5) | {"unit": "mg/L"},
    "limits.chlorine": {"low": 0.2},
}
_STANDBY = {"pumps.coagulant.standby": {"pump_pin": 19, "curve": [[0.005, 1], [1, 200]]}}
_DAY_TANK = {"pumps.coagulant.tank": {"capacity_l": 100}}
_BULK_TANK = {"pumps.coagulant.tank": {"capacity_l": 1000}}
_NO_MODEL = {
    "pumps.coagulant.follow": "learned",
    "pumps.coagulant.dose_chart": [[12, 18]],
}
_PROBE_BUS = {
    "probe_bus": {"tx_pin": 8, "rx_pin": 21},
    "inputs.turbidity": {"kind": "modbus", "address": 1, "device": "yosemitech-y511"},
    "inputs.ph": {"kind": "modbus", "address": 3, "device": "yosemitech-y532"},
}
_PH_HOLD = {
    "pumps.ph_correction": {"follow": "ph", "chemical": "soda_ash", "target_ph": 6.8}
    | {"pipe_m3": PIPE_M3, "min_mg_l": 0, "max_mg_l": 80, "basis": "dry"}
    | {"specific_gravity": SODA_KG_L, "strength_percent": SODA_PERCENT, "drive": "pwm"}
    | {"pump_pin": 20, "pwm_hz": 1000, "curve": [[0.005, 10], [1, 2000]]}
}

ALWAYS, EIGHT_HOURS, SIXTEEN_HOURS = (DAY, 0), (8 * HOUR, 16 * HOUR), (16 * HOUR, 8 * HOUR)
HOURLY, SHORT_RUNS = (45 * MINUTE, 15 * MINUTE), (90 * MINUTE, 90 * MINUTE)


@dataclass(frozen=True)
class Plant:
    site: dict = field(repr=False)  # changes to the site of tests/firmware/plant.py
    shift: tuple[int, int]  # seconds on, and then off
    bias: float  # what the water needs, over what the model gives
    usual_ntu: float = 12.0
    weekends: bool = False  # whether anyone comes on them


PLANTS = {
    "complete": Plant(
        _METER | _TRIM | _GUARDS | _PLC | _PANEL | _STANDBY | _BULK_TANK, ALWAYS, 1.3
    ),
    "short runs": Plant(_METER | _TRIM | _GUARDS | _BULK_TANK, SHORT_RUNS, 1.2),
    "trim alone": Plant(_PULSES | _TRIM_ALONE | _PLC, SHORT_RUNS, 1.0, usual_ntu=30),
    "hourly": Plant(_METER | _TRIM | _PLC | _CLOCK, HOURLY, 1.4, usual_ntu=6),
    "day tank": Plant(_METER | _SETTLED | _DAY_TANK | _PANEL, SIXTEEN_HOURS, 1.1, weekends=True),
    "day shift": Plant(_METER | _LAB_PH | _GUARDS | _BULK_TANK | _PLC, EIGHT_HOURS, 1.5),
    "lab values": Plant(_PULSES | _LAB_PH | _SETTLED, ALWAYS, 1.4, usual_ntu=20),
    "no meter": Plant(_UNMETERED | _PANEL | _BULK_TANK, SIXTEEN_HOURS, 1.3),
    "no meter, lab values": Plant(_UNMETERED | _LAB_PH | _TRIM | _CLOCK, ALWAYS, 0.9),
    "meter alone": Plant(_METER | _NO_PERMISSIVE | _PLC, SIXTEEN_HOURS, 1.5, usual_ntu=3),
    "blind standby": Plant(_METER | _STANDBY | _NO_SWITCH | _GUARDS, EIGHT_HOURS, 1.2),
    "clearwell": Plant(
        _METER | _GUARDS | _STANDBY | {"limits.chlorine.while_stopped": True}, EIGHT_HOURS, 1.0
    ),
    "no model": Plant(_METER | _NO_MODEL | _TRIM | _BULK_TANK, SIXTEEN_HOURS, 1.3),
    "probe bus": Plant(_METER | _NO_MODEL | _PROBE_BUS | _SETTLED, EIGHT_HOURS, 1.1, usual_ntu=25),
    "soft water": Plant(_METER | _TRIM | _GUARDS | _PH_HOLD, SIXTEEN_HOURS, 1.2),
}
