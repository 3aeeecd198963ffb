"""Check a site's settings against the schema, and fill in the defaults."""

from typing import Any

from flocboard.control.signals import parse_channel
from flocboard.errors import Refused, bounded
from flocboard.quantities import MOST_NAMED, PUMPS
from flocboard.requests.points import check_points
from flocdose.site.schema import (
    NAMED,
    OPTIONAL,
    REQUIRED,
    SECTIONS,
    UNDER_PUMP,
    applies,
    default_of,
)

_NAME_LETTERS = "abcdefghijklmnopqrstuvwxyz0123456789_"


class UnknownKey(Refused):
    """args: the message, the key, and the keys that may stand in its place."""


def resolve(given: dict) -> dict:
    """Settings in which every value is in bounds and every default is spelt out."""
    titles = [title for title in SECTIONS if title not in UNDER_PUMP]
    _known("", given, titles)
    settings = {}
    for title in titles:
        if title in OPTIONAL and title not in given:
            continue
        section, fields = given.get(title, {}), SECTIONS[title]
        if title not in NAMED:
            settings[title] = _section(title, section, fields)
            continue
        _known(title, section, PUMPS if title == "pumps" else section)
        if len(section) > MOST_NAMED:
            raise Refused(f"{title} has more than {MOST_NAMED} sections. Remove some.")
        for name in section:
            if not 0 < len(name) <= 30 or any(letter not in _NAME_LETTERS for letter in name):
                raise Refused(f"{title}.{name} needs a name of up to 30 letters, digits or _.")
        settings[title] = {
            name: _section(f"{title}.{name}", section[name], fields) for name in section
        }
    return settings


def _known(path: str, section: Any, keys: Any) -> None:
    if not isinstance(section, dict):
        raise Refused(f"{path} must be a section, written as [{path}] on a line of its own.")
    for key in section:
        if key not in keys:
            raise UnknownKey(f"{path}.{key} is not a setting.".lstrip("."), key, list(keys))


def _section(path: str, given: dict, fields: tuple) -> dict:
    below = UNDER_PUMP if fields is SECTIONS["pumps"] else ()
    _known(path, given, [*(field[0] for field in fields), *below])
    section: dict = {}
    for key, kind, bounds, usual, when in fields:
        place, default = f"{path}.{key}", default_of(path, key, usual, section)
        if not applies(when, section):
            # A switched-off section may keep its settings. Elsewhere one that is unused is a slip.
            if key in given and when[0] != "enabled":
                raise Refused(
                    f"{place} has no use when {when[0]} is {section[when[0]]}. Remove it."
                )
        elif key in given:
            _check(place, given[key], kind, bounds)
            section[key] = given[key]
        elif default == REQUIRED:
            raise Refused(f"{place} is missing. It has no safe default, so give it.")
        elif default is not None:
            section[key] = default
    for title in below:
        if title in given:
            section[title] = _section(f"{path}.{title}", given[title], SECTIONS[title])
    return section


def _check(place: str, value: Any, kind: str, bounds: Any) -> None:
    if kind in ("number", "whole"):
        if isinstance(value, str):
            raise Refused(f"{place} must be a number, without quotes or a unit.")
        bounded(value, bounds[0], bounds[1], place)
        if kind == "whole" and not isinstance(value, int):
            raise Refused(f"{place} must be a whole number.")
    elif kind == "flag":
        if not isinstance(value, bool):
            raise Refused(f"{place} must be true or false, without quotes.")
    elif kind == "choice":
        if value not in bounds or type(value) is not type(bounds[0]):
            raise Refused(f"{place} must be one of {', '.join(str(each) for each in bounds)}.")
    elif kind == "text":
        if not isinstance(value, str) or len(value) > bounds:
            raise Refused(f"{place} must be text in quotes, of up to {bounds} characters.")
    elif kind == "channel":
        if parse_channel(value) is None:
            raise Refused(f'{place} must be "ads0" to "ads7", or an ADC pin such as "gpio26".')
    else:
        check_points(place, value, bounds)
