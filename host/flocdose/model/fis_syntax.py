"""The syntax of a .fis file: its sections, entries and numbers, each with its line."""

import re
from dataclasses import dataclass, field

import numpy as np

_MEMBERSHIP = re.compile(r"'.*'\s*:\s*'(\w+)'\s*,\s*(\[.*\])")


class Unreadable(ValueError):
    """A fault in the file, which names its place."""


@dataclass
class Section:
    title: str
    lines: list[tuple[int, str]] = field(default_factory=list)
    entries: dict[str, tuple[int, str]] = field(default_factory=dict)

    def entry(self, key: str) -> tuple[int, str]:
        if key.lower() not in self.entries:
            raise Unreadable(f"[{self.title}] has no {key}")
        return self.entries[key.lower()]

    def text(self, key: str) -> str:
        return self.entry(key)[1].strip("'\"").strip()

    def count(self, key: str) -> int:
        return indexes_at(*self.entry(key), 1)[0]

    def memberships(self) -> list[tuple[int, str, str]]:
        """Each one's line, type and parameters."""
        found = []
        for k in range(self.count("NumMFs")):
            line, text = self.entry(f"MF{k + 1}")
            if not (match := _MEMBERSHIP.match(text)):
                raise Unreadable(f"line {line} should read MF{k + 1}='name':'type',[numbers]")
            found.append((line, match[1].lower(), match[2]))
        return found


class Sections(dict[str, Section]):
    def __missing__(self, title: str) -> Section:
        raise Unreadable(f"it has no [{title.capitalize()}] section")


def split_sections(lines: list[str]) -> Sections:
    sections = Sections()
    section = Section("")
    for number, line in enumerate(lines, 1):
        if not line or line[0] in "%#":
            continue
        if line[0] == "[" and line[-1] == "]":
            section = Section(line[1:-1].strip())
            if sections.setdefault(section.title.lower(), section) is not section:
                raise Unreadable(f"line {number} starts a second {line}")
            continue
        section.lines.append((number, line))
        key, equals, value = (part.strip() for part in line.partition("="))
        if equals and section.entries.setdefault(key.lower(), (number, value))[1] != value:
            raise Unreadable(f"line {number} gives {key} a second value")
    return sections


def numbers_at(line: int, text: str, count: int) -> list[float]:
    try:
        numbers = [float(word) for word in text.strip("[]; ").replace(",", " ").split()]
    except ValueError:
        numbers = []
    if len(numbers) != count or not (np.abs(numbers) < 1e50).all():
        raise Unreadable(f"line {line} needs {count} finite number(s) where it has {text[:60]}")
    return numbers


def indexes_at(line: int, text: str, count: int) -> list[int]:
    numbers = numbers_at(line, text, count)
    if not all(number.is_integer() for number in numbers):
        raise Unreadable(f"line {line} has a fraction (a hedge?) where a whole number belongs")
    return [int(number) for number in numbers]
