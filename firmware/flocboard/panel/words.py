"""The panel's words, which stay in a file so that they take no heap.

The host writes one file for each language. Its lines are sorted, and all of one length: a key,
then the text, each padded with spaces. A key is an English phrase, NAME + an input's or a pump's
name, or ALARM + a kind of alarm.
"""

from flocboard.compat import const
from flocboard.drivers.hd44780 import COLUMNS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

NAME, ALARM = "@", "!"
KEY_BYTES = 24
_LINE_BYTES = KEY_BYTES + COLUMNS + 1
_MOST_KEPT = const(28)


class Words:
    def __init__(self, board: "Any", language: str) -> None:
        self._board, self._language = board, language
        self._kept: dict[str, str] = {}

    def _find(self, key: str) -> str:
        """Empty if the file lacks it, or cannot be read."""
        if key not in self._kept:
            if len(self._kept) == _MOST_KEPT:
                self._kept = {}
            try:
                with self._board.open(("words", self._language)) as file:
                    self._kept[key] = _search(file, (key.encode() + b" " * KEY_BYTES)[:KEY_BYTES])
            except (OSError, ValueError):
                self._kept[key] = ""
        return self._kept[key]

    def say(self, phrase: str) -> str:
        """Write the phrase out in the call, which is how the host finds what to translate."""
        return self._find(phrase) or phrase

    def name(self, name: str) -> str:
        return self._find(NAME + name) or name

    def alarm(self, name: str) -> tuple[str, str]:
        """Its title, and the input or the pump that it is about where the title does not say."""
        title = self._find(ALARM + name)
        if title or "." not in name:
            return title or name, ""
        subject, kind = name.rsplit(".", 1)
        return self._find(ALARM + kind) or kind, self.name(subject)


def _search(file: "Any", key: bytes) -> str:
    low, high = 0, file.seek(0, 2) // _LINE_BYTES
    while low < high:
        middle = (low + high) // 2
        file.seek(middle * _LINE_BYTES)
        found = file.read(KEY_BYTES)
        if found == key:
            return file.read(COLUMNS).decode().rstrip()
        low, high = (middle + 1, high) if found < key else (low, middle)
    return ""
