"""What is wrong with a site: each fault names its setting, and all are reported together."""

import re
from collections.abc import Iterable
from itertools import islice
from typing import Any

from flocdose.errors import InputError
from flocdose.message import Message, flag, joined

# Stands in for a value that is blank or refused. Every comparison with it is false, so a rule that
# is written as "if this is wrong" says nothing about it, and the other rules still run.
UNKNOWN: Any = float("nan")
_MOST_FAULTS = 60


class SiteError(InputError):
    """Each of `faults` has its setting's dotted path as its `field`."""

    def __init__(self, message: str, faults: list[InputError]) -> None:
        super().__init__(message, faults[0].field)
        self.faults = faults


def fault(path: str, template: str, *values: Any) -> InputError:
    """{0} in the template is the setting, which a page shows by its label."""
    return InputError(Message(template, flag(path), *values), path)


def known(*values: Any) -> bool:
    return not any(value is UNKNOWN for value in values)


def refuse(faults: Iterable[InputError], source: str, text: str = "") -> None:
    """Raise the first fault of each setting, if there are any, in the order of the file's lines."""
    first: dict[str, InputError] = {}
    for each in islice(faults, _MOST_FAULTS):
        first.setdefault(each.field or "", each)
    if not first:
        return
    lines = _line_numbers(text)
    line_of = {path: lines.get(path) or lines.get(path.rpartition(".")[0], 0) for path in first}
    paths = sorted(first, key=line_of.__getitem__)
    said = [
        Message("{0}, line {1}: {2}", source, line_of[path], first[path])
        if line_of[path]
        else Message("{0}: {1}", source, first[path])
        for path in paths
    ]
    if len(said) > 1:
        said.insert(0, Message("There are {0} things to mend.", len(said)))
    raise SiteError(joined(said, "\n  "), [first[path] for path in paths])


def _line_numbers(text: str) -> dict[str, int]:
    """Of each section and each setting, by its dotted path."""
    numbers, section = {}, ""
    for number, line in enumerate(text.lower().splitlines(), 1):
        if header := re.match(r"\s*\[\s*([\w.]+)\s*\]", line):
            section = header[1]
            numbers[section] = number
        elif key := re.match(r"\s*(\w+)\s*=", line):
            numbers[f"{section}.{key[1]}".lstrip(".")] = number
    return numbers
