"""The frame of every report: one HTML file that needs no network and runs no script.

A report is a template under templates/ that extends page.html. Everything that it prints is
escaped, and its figures are images, so users' text stays text.
"""

from functools import cache
from math import floor, isfinite, log10
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from flocboard import VERSION

_SPELLINGS = {"ph": "pH"} | {name: name.upper() for name in ("do", "bod5", "cod", "pac", "uv254")}


def render(template: str, **values: Any) -> str:
    return _environment().get_template(template).render(**values)


def number(value: float | None, digits: int = 3) -> str:
    """A value to about `digits` significant figures, or a dash if there is none."""
    if value is None or not isfinite(value):
        return "-"
    if value == 0:
        return "0"
    if not 1e-5 <= abs(value) < 1e9:
        return f"{value:.{digits - 1}e}"
    rounded = float(f"{value:.{digits}g}")
    return f"{value:,.{max(0, digits - 1 - floor(log10(abs(rounded))))}f}"


def fixed(value: float | None, decimals: int = 2) -> str:
    """A value to a set number of decimals, or a dash if there is none."""
    return "-" if value is None or not isfinite(value) else f"{value:z,.{decimals}f}"


def spoken(name: str) -> str:
    """A quantity's name as a sentence would have it."""
    return _SPELLINGS.get(name, name)


def labelled(name: str, unit: str) -> str:
    """A quantity as an axis or a column heading names it."""
    return f"{spoken(name)} ({unit})" if unit and unit != spoken(name) else spoken(name)


@cache
def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("flocdose.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(number=number, fixed=fixed, spoken=spoken, count="{:,}".format)
    environment.globals.update(version=VERSION, labelled=labelled)
    return environment
