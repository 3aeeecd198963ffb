"""The boards that the firmware runs on, each described by one file."""

import tomllib
from dataclasses import dataclass
from typing import Any

from flocdose.errors import InputError
from flocdose.paths import BOARDS


@dataclass(frozen=True)
class BoardType:
    name: str
    title: str
    platform: str
    architecture: str
    pins: dict[str, Any]
    adc: dict[str, float]
    suggested: dict[str, int]


def names() -> list[str]:
    return sorted(path.stem for path in BOARDS.glob("*.toml"))


def load(name: str) -> BoardType:
    """The board of that name, or the only one whose name starts so: esp32 is esp32-devkit."""
    wanted = name.strip().lower().replace("_", "-")
    matches = [each for each in names() if wanted in (each, each.split("-")[0])]
    if len(matches) != 1:
        raise InputError(f"There is no board {name!r}. Choose from {', '.join(names())}.")
    path = BOARDS / f"{matches[0]}.toml"
    return BoardType(name=path.stem, **tomllib.loads(path.read_text(encoding="utf-8")))
