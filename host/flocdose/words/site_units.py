"""A setting, or anything else that the audit trail records, in the units that a site chose."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from flocboard.contract.settings import Settings
from flocboard.requests.differences import between
from flocdose.errors import InputError
from flocdose.message import Message, joined
from flocdose.site import labels, terminals, us_units
from flocdose.units import GALLON_L, Units
from flocdose.words.describing import unit_of

# By the last part of a name: what it is called in US units, and the size of that unit.
_US = {standard: (name, size) for name, (standard, size) in us_units.NAMES.items()}
_US["stock_l"] = ("stock_gal", GALLON_L)
_DIGITS = 5
_READING_ENDS = ("low", "high", "at_4ma", "at_20ma", "at_low_v", "at_high_v")


def restated(name: str, old: Any, new: Any, units: Units) -> tuple[str, Any, Any]:
    """A change, as its name and its two values. A name that is restated says its unit."""
    *path, key = name.split(".")
    if key == "calibration" and us_units.is_pairs(old or new) and units.system == "us":
        key = "curve"
    if key in _US and units.system == "us":
        key, size = _US[key]
        old, new = (us_units.scaled(each, 1 / size, _DIGITS) for each in (old, new))
        return ".".join([*path, key]), old, new
    # An entered value has its input's name, and a setting of an input is SECTION.NAME.KEY.
    unit = unit_of(path[1] if len(path) == 2 and key.endswith(_READING_ENDS) else name)
    if name == "flow" or units.label(unit) != unit:
        old, new = (
            us_units.scaled(units.shown(each, unit), 1, _DIGITS) if _is_number(each) else each
            for each in (old, new)
        )
        name = f"{name} ({units.label(unit)})"
    return name, old, new


def differences(before: Settings, after: Settings) -> list[str]:
    """A line for each setting that changes, as the site file has it, in the units of `after`."""
    units = Units.of(after)
    changes = (restated(*change, units) for change in _changes(before, after))
    return [f"{name}: {shown(old)} -> {shown(new)}" for name, old, new in changes]


def changes_in_words(before: Settings, after: Settings) -> list[Message]:
    """The same, with an operator's label for each setting."""
    return [setting_in_words(*change, Units.of(after)) for change in _changes(before, after)]


def setting_in_words(name: str, old: Any, new: Any, units: Units) -> Message:
    path, _, key = name.rpartition(".")
    values = [_value_in_words(key, each) for each in restated(name, old, new, units)[1:]]
    try:
        label = Message("{0}, {1}", labels.title(path), Message(labels.label(path, key)))
    except KeyError:  # a whole section, or a setting that only another release has
        return Message("{0}: from {1} to {2}", name, *values)
    unit = labels.unit(path, key, units) if _is_number(new) else ""
    return Message("{0}: from {1} to {2}", label, values[0], joined([values[1], unit]))


def _value_in_words(key: str, value: Any) -> str:
    if isinstance(value, bool):
        return Message("yes") if value else Message("no")
    if isinstance(value, str) and value in labels.CHOICES.get(key, ()):
        return Message(labels.CHOICES[key][value])
    return shown(value)


def _changes(before: Settings, after: Settings) -> Iterator[tuple[str, Any, Any]]:
    from flocdose.site import files

    with suppress(InputError):  # a default that is only now spelt out is no change
        before = files.checked(dict(before), "")
    return between(terminals.named(before), terminals.named(after))


def shown(value: Any) -> str:
    return Message("not set") if value is None else Message("fitted") if value == {} else str(value)


def _is_number(value: Any) -> bool:
    return type(value) in (int, float)
