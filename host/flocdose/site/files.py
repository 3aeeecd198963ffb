"""Read site.toml into checked settings, and write settings back as TOML."""

import re
import tomllib
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, cast

from flocboard.contract.settings import Settings
from flocboard.errors import Refused
from flocboard.model.suitability import check_table
from flocboard.model.table import Table
from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.refusals import from_firmware
from flocdose.site import (
    boards,
    consistency,
    hardware,
    modbus_plan,
    panel,
    terminals,
    us_units,
    zones,
)
from flocdose.site.faults import fault, known, refuse
from flocdose.site.resolving import resolve
from flocdose.site.schema import (
    BLANK,
    DERIVED,
    FORMAT,
    OPTIONAL,
    SECTIONS,
    section_at,
    sections,
    title_of,
)
from flocdose.units import Units

LARGEST_BYTES = 256 * 1024
_DEEPEST = 12  # of brackets, or of dots in a name: the parser's time and memory soar with either
_LARGEST_INTEGER = 2**63  # as TOML has it
Rules = Callable[[Settings], Iterable[InputError]]


def no_rules(settings: Settings) -> Iterable[InputError]:
    return ()


def load(path: Path, rules: Rules = no_rules) -> Settings:
    return parse(read_text(path), str(path), rules)


def read_text(path: Path) -> str:
    from flocdose.encoding import decoded

    if path.stat().st_size > LARGEST_BYTES:
        raise InputError(
            Message("{0} is over the limit of {1} KiB for TOML files.", path, LARGEST_BYTES // 1024)
        )
    text = decoded(path.read_bytes())
    return "\n".join(text.splitlines()).replace("\xa0", " ")  # as text pasted from a page has


def parse_toml(text: str, source: str) -> dict:
    for number, line in enumerate(text.splitlines(), 1):
        if not line.lstrip().startswith("#") and _name_in(line).count(".") > _DEEPEST:
            raise InputError(
                Message(
                    "{0}, line {1}: that name has too many dots to be a setting.", source, number
                )
            )
    try:
        return _of_sane_size(tomllib.loads(text), _DEEPEST)
    except RecursionError:
        raise InputError(
            Message("{0} nests its values too deeply to hold settings.", source)
        ) from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(
            Message(
                "{0} is not valid TOML: {1}. Write each setting once, as name = value, with "
                'text in straight "quotes", a point for decimals, and true or false in lower case.',
                source,
                str(error),
            )
        ) from None
    except (OverflowError, ValueError):
        raise InputError(Message("{0} has a number with too many digits.", source)) from None


def _name_in(line: str) -> str:
    """The most dotted name on a line, be it a section's, a setting's or one in an inline table."""
    bare = re.sub(r"\"[^\"]*\"|'[^']*'", "x", line).partition("#")[0]
    return max(re.split(r"[=,\[\]{}]", bare), key=lambda part: part.count("."))


def _of_sane_size(value: Any, depth: int) -> Any:
    if isinstance(value, dict | list):
        if not depth:
            raise RecursionError
        for each in value.values() if isinstance(value, dict) else value:
            _of_sane_size(each, depth - 1)
    elif isinstance(value, int) and abs(value) > _LARGEST_INTEGER:
        raise OverflowError
    return value


def parse(text: str, source: str, rules: Rules = no_rules) -> Settings:
    return checked(parse_toml(text, source), source, text, rules)


def checked(given: dict, source: str, text: str = "", rules: Rules = no_rules) -> Settings:
    """Settings that the board will take, with every default spelt out, or else a SiteError.

    It has all the site's faults, and those that the further `rules` find.
    """
    faults: list[InputError] = []
    given = _tidy({key: value for key, value in given.items() if key != DERIVED}, "", faults)
    if (version := section_at(given, "site").get("format")) in range(FORMAT + 1, 1000):
        template = "{0} {1} is from a newer flocdose. Upgrade it."
        refuse([fault("site.format", template, version)], source, text)
    spelt = set(flatten(given))
    given = us_units.converted(given, faults)
    if board := _board(section_at(given, "site"), faults):
        faults += terminals.to_pins(given, board)
    settings = cast(Settings, resolve(given, faults))
    faults += [*consistency.faults(settings), *zones.faults(settings)]
    faults += hardware.faults(settings, board) if board else ()
    probe_bus = _probe_bus(settings, faults)
    refuse((_as_spelt(each, spelt) for each in [*faults, *rules(settings)]), source, text)
    assert board  # or its name was a fault
    if probe_bus:
        settings.setdefault("derived", {})["probe_bus"] = probe_bus
    hardware.add_derived(settings, board)
    zones.add_offsets(settings)
    panel.add_derived(settings)
    return settings


def _board(site: dict, faults: list[InputError]) -> boards.BoardType | None:
    if isinstance(name := site.get("board"), str) and name != BLANK:
        try:
            board = boards.load(name)
        except InputError:
            faults.append(fault("site.board", "{0} must be one of {1}.", ", ".join(boards.names())))
        else:
            site["board"] = board.name
            return board
    return None


def _probe_bus(settings: Settings, faults: list[InputError]) -> object:
    """What the board polls, once every setting that it depends on is known."""
    kinds = [spec["kind"] for spec in (settings["flow"], *settings["inputs"].values())]
    on_bus = [settings.get("probe_bus", {}), *modbus_plan.inputs(settings).values()]
    if known(*kinds, *(value for section in on_bus for value in section.values())):
        try:
            return modbus_plan.plan(settings)
        except InputError as error:
            faults.append(error)
    return None


def _as_spelt(found: InputError, spelt: set[str]) -> InputError:
    """A fault in a setting that was given by its US name goes by that name."""
    path, _, key = (found.field or "").rpartition(".")
    message = found.args[0]
    for name in us_units.names_for(key):
        if f"{path}.{name}" in spelt:
            return fault(f"{path}.{name}", message.template, *message.values[1:])
    return found


def _tidy(section: dict, path: str, faults: list[InputError]) -> dict:
    """Letter case and stray spaces mean nothing in a key or a choice, nor does the .0 of 30.0."""
    fields = {field.key: field for field in SECTIONS.get(title_of(path), ())}
    tidied: dict[str, Any] = {}
    for spelt, value in section.items():
        key = spelt.strip().lower()
        place = f"{path}.{key}".lstrip(".")
        if key in tidied:
            faults.append(fault(place, "{0} is given twice. Remove one."))
        _, kind, bounds, *_ = fields.get(key, (key, "", ()))
        if isinstance(value, dict):
            value = _tidy(value, place, faults)
        elif isinstance(value, str) and kind == "choice":
            value = {str(each).lower(): each for each in bounds}.get(value.strip().lower(), value)
        elif isinstance(value, str) and key == "output":
            value = value.strip().lower()
        elif key == "code" and type(value) is int:
            value = str(value)
        elif isinstance(value, float) and kind in ("whole", "choice", "pin") and value.is_integer():
            value = int(value)
        tidied[key] = value
    return tidied


def flatten(settings: Mapping[str, Any]) -> dict[str, Any]:
    return {
        f"{path}.{key}": value
        for path, section in sections(settings)
        for key, value in section.items()
    }


def to_toml(settings: Settings) -> str:
    import tomlkit

    return "\n".join(
        f"[{path}]\n{tomlkit.dumps(section)}"
        for path, section in sections(terminals.named(settings))
        if section or path in OPTIONAL
    )


def check_fit(settings: Settings, table: Table) -> None:
    """Refuse a table that a board with these settings would refuse."""
    try:
        check_table(settings, table)
    except Refused as error:
        raise from_firmware(error, Units.of(settings)) from None
