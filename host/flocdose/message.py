"""A message that is its English text, and that can be worded again for another reader.

    Message("{0} is 0 on every row. Check {1}.", column, Flag("--target"))

The catalogue has an entry for each sentence, with its fields numbered from {0} and with no format:
here "{0} is 0 on every row." and "Check {0}.". A value that is a Message is translated too. Any
other, such as a user's own text, stays as it is.
"""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, Self

from flocdose.language import translate

Labels = Mapping[str, str]  # a page's English label for each flag or command that it stands in for

_FIELD = re.compile(r"\{\d+(?:![rs])?(?::[^{}]*)?\}")
_BETWEEN_SENTENCES = re.compile(r"((?<=[.?]) +(?=[A-Z`{])|\s*\n\s*|^ +| +$)")


class Message(str):
    """Adding text to it, or taking `str` of it, gives a Message. An f-string gives plain text."""

    template: str
    values: tuple[Any, ...]

    def __new__(cls, template: str, /, *values: Any) -> Self:
        message = super().__new__(cls, _filled(template, values))
        message.template, message.values = template, values
        return message

    def __reduce__(self) -> tuple[Any, ...]:
        return Message, (self.template, *self.values)

    def __str__(self) -> str:
        return self

    def __add__(self, other: str) -> "Message":
        return Message("{0}{1}", self, other)

    def __radd__(self, other: str) -> "Message":
        return Message("{0}{1}", other, self)


class Control(str):
    """What a person uses: text to type on the command line, and a field or a button on a page."""

    name: str


def flag(name: str, example: str = "") -> Control:
    """`flag("--settled", "COLUMN")` reads `--settled COLUMN` on the command line."""
    return _control(f"{name} {example}".strip(), name)


def command(name: str, arguments: str = "") -> Control:
    """Its label is under "flocdose NAME"."""
    return _control(f"`flocdose {name} {arguments}".strip() + "`", f"flocdose {name}")


def _control(text: str, name: str) -> Control:
    control = Control(text)
    control.name = name
    return control


def joined(parts: Iterable[str], between: str = " ") -> Message:
    """As `between.join(parts)`, leaving out the empty ones."""
    values = [part for part in parts if part]
    return Message(between.join(f"{{{i}}}" for i in range(len(values))), *values)


def worded(message: object, language: str = "en", labels: Labels | None = None) -> str:
    """A message or an error in `language`. Plain text is taken as a template with no values."""
    text = str(message)
    if not isinstance(text, Message):
        return "".join(translate(part, language) for part in _BETWEEN_SENTENCES.split(text))
    values = [_value(each, language, labels or {}) for each in text.values]
    return "".join(
        _filled(translate(msgid, language), [field.format(*values) for field in fields])
        for msgid, fields in _sentences(text.template)
    )


def controls_in(message: object) -> list[str]:
    """The names of the flags and commands that a message or an error mentions, in order."""
    text = str(message) if isinstance(message, Exception) else message
    if isinstance(text, Message):
        return [name for value in text.values for name in controls_in(value)]
    return [text.name] if isinstance(text, Control) else []


def msgids(template: str) -> list[str]:
    """The catalogue entries that a template needs."""
    return [msgid for msgid, _ in _sentences(template) if re.search("[A-Za-z]", msgid)]


def _filled(template: str, values: Sequence[Any]) -> str:
    return _FIELD.sub(lambda field: str.__str__(field[0].format(*values)), template)


def _sentences(template: str) -> Iterator[tuple[str, list[str]]]:
    for part in _BETWEEN_SENTENCES.split(template):
        first, *others = _FIELD.split(part)
        msgid = first + "".join(f"{{{i}}}{text}" for i, text in enumerate(others))
        yield msgid, _FIELD.findall(part)


def _value(value: Any, language: str, labels: Labels) -> Any:
    if isinstance(value, Control) and value.name in labels:
        return f"\u201c{translate(labels[value.name], language)}\u201d"
    return worded(value, language, labels) if isinstance(value, Message | Exception) else value
