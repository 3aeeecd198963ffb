"""The models that the console keeps, each in a folder that is named by its date.

Beside a model that was trained here are its report, its spreadsheets, and its verdict and recipe.
"""

import json
import shutil
from contextlib import suppress
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

from flocdose.message import worded

_DATED = "%Y%m%d-%H%M%S"
_ABOUT, _REPORT, _SHEETS = "about", "report.html", "sheets"
# A model's own file has its verdict only in words. This is how each level's begins.
_OPENINGS = {
    "The model is fit to dose,": "good",
    "The model is fit to dose only": "fair",
    "The model is not fit": "poor",
}


class Recipe(NamedTuple):
    """How to train a model again. The dicts are the fields of Source, ReadOptions and Options."""

    name: str
    sheets: list[str]
    source: dict[str, Any]
    reading: dict[str, Any]
    options: dict[str, Any]


class Kept(NamedTuple):
    path: Path
    unix_s: float
    output: str
    ranges: dict[str, tuple[float, float]]
    verdict: str  # in English, from the model's own file
    about: dict[str, Any]

    @property
    def recipe(self) -> Recipe | None:
        return Recipe(**self.about["recipe"]) if "recipe" in self.about else None

    @property
    def sheets(self) -> Path:
        return self.path.with_name(_SHEETS)

    @property
    def level(self) -> str:
        """Good, fair or poor, and empty for a model that has not been judged."""
        opening = (level for text, level in _OPENINGS.items() if self.verdict.startswith(text))
        return self.about.get("level") or next(opening, "")

    def sentences(self, language: str) -> list[str]:
        if "said" in self.about:
            return self.about["said"][language]["verdict"]
        first, stop, rest = self.verdict.partition(". ")
        return [worded(each, language) for each in (first + stop.strip(), rest) if each]

    def notes(self, language: str) -> list[str]:
        return self.about["said"][language]["notes"] if "said" in self.about else []

    def report(self) -> str:
        path = self.path.with_name(_REPORT)
        return path.read_text("utf-8") if path.exists() else ""


class Library:
    def __init__(self, folder: Path) -> None:
        self._folder = folder

    def paths(self) -> list[Path]:
        """The newest first."""
        return sorted(self._folder.glob("[0-9]*/*.json"), reverse=True)

    def models(self) -> list[Kept]:
        found = []
        for path in self.paths():
            with suppress(OSError, ValueError, LookupError, TypeError):  # not the console's own
                found.append(_read(path))
        return found

    def keep(
        self, path: Path, about: dict | None = None, recipe: Recipe | None = None, report: str = ""
    ) -> Path:
        """Copy in a model, with the sheets that lie beside it. One that is here already stays."""
        if not recipe:
            for kept in self.paths():
                if kept.read_bytes() == path.read_bytes():
                    return kept
        shutil.rmtree(scratch := self._folder / f"new-{path.parent.name}", ignore_errors=True)
        (scratch / _SHEETS).mkdir(parents=True)
        name = path.with_suffix(".json").name
        shutil.copy(path, scratch / name)
        if recipe:
            for sheet in recipe.sheets:
                shutil.copy(path.with_name(sheet), scratch / _SHEETS)
            text = json.dumps((about or {}) | {"recipe": recipe._asdict()}, indent=1)
            (scratch / _ABOUT).write_text(text, encoding="utf-8")
            (scratch / _REPORT).write_text(report, encoding="utf-8")
        when = datetime.now()
        while (folder := self._folder / when.strftime(_DATED)).exists():
            when += timedelta(seconds=1)
        return scratch.rename(folder) / name


def _read(path: Path) -> Kept:
    model, about = json.loads(path.read_bytes()), path.with_name(_ABOUT)
    return Kept(
        path,
        datetime.strptime(path.parent.name, _DATED).timestamp(),
        model["output"]["name"],
        {each["name"]: (each["low"], each["high"]) for each in model["inputs"]},
        str(model.get("scores", {}).get("verdict", "")),
        json.loads(about.read_bytes()) if about.exists() else {},
    )
