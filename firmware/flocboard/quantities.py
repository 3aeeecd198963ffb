"""The names of modes, pumps and measurements, with each one's unit and the range of real water."""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

QUANTITIES: dict[str, tuple[str, float, float]] = {
    "ph": ("pH", 2.0, 12.0),
    "turbidity": ("NTU", 0.0, 5000.0),
    "conductivity": ("uS/cm", 1.0, 60000.0),
    "temperature": ("C", -1.0, 45.0),
    "flow": ("m3/h", 0.0, 100000.0),
    "colour": ("PCU", 0.0, 5000.0),
    "alkalinity": ("mg/L", 0.0, 2000.0),
    "do": ("mg/L", 0.0, 25.0),
    "uv254": ("1/cm", 0.0, 5.0),
}

DOSE = "dose"  # the name of the coagulant output
DOSE_UNIT = "mg/L"
BASES = ("product", "dry", "metal")

OFF, AUTO, HAND, SHADOW = MODES = ("off", "auto", "hand", "shadow")
PERMISSIVE = "run_permissive"

COAGULANT = "coagulant"
PH_PUMP = "ph_correction"
PUMPS = (COAGULANT, "flocculant", PH_PUMP)
MOST_NAMED = 12  # sections under [inputs] or [limits]

# Measurements of treated water, and the quantity that each is.
SETTLED = "settled_turbidity"
DOSED_PH = "dosed_ph"
_SAME_AS = {SETTLED: "turbidity", DOSED_PH: "ph"}

FLOW_UNITS_M3_H = {"m3/h": 1.0, "L/s": 3.6, "gpm": 0.22712470704, "MGD": 157.725491}


MOST_MG_L = 2000
EARLIEST_UNIX_S, LATEST_UNIX_S = 1_767_225_600, 4_000_000_000  # 2026 to 2096


def quantity_of(name: str) -> str:
    return _SAME_AS.get(name, name)


def unit_of(name: str, spec: "Mapping[str, Any]") -> str:
    quantity = QUANTITIES.get(quantity_of(name))
    return quantity[0] if quantity else spec.get("unit", "")
