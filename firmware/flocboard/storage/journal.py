"""The board's logs: JSON lines in numbered files, of which the oldest is dropped first.

A line is a row of values, or an object that names the columns of the rows after it.
"""

import json

from flocboard.compat import const

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.clock import Clock
    from flocboard.storage.folder import Folder

FORMAT = 1
# The rows in a file, and the files that are kept.
LOGS = {
    "events": (200, 6),
    "changes": (100, 6),
    "history": (96, 32),
    "jars": (100, 6),
    "days": (32, 18),
}
_MOST_WAITING = const(40)
_MOST_UNLOGGED = const(150)  # more rows than any one change of settings makes
_RESERVE_BYTES = const(260_000)  # for an install, or a new table, and for the open logs to grow


def short(value: "Any") -> "Any":
    """A float in five digits, which is more than any probe gives and keeps lines short."""
    return float(f"{value:.5g}") if isinstance(value, float) else value


def _make_room(files: "Folder") -> None:
    """A small flash keeps less history, since the days' log has the totals."""
    for name in files.names("history-")[:-2]:
        if files.has_room(_RESERVE_BYTES):
            return
        files.remove(name)


def _line(row: list) -> str:
    return json.dumps(row, separators=(",", ":")) + "\n"


class Log:
    def __init__(self, files: "Folder", name: str) -> None:
        self._files, self._prefix = files, name + "-"
        self._most_rows, self._most_files = LOGS[name]
        self._columns: tuple | None = None
        self._number = self._rows = 0
        self.last_at_boot = b""  # its last row
        names = files.names(self._prefix)
        if names:
            self._number = int(names[-1][len(self._prefix) : -4])
            with files.open(names[-1]) as file:
                for line in file:
                    if line.startswith(b"["):
                        self._rows, self.last_at_boot = self._rows + 1, line

    def append(self, columns: tuple, lines: list[str]) -> None:
        if self._rows >= self._most_rows:
            for name in self._files.names(self._prefix)[: 1 - self._most_files]:
                self._files.remove(name)
            _make_room(self._files)
            self._number, self._rows, self._columns = self._number + 1, 0, None
        with self._files.open(f"{self._prefix}{self._number:06d}.log", "ab") as file:
            if columns != self._columns:
                # The first newline ends any line that a power cut left unfinished on FAT.
                header = json.dumps({"format": FORMAT, "columns": columns})
                file.write(f"\n{header}\n".encode())
            for line in lines:
                file.write(line.encode())
        self._columns = columns
        self._rows += len(lines)


class Journal:
    """People's changes have a log of their own, so that no run of alarms can push them out."""

    _STAMP = ("time", "boot", "uptime_s")
    _COLUMNS = _STAMP + ("event", "detail", "origin", "setting", "old", "new")

    def __init__(self, files: "Folder", clock: "Clock", boot: int, unlogged: list[str]) -> None:
        """`unlogged` is a part of the state, so a change and its row are saved at one moment."""
        self._logs = {name: Log(files, name) for name in LOGS}
        self._clock, self._boot = clock, boot
        self._events: list[str] = []
        self._lost = 0
        self.unlogged = unlogged
        if unlogged and unlogged[-1].encode() == self._logs["changes"].last_at_boot:
            unlogged.clear()  # the power failed just after they were logged

    def _stamp(self, ago_s: int = 0) -> list:
        unix_s = self._clock.unix_s()
        return [unix_s and unix_s - ago_s, self._boot, self._clock.s - ago_s]

    def event(
        self,
        what: str,
        detail: str = "",
        old: float | None = None,
        new: float | None = None,
        ago_s: int = 0,
        origin: str | None = None,
        setting: str | None = None,
    ) -> None:
        """Note an event. It waits in memory for `flush`, so a control step never writes."""
        if len(self._events) < _MOST_WAITING:
            row = [what, detail[:120], origin, setting, short(old), short(new)]
            self._events.append(_line(self._stamp(ago_s) + row))
        else:
            self._lost += 1

    def change(
        self,
        what: str,
        detail: str,
        origin: str,
        setting: str | None = None,
        old: object = None,
        new: object = None,
    ) -> None:
        self.unlogged.append(_line(self._stamp() + [what, detail[:120], origin, setting, old, new]))
        del self.unlogged[:-_MOST_UNLOGGED]

    def flush(self) -> None:
        if self.unlogged:
            self._logs["changes"].append(self._COLUMNS, self.unlogged)
            self.unlogged.clear()
        if self._events:
            lost = self._stamp() + ["events lost", str(self._lost), None, None, None, None]
            self._logs["events"].append(
                self._COLUMNS, self._events + [_line(lost)] * bool(self._lost)
            )
            self._events, self._lost = [], 0

    def record(self, log: str, fields: list[tuple], ago_s: int = 0) -> None:
        columns = self._STAMP + tuple(name for name, _ in fields)
        self._logs[log].append(columns, [_line(self._stamp(ago_s) + [each for _, each in fields])])
