"""The Modbus devices that a site can name, each described by one file in modbus_presets."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

_PRESETS = Path(__file__).with_name("modbus_presets")


@dataclass(frozen=True)
class Device:
    title: str
    baud: int  # as it is sold
    readings: dict[str, dict[str, Any]]  # by quantity: a site file's keys, for its standard unit
    blocks: Sequence[Sequence[int]] = ()


@cache
def names() -> tuple[str, ...]:
    return tuple(sorted(path.stem for path in _PRESETS.glob("*.toml")))


@cache
def load(name: str) -> Device:
    """A key at the top of the file, such as `status_register`, holds for all its readings."""
    shared = tomllib.loads((_PRESETS / f"{name}.toml").read_text(encoding="utf-8"))
    title, baud, readings = shared.pop("title"), shared.pop("baud"), shared.pop("readings")
    blocks = shared.pop("blocks", ())
    return Device(title, baud, {name: shared | own for name, own in readings.items()}, blocks)
