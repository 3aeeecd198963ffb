"""A setting, or anything else that the audit trail records, in the units that a site chose."""

from contextlib import suppress
from typing import Any

from flocboard.requests.differences import between
from flocdose.errors import InputError
from flocdose.site import us_units
from flocdose.units import GALLON_L, Units
from flocdose.words.describing import unit_of

# By the last part of a name: what it is called in US units, and the size of that unit.
_US = {standard: (name, size) for name, (standard, size) in us_units.NAMES.items()}
_US["stock_l"] = ("stock_gal", GALLON_L)
_READING_ENDS = ("low", "high", "at_4ma", "at_20ma", "at_low_v", "at_high_v")


def restated(name: str, old: Any, new: Any, units: Units) -> tuple[str, Any, Any]:
    """A change, as its name and its two values. A name that is restated says its unit."""
    *path, key = name.split(".")
    if key == "calibration" and _is_curve(old or new) and units.system == "us":
        key = "curve"
    if key in _US and units.system == "us":
        key, size = _US[key]
        return ".".join([*path, key]), _scaled(old, size), _scaled(new, size)
    # An entered value has its input's name, and a setting of an input is SECTION.NAME.KEY.
    unit = unit_of(path[1] if len(path) == 2 and key.endswith(_READING_ENDS) else name)
    if name == "flow" or units.label(unit) != unit:
        old, new = (
            _short(units.shown(each, unit)) if _is_number(each) else each for each in (old, new)
        )
        name = f"{name} ({units.label(unit)})"
    return name, old, new


def differences(before: dict, after: dict) -> list[str]:
    """A line for each setting that changes, in the units of the settings `after`."""
    from flocdose.site import files

    with suppress(InputError):  # a default that is only now spelt out is no change
        before = files.checked(before, "")
    units = Units.of(after)
    changes = (restated(*change, units) for change in between(before, after))
    return [f"{name}: {shown(old)} -> {shown(new)}" for name, old, new in changes]


def shown(value: Any) -> str:
    return "not set" if value is None else "fitted" if value == {} else str(value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)


def _is_curve(value: Any) -> bool:
    return isinstance(value, list) and all(type(each) is list and len(each) == 2 for each in value)


def _scaled(value: Any, size: float) -> Any:
    if _is_curve(value):
        return [[duty, _scaled(feed, size)] for duty, feed in value]
    return _short(value / size) if _is_number(value) else value


def _short(value: float) -> float:
    rounded = float(f"{value:.5g}")
    return int(rounded) if rounded.is_integer() else rounded
