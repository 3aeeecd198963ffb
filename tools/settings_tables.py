"""The manual's tables of settings, which tools/write_docs.py puts into their page."""

import json
from collections.abc import Iterator, Sequence

from flocdose.site import meanings, schema, us_units
from flocdose.site.schema import Setting

Table = tuple[str, list[list[object]]]  # its headings, and its rows
_VALUES = {"flag": "true, false", "points": "pairs", "pin": "terminal", "channel": "terminal"}


def settings() -> Iterator[str | Table]:
    explained: dict[tuple[Setting, str], str] = {}
    for title, fields in schema.SECTIONS.items():
        path = f"pumps.NAME.{title}" if title in schema.UNDER_PUMP else title
        path += ".NAME" * (title in schema.NAMED)
        rows: list[list[object]] = []
        repeated: dict[str, list[str]] = {}
        for each in fields:
            meaning = meanings.KEYS[title][each.key]
            if (first := explained.setdefault((each, meaning), path)) == path:
                rows.append(_row(each, meaning, fields))
            else:
                repeated.setdefault(first, []).append(f"`{each.key}`")
        also = "".join(f" As under `[{at}]`: {', '.join(keys)}." for at, keys in repeated.items())
        yield f"## [{path}]\n\n{meanings.SECTIONS[title]}{also}\n"
        if rows:
            yield "Setting, Values, Meaning", rows


def _row(setting: Setting, meaning: str, section: Sequence[Setting]) -> list[object]:
    names = " or ".join(f"`{key}`" for key in (setting.key, *us_units.names_for(setting.key)))
    if setting.default == schema.REQUIRED:
        names = f"**{names}**"
    if setting.kind == "choice":
        values = ", ".join(map(str, setting.bounds))
    elif setting.kind in ("number", "whole"):
        values = "{:.10g}\u2013{:.10g}".format(*setting.bounds)
    else:
        values = _VALUES.get(setting.kind, setting.kind)
    if setting.default not in (None, schema.REQUIRED):
        values += f" (`{json.dumps(setting.default)}`)"
    return [names, values, _only_for(setting, section) + meaning]


def _only_for(setting: Setting, section: Sequence[Setting]) -> str:
    if not setting.when or setting.when[0] == "enabled":
        return ""
    key, *values = setting.when
    others = [v for each in section if each.key == key for v in each.bounds if v not in values]
    return (
        f"*Not {', '.join(others)}:* " if len(others) < len(values) else f"*{', '.join(values)}:* "
    )
