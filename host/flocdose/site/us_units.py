"""Settings given in US units, which the board keeps in the standard ones."""

from typing import Any

from flocboard.errors import Refused
from flocdose.units import GALLON_L, Units

# Each US name, the setting that it gives, and the size of its unit in that setting's.
NAMES = {
    "basin_gal": ("basin_m3", GALLON_L / 1000),
    "pipe_gal": ("pipe_m3", GALLON_L / 1000),
    "capacity_gal": ("capacity_l", GALLON_L),
    "daily_max_gal": ("daily_max_l", GALLON_L),
    "gallons_per_pulse": ("litres_per_pulse", GALLON_L),
    "curve_gph": ("curve", GALLON_L * 1000 / 60),
}
READINGS = ("at_4ma", "at_20ma", "at_low_v", "at_high_v", "plausible_low", "plausible_high")


def names_for(key: str) -> list[str]:
    return [name for name, (standard, _) in NAMES.items() if standard == key]


def standard_name(key: str) -> str:
    return NAMES[key][0] if key in NAMES else key


def is_temperature(path: str) -> bool:
    """Whether a setting is in degrees."""
    _, name, key = ["", "", *path.split(".")][-3:]
    return name == "temperature" and key in (*READINGS, "low", "high", "spike_size")


def converted(given: dict) -> dict:
    site = _renamed(given, "")
    thermometer = _section(site, "inputs", "temperature")
    if str(thermometer.get("unit")).upper().lstrip("\u00b0") == "F":
        thermometer["unit"] = "C"
        _to_celsius(thermometer, READINGS)
        _to_celsius(_section(site, "limits", "temperature"), ("low", "high"))
        if "spike_size" in thermometer:
            thermometer["spike_size"] = _scaled(thermometer["spike_size"], 5 / 9)
    return site


def _renamed(section: dict, path: str) -> dict:
    found = {}
    for key, value in section.items():
        if isinstance(value, dict):
            value = _renamed(value, f"{path}{key}.")
        elif key in NAMES:
            name, (key, size) = key, NAMES[key]
            if key in section:
                raise Refused(f"{path}{name} gives {key} a second time. Remove one.")
            value = _scaled(value, size)
        found[key] = value
    return found


def _scaled(value: Any, size: float) -> Any:
    """A number, or the second of each pair. Anything else is left for the check to refuse."""
    if isinstance(value, list):
        pairs = all(isinstance(each, list) and len(each) == 2 for each in value)
        return [[duty, _scaled(feed, size)] for duty, feed in value] if pairs else value
    return float(f"{value * size:.6g}") if type(value) in (int, float) else value


def _section(site: dict, title: str, name: str) -> dict:
    named = site.get(title)
    section = named.get(name) if isinstance(named, dict) else None
    return section if isinstance(section, dict) else {}


def _to_celsius(section: dict, keys: tuple[str, ...]) -> None:
    for key in keys:
        if type(section.get(key)) in (int, float):
            section[key] = round(Units("us").read(section[key], "C", key), 4)
