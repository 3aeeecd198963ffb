"""Every setting, with its bounds and default. The host and the board both check against this.

A setting is (kind, bounds, default, when). `when` is None, or a deciding key of the same section
followed by the values of that key for which the setting applies. Deciding keys come first.
"""

from flocboard.compat import const
from flocboard.quantities import BASES, COAGULANT, FLOW_UNITS_M3_H, PUMPS

FORMAT = 1
REQUIRED = "required"

_PIN = (0, 48)
_VALUE = (-1e6, 1e6)
_DOSE = (0.001, 2000)
_FLOW = (0.0001, 1e6)
_DAY_S = const(86400)

_CURRENT = ("kind", "current")
_VOLTAGE = ("kind", "voltage")
_PRESETS = ("sen0161", "dfr0300", "sen0189")
_ANALOG = ("kind", "current", "voltage") + _PRESETS
_PROBE = _ANALOG + ("ds18b20",)
_ENABLED = ("enabled", True)

SECTIONS: dict[str, tuple] = {
    "site": (
        ("format", "whole", (FORMAT, FORMAT), FORMAT, None),
        ("name", "text", 60, "", None),
        ("board", "text", 30, REQUIRED, None),
        ("bench", "flag", None, False, None),
    ),
    "flow": (
        ("kind", "choice", ("current", "pulses", "entered", "fixed"), REQUIRED, None),
        ("unit", "choice", tuple(sorted(FLOW_UNITS_M3_H)), REQUIRED, None),
        ("nominal", "number", _FLOW, REQUIRED, None),
        ("cutoff_percent", "number", (0.1, 50), 5, ("kind", "current", "pulses", "entered")),
        ("channel", "channel", None, REQUIRED, _CURRENT),
        ("shunt_ohm", "number", (10, 500), 100, _CURRENT),
        ("at_20ma", "number", _FLOW, REQUIRED, _CURRENT),
        ("pulse_pin", "whole", _PIN, REQUIRED, ("kind", "pulses")),
        ("litres_per_pulse", "number", (0.0001, 10000), REQUIRED, ("kind", "pulses")),
        ("debounce_ms", "whole", (0, 1000), 20, ("kind", "pulses")),
        ("valid_s", "whole", (10, 7 * _DAY_S), 600, ("kind", "entered")),
        ("override_s", "whole", (10, 7 * _DAY_S), _DAY_S // 2, ("kind", "fixed")),
    ),
    "contacts": (
        ("run_permissive_pin", "whole", _PIN, None, None),
        ("healthy_pin", "whole", _PIN, REQUIRED, None),
        ("healthy_stops_plant", "flag", None, False, None),
        ("heartbeat_pin", "whole", _PIN, None, None),
    ),
    "timing": (
        ("alarm_delay_s", "whole", (5, 600), 30, None),
        ("answer_s", "whole", (60, _DAY_S), 1800, None),
        ("settle_s", "whole", (0, 3600), 120, None),
        ("hold_s", "whole", (60, _DAY_S), 3600, None),
        ("nominal_flow_s", "whole", (0, _DAY_S), 3600, None),
        ("hand_max_s", "whole", (60, _DAY_S), 4 * 3600, None),
        ("calibration_s", "whole", (60, 7200), 1800, None),
        ("no_chemical_s", "whole", (10, 3600), 120, None),
    ),
    "ads1115": (
        ("sda_pin", "whole", _PIN, None, None),
        ("scl_pin", "whole", _PIN, None, None),
    ),
    "modbus": (
        ("enabled", "flag", None, False, None),
        ("unit_id", "whole", (1, 247), 1, _ENABLED),
        ("baud", "choice", (1200, 2400, 4800, 9600, 19200, 38400, 57600, 115200), 19200, _ENABLED),
        ("parity", "choice", ("even", "odd", "none"), "even", _ENABLED),
        ("tx_pin", "whole", _PIN, REQUIRED, _ENABLED),
        ("rx_pin", "whole", _PIN, REQUIRED, _ENABLED),
        ("direction_pin", "whole", _PIN, None, _ENABLED),
        ("allow_writes", "flag", None, False, _ENABLED),
    ),
    "inputs": (
        ("kind", "choice", _PROBE[1:] + ("lab",), REQUIRED, None),
        ("unit", "text", 20, None, None),
        ("channel", "channel", None, REQUIRED, _ANALOG),
        ("shunt_ohm", "number", (10, 500), 100, _CURRENT),
        ("at_4ma", "number", _VALUE, REQUIRED, _CURRENT),
        ("at_20ma", "number", _VALUE, REQUIRED, _CURRENT),
        ("low_v", "number", (0, 24), REQUIRED, _VOLTAGE),
        ("high_v", "number", (0, 24), REQUIRED, _VOLTAGE),
        ("at_low_v", "number", _VALUE, REQUIRED, _VOLTAGE),
        ("at_high_v", "number", _VALUE, REQUIRED, _VOLTAGE),
        ("divider", "number", (0.05, 1), 1, _VOLTAGE + _PRESETS),
        ("compensate", "flag", None, REQUIRED, _VOLTAGE + _PRESETS[:2]),
        ("onewire_pin", "whole", _PIN, REQUIRED, ("kind", "ds18b20")),
        ("valid_s", "whole", (60, 90 * _DAY_S), _DAY_S, ("kind", "lab")),
        ("plausible_low", "number", _VALUE, None, None),
        ("plausible_high", "number", _VALUE, None, None),
        ("spike_size", "number", (0.0001, 1e6), None, _PROBE),
        ("spike_percent", "number", (0, 100), None, _PROBE),
        ("spike_s", "whole", (2, 600), 60, _PROBE),
        ("frozen_s", "whole", (600, 30 * _DAY_S), _DAY_S // 2, _PROBE),
    ),
    "limits": (
        ("low", "number", _VALUE, None, None),
        ("high", "number", _VALUE, None, None),
        ("delay_s", "whole", (0, _DAY_S), 900, None),
    ),
    "pumps": (
        ("follow", "choice", ("model", "ratio", "fixed"), REQUIRED, None),
        ("drive", "choice", ("pwm", "strokes"), REQUIRED, None),
        ("output", "text", 30, "dose", ("follow", "model")),
        ("fallback_mg_l", "number", _DOSE, None, ("follow", "model")),
        ("storm_curve", "points", (1, 8, (0.1, 5000), _DOSE), None, ("follow", "model")),
        ("leader", "choice", PUMPS[:2], COAGULANT, ("follow", "ratio")),
        ("ratio", "number", (0.00001, 100), REQUIRED, ("follow", "ratio")),
        ("dose_mg_l", "number", _DOSE, REQUIRED, ("follow", "fixed")),
        ("min_mg_l", "number", (0, _DOSE[1]), REQUIRED, None),
        ("max_mg_l", "number", _DOSE, REQUIRED, None),
        ("ramp_s", "whole", (10, 1800), 300, None),
        ("basis", "choice", BASES, None, None),
        ("specific_gravity", "number", (0.7, 2.2), REQUIRED, None),
        ("strength_percent", "number", (0.01, 100), REQUIRED, None),
        ("chemical", "choice", ("acid", "caustic"), None, None),
        ("pump_pin", "whole", _PIN, REQUIRED, None),
        ("pwm_hz", "whole", (50, 40000), REQUIRED, ("drive", "pwm")),
        ("strokes_per_minute", "whole", (1, 360), REQUIRED, ("drive", "strokes")),
        ("pulse_ms", "whole", (20, 1000), 50, ("drive", "strokes")),
        ("curve", "points", (2, 8, (0.001, 1), (0.001, 100000)), REQUIRED, None),
        ("daily_max_l", "number", (0.01, 100000), None, None),
        ("tank_empty_pin", "whole", _PIN, None, None),
        ("tank_empty_when", "choice", ("open", "closed"), None, None),
        ("pump_fault_pin", "whole", _PIN, None, None),
        ("pump_fault_when", "choice", ("open", "closed"), None, None),
        ("chemical_flow_pin", "whole", _PIN, None, None),
    ),
}
NAMED = ("inputs", "limits", "pumps")  # these hold one section for each name
