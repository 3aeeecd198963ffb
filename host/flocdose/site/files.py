"""Read site.toml into checked settings, and write settings back as TOML."""

import re
import tomllib
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from flocboard.errors import Refused
from flocboard.model.suitability import check_table
from flocboard.model.table import Table
from flocdose.errors import InputError
from flocdose.site import boards, hardware, panel, us_units, zones
from flocdose.site.consistency import check_site
from flocdose.site.resolving import UnknownKey, resolve
from flocdose.site.schema import DERIVED, FORMAT, OPTIONAL, SECTIONS, sections, title_of

LARGEST_BYTES = 256 * 1024
_DEEPEST = 12  # of brackets, or of dots in a name: the parser's time and memory soar with either
BLANK = "?"  # in a new site file, where the installer must give a value


def load(path: Path) -> dict:
    return parse(read_text(path), str(path))


def read_text(path: Path) -> str:
    from flocdose.encoding import decoded

    if path.stat().st_size > LARGEST_BYTES:
        raise InputError(f"{path} is over the limit of {LARGEST_BYTES // 1024} KiB for TOML files.")
    text = decoded(path.read_bytes())
    return "\n".join(text.splitlines()).replace("\xa0", " ")  # as text pasted from a page has


def parse_toml(text: str, source: str) -> dict:
    for number, line in enumerate(text.splitlines(), 1):
        if not line.lstrip().startswith("#") and _name_in(line).count(".") > _DEEPEST:
            raise InputError(
                f"{source}, line {number}: that name has too many dots to be a setting."
            )
    try:
        return _shallow(tomllib.loads(text), _DEEPEST)
    except RecursionError:
        raise InputError(f"{source} nests its values too deeply to hold settings.") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            f"{source} is not valid TOML: {error}. Write each setting once, as name = value, with "
            'text in straight "quotes", a point for decimals, and true or false in lower case.'
        ) from None


def _name_in(line: str) -> str:
    """The most dotted name on a line, be it a section's, a setting's or one in an inline table."""
    bare = re.sub(r"\"[^\"]*\"|'[^']*'", "x", line).partition("#")[0]
    return max(re.split(r"[=,\[\]{}]", bare), key=lambda part: part.count("."))


def _shallow(value: Any, depth: int) -> Any:
    if isinstance(value, dict | list):
        if not depth:
            raise RecursionError
        for each in value.values() if isinstance(value, dict) else value:
            _shallow(each, depth - 1)
    return value


def parse(text: str, source: str) -> dict:
    given = parse_toml(text, source)
    if blanks := list(_blanks(given, "")):
        listing = "".join(f"\n  {_place(source, text, path)}: {path}" for path in blanks)
        raise InputError(f'These have no safe default. Replace each "{BLANK}":{listing}')
    return checked(given, source, text)


def _blanks(section: dict, path: str) -> Iterator[str]:
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _blanks(value, f"{path}{key}.")
        elif value == BLANK:
            yield f"{path}{key}".lower()


def checked(given: dict, source: str, text: str = "") -> dict:
    """Settings that the board will take, with every default spelt out."""
    try:
        given = us_units.converted(_tidy({k: v for k, v in given.items() if k != DERIVED}, ""))
        site = given.get("site")
        if isinstance(site, dict) and site.get("format") in range(FORMAT + 1, 1000):
            raise Refused(f"site.format {site['format']} is from a newer flocdose. Upgrade it.")
        settings = resolve(given)
        check_site(settings)
        board = boards.load(settings["site"]["board"])
        settings["site"]["board"] = board.name
        hardware.check(settings, board)
        zones.add_offsets(settings)
        panel.add_derived(settings)
    except UnknownKey as error:
        message, key, keys = error.args
        near = get_close_matches(key, keys, n=1)
        fix = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(keys)}."
        raise located(f"{message} {fix}", source, text) from None
    except (Refused, InputError) as error:
        raise located(str(error), source, text) from None
    return settings


def located(message: str, source: str, text: str = "") -> InputError:
    """A message that begins with a setting's path, as an error that names its line and field."""
    return InputError(f"{_place(source, text, message)}: {message}", message.split()[0].rstrip(","))


def _tidy(section: dict, path: str) -> dict:
    """Letter case and stray spaces mean nothing in a key or a choice, nor does the .0 of 30.0."""
    fields = {field[0]: field for field in SECTIONS.get(title_of(path), ())}
    tidied: dict[str, Any] = {}
    for spelt, value in section.items():
        key = spelt.strip().lower()
        if key in tidied:
            raise Refused(f"{path}.{key} is given twice. Remove one.".lstrip("."))
        _, kind, bounds, *_ = fields.get(key, (key, "", None))
        if isinstance(value, dict):
            value = _tidy(value, f"{path}.{key}".lstrip("."))
        elif isinstance(value, str) and kind == "choice":
            value = {str(each).lower(): each for each in bounds}.get(value.strip().lower(), value)
        elif isinstance(value, str) and (kind == "channel" or key == "output"):
            value = value.strip().lower()
        elif key == "code" and type(value) is int:
            value = str(value)
        elif isinstance(value, float) and kind in ("whole", "choice") and value.is_integer():
            value = int(value)
        tidied[key] = value
    return tidied


def _place(source: str, text: str, message: str) -> str:
    """The file, and the line of the setting with which the message begins, or of its section."""
    wanted, section, found = message.split()[0].rstrip(","), "", 0
    for number, line in enumerate(text.lower().splitlines(), 1):
        if header := re.match(r"\s*\[\s*([\w.]+)\s*\]", line):
            section = header[1]
            if section in (wanted, wanted.rpartition(".")[0]):
                found = number
        elif (key := re.match(r"\s*(\w+)\s*=", line)) and f"{section}.{key[1]}".lstrip(
            "."
        ) == wanted:
            found = number
            break
    return f"{source}, line {found}" if found else source


def flatten(settings: dict) -> dict[str, Any]:
    return {
        f"{path}.{key}": value
        for path, section in sections(settings)
        for key, value in section.items()
    }


def to_toml(settings: dict) -> str:
    import tomlkit

    return "\n".join(
        f"[{path}]\n{tomlkit.dumps(section)}"
        for path, section in sections(settings)
        if section or path in OPTIONAL
    )


def check_fit(settings: dict, table: Table) -> None:
    """Refuse a table that a board with these settings would refuse."""
    try:
        check_table(settings, table)
    except Refused as error:
        raise InputError(str(error)) from None
