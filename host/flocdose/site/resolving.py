"""Check each of a site's settings against the schema, and fill in the defaults."""

import re
from collections.abc import Collection
from difflib import get_close_matches
from itertools import pairwise
from typing import Any

from flocboard.quantities import MOST_NAMED, PUMPS
from flocdose.errors import InputError
from flocdose.site.faults import UNKNOWN, fault, known
from flocdose.site.schema import (
    BLANK,
    NAMED,
    OPTIONAL,
    REQUIRED,
    SECTIONS,
    UNDER_PUMP,
    Setting,
    applies,
    default_of,
)

Faults = list[InputError]
_MOST_STRAYS = 10  # of one section that are named


def resolve(given: dict, faults: Faults) -> dict:
    """Settings with every default spelt out. A value that adds to `faults` becomes UNKNOWN."""
    titles = [title for title in SECTIONS if title not in UNDER_PUMP]
    given, settings = _only(titles, "", given, faults), {}
    for title in titles:
        if title in NAMED:
            settings[title] = _named_sections(title, given.get(title, {}), faults)
        elif title in given or title not in OPTIONAL:
            settings[title] = _section(title, given.get(title, {}), title, faults)
    return settings


def _only(keys: Collection[str] | None, path: str, given: Any, faults: Faults) -> dict:
    """The section, less what is not among the keys. With None, any key will do."""
    if not isinstance(given, dict):
        template = "{0} must be a section, written as [{1}] on a line of its own."
        faults.append(fault(path, template, path))
        return {}
    if keys is None:
        return given
    for key in [key for key in given if key not in keys][:_MOST_STRAYS]:
        place = f"{path}.{key}".lstrip(".")
        if near := get_close_matches(key, keys, n=1):
            faults.append(fault(place, "{0} is not a setting. Did you mean {1}?", near[0]))
        else:
            faults.append(fault(place, "{0} is not a setting. Choose from {1}.", ", ".join(keys)))
    return {key: value for key, value in given.items() if key in keys}


def _named_sections(title: str, given: Any, faults: Faults) -> dict:
    given, found = _only(PUMPS if title == "pumps" else None, title, given, faults), {}
    if len(given) > MOST_NAMED:
        faults.append(fault(title, "{0} has more than {1} sections. Remove some.", MOST_NAMED))
    for name in list(given)[:MOST_NAMED]:
        path = f"{title}.{name}"
        if re.fullmatch("[a-z0-9_]{1,30}", name):
            found[name] = _section(path, given[name], title, faults)
        else:
            faults.append(fault(path, "{0} needs a name of up to 30 letters, digits or _."))
    return found


def _section(path: str, given: Any, title: str, faults: Faults) -> dict:
    below = UNDER_PUMP if title == "pumps" else ()
    given = _only([*(each.key for each in SECTIONS[title]), *below], path, given, faults)
    section: dict = {}
    for setting in SECTIONS[title]:
        key, when, place = setting.key, setting.when, f"{path}.{setting.key}"
        if when and not applies(when, section):
            # A switched-off section may keep its settings. Elsewhere one that is unused is a slip.
            if key in given and when[0] != "enabled" and known(section[when[0]]):
                template = "{0} has no use when {1} is {2}. Remove it."
                faults.append(fault(place, template, when[0], section[when[0]]))
        elif (value := given.get(key, default_of(path, setting, section))) is not None:
            wrong: InputError | None
            if key not in given and value == REQUIRED:
                wrong = fault(place, "{0} is missing. It has no safe default, so give it.")
            else:
                wrong = _fault_in(place, value, setting) if known(value) else None
            section[key] = UNKNOWN if wrong else value
            faults += [wrong] if wrong else []
    for part in below:
        if part in given:
            section[part] = _section(f"{path}.{part}", given[part], part, faults)
    return section


def _fault_in(place: str, value: Any, setting: Setting) -> InputError | None:
    kind, bounds = setting.kind, setting.bounds
    if value == BLANK:
        return fault(place, '{0} has no safe default. Replace its "{1}".', BLANK)
    if kind in ("number", "whole"):
        if isinstance(value, str):
            return fault(place, "{0} must be a number, without quotes or a unit.")
        if not _within(value, bounds):
            return fault(place, "{0} must be a number from {1:.10g} to {2:.10g}.", *bounds)
        if kind == "whole" and not isinstance(value, int):
            return fault(place, "{0} must be a whole number.")
    elif kind == "flag" and not isinstance(value, bool):
        return fault(place, "{0} must be true or false, without quotes.")
    elif kind == "choice" and (value not in bounds or type(value) is not type(bounds[0])):
        return fault(place, "{0} must be one of {1}.", ", ".join(map(str, bounds)))
    elif kind == "text" and not (isinstance(value, str) and len(value) <= bounds):
        return fault(place, "{0} must be text in quotes, of up to {1} characters.", bounds)
    elif kind in ("pin", "channel") and type(value) not in (int, str):
        return fault(place, "{0} must be the number of a pin, or a name in quotes.")
    elif kind == "points":
        return _fault_in_pairs(place, value, setting)
    return None


def _within(value: Any, bounds: tuple[float, float]) -> bool:
    return type(value) in (int, float) and bounds[0] <= value <= bounds[1]


def _fault_in_pairs(place: str, pairs: Any, setting: Setting) -> InputError | None:
    fewest, most, across, up = setting.bounds
    if not (
        isinstance(pairs, list)
        and fewest <= len(pairs) <= most
        and all(isinstance(pair, list) and len(pair) == 2 for pair in pairs)
    ):
        template = "{0} must be {1} to {2} pairs, as in [[0.2, 30], [1, 150]]."
        return fault(place, template, fewest, most)
    if not all(_within(x, across) and _within(y, up) for x, y in pairs):
        template = "{0} needs pairs of a number from {1:g} to {2:g} and one from {3:g} to {4:g}."
        return fault(place, template, *across, *up)
    may_be_level = setting.key == "dose_chart"  # a plant's own chart often repeats a dose
    for (x, y), (next_x, next_y) in pairwise(pairs):
        if next_x <= x or next_y < y or (next_y == y and not may_be_level):
            template = "{0} must rise from each pair to the next, and [{1}, {2}] does not."
            return fault(place, template, next_x, next_y)
    return None
