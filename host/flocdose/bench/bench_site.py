"""The built-in bench site, and the water that it starts with."""

from collections.abc import Iterable, Mapping, Sequence

from flocboard.contract.settings import Settings
from flocboard.quantities import DOSED_PH, QUANTITIES, SETTLED, quantity_of
from flocdose.site import files

FLOW_M3_H = 50.0
# Each named input's steady water, and its transmitter's reading at 4 and at 20 mA.
_INSTRUMENTS = {
    "turbidity": (40.0, 0, 4000),
    "ph": (7.0, 0, 14),
    "conductivity": (150.0, 0, 5000),
    "temperature": (18.0, -10, 50),
    "colour": (50.0, 0, 5000),
    "alkalinity": (60.0, 0, 2000),
    "do": (9.0, 0, 25),
    "uv254": (0.15, 0, 5),
}
# The same for treated water, with the site's limits.
_TREATED = {SETTLED: (1.0, 0, 100, {"high": 5}), DOSED_PH: (6.8, 0, 14, {"low": 5.5, "high": 8.5})}
STEADY_WATER = {name: row[0] for name, row in (_INSTRUMENTS | _TREATED).items()} | {
    "flow": FLOW_M3_H
}


def bench_site(
    inputs: Iterable[str] = _INSTRUMENTS,
    ranges: Mapping[str, tuple[float, float]] | None = None,
    modbus: bool = False,
    dose_chart: Sequence[Sequence[float]] | None = None,
) -> Settings:
    """Settings with a 4-20 mA transmitter on each input, wide enough for any range given for it.

    The pump follows 1 to 60 mg/L of liquid alum at 20 to 100 m3/h. It needs a model, unless it is
    given a `dose_chart`.
    """
    channels = [f"ads{n}" for n in range(8)] + ["gpio27", "gpio28"]
    names = [name for name in inputs if name != "flow"]
    follows = {"follow": "learned", "dose_chart": dose_chart} if dose_chart else {"follow": "model"}
    site = {
        "site": {"name": "bench", "board": "pico", "bench": True},
        "flow": {
            "kind": "current",
            "channel": "gpio26",
            "unit": "m3/h",
            "nominal": FLOW_M3_H,
            "at_20ma": max(1000, 2 * (ranges or {}).get("flow", (0, 0))[1]),
            "cutoff_percent": 1,
        },
        "contacts": {
            "run_permissive_pin": 13,
            "healthy_pin": 15,
            "call_pin": 17,
            "heartbeat_pin": 14,
        },
        "timing": {"settle_s": 60},
        "ads1115": {"sda_pin": 0, "scl_pin": 1} if names else {},
        "modbus": {"enabled": modbus, "tx_pin": 4, "rx_pin": 5, "allow_writes": True},
        "inputs": {
            name: _transmitter(name, channel, (ranges or {}).get(name))
            for name, channel in zip(names, channels, strict=False)
        },
        "limits": {name: _TREATED[name][3] for name in names if name in _TREATED},
        "pumps": {
            "coagulant": {
                **follows,
                "min_mg_l": 1,
                "max_mg_l": 60,
                "fallback_mg_l": 20,
                "ramp_s": 120,
                "specific_gravity": 1.33,
                "strength_percent": 48.5,
                "drive": "pwm",
                "pump_pin": 16,
                "pwm_hz": 1000,
                "curve": [[0.002, 0.32], [0.5, 80], [1, 160]],
                "daily_max_l": 250,
                "tank_empty_pin": 12,
                "pump_fault_pin": 11,
                "chemical_flow_pin": 10,
            }
        },
    }
    return files.checked(site, "the bench site")


def _transmitter(name: str, channel: str, wanted: tuple[float, float] | None) -> dict:
    low, high = wanted or (0.0, 1.0)
    if known := _INSTRUMENTS.get(name) or _TREATED.get(name):
        bottom, usual_top = known[1:3]
        top = usual_top if high <= usual_top else min(1.5 * high, QUANTITIES[quantity_of(name)][2])
        return {"kind": "current", "channel": channel, "at_4ma": bottom, "at_20ma": top}
    width = (high - low) or 1.0
    return {
        "kind": "current",
        "channel": channel,
        "at_4ma": max(low - 10 * width, -1e6),
        "at_20ma": min(high + 10 * width, 1e6),
        "spike_size": max(width / 10, 0.0001),
    }
