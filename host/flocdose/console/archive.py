"""A copy of what the board stores. The serial link is slow, so only what is new is fetched."""

import threading
import time
from contextlib import suppress
from pathlib import Path

from flocdose.console.board import Board
from flocdose.console.jobs import log_unexpected
from flocdose.errors import InputError
from flocdose.jobs import backups
from flocdose.jobs.backups import Backup
from flocdose.ledger.month import months
from flocdose.link.updating import read_settings
from flocdose.logbook.logs import Row, timed_rows
from flocdose.saving import free_name

_REFRESH_S = 300
_RETRY_S = 2
_SET_ASIDE = "flocdose-*.zip"
_SHOWN_LOGS = ("history", "events", "jars")


class Archive:
    def __init__(self, board: Board, path: Path) -> None:
        self.backup: Backup | None = None
        self.settings: dict | None = None
        self.rows: dict[str, list[Row]] = {log: [] for log in _SHOWN_LOGS}
        self.months: list[str] = []  # those that can be reported on
        self.version = 0  # rises whenever the rows change
        self.done: float | None = None  # of a download that is under way
        self._board, self._path = board, path
        self._wanted, self._turn = threading.Event(), threading.Lock()
        self._stopping = False
        with suppress(OSError, InputError):  # the board has it all
            self._show(backups.load(path))

    def start(self) -> None:
        self.refresh_soon()
        threading.Thread(target=self._follow, name="archive", daemon=True).start()

    def stop(self) -> None:
        self._stopping = True
        self._wanted.set()

    def refresh_soon(self) -> None:
        self._wanted.set()

    def refresh(self) -> Backup:
        """The board's files as of now."""
        with self._turn:
            client, known = self._board.client(), self.backup
            self.settings = read_settings(client)  # first, since the logs may take minutes
            try:
                backup = backups.take(client, lambda done: setattr(self, "done", done), known=known)
            finally:
                self.done = None
            if known and known.files == backup.files:
                self.backup = backup
            else:
                self.keep(backup)
            return backup

    def latest(self) -> Backup:
        """As of now, or as they were last seen if the board is away."""
        return self.backup if self.backup and not self._board.live else self.refresh()

    def earlier(self) -> Path | None:
        """The last copy of the board that the present one has replaced."""
        copies = self._path.parent.glob(_SET_ASIDE)
        return max(copies, key=lambda path: path.stat().st_mtime, default=None)

    def keep(self, backup: Backup) -> None:
        """A spare board must not cost the only copy of the one that has died."""
        known, path = self.backup, self._path
        with suppress(OSError):  # a full disk costs only a longer download next time
            if known and known.settings and path.exists() and not _continues(backup, known):
                name = backups.default_name(known, path.stat().st_mtime)
                path.rename(free_name(path.with_name(name)))
            backups.save(backup, path)
        self._show(backup)

    def _show(self, backup: Backup) -> None:
        self.backup, self.rows = backup, {log: timed_rows(backup, log) for log in _SHOWN_LOGS}
        self.settings, self.months = backup.settings, months(backup)
        self.version += 1

    def _follow(self) -> None:
        while not self._stopping:
            self._wanted.clear()
            try:
                self.refresh()
            except Exception as error:
                log_unexpected(error)
                time.sleep(_RETRY_S)
            else:
                self._wanted.wait(_REFRESH_S)


def _continues(backup: Backup, known: Backup) -> bool:
    """Whether its files are the known ones, grown. The oldest of a log may have gone."""
    logs = [name for name in known.files if name.endswith(".log") and name in backup.files]
    return bool(logs) and all(backup.files[name].startswith(known.files[name]) for name in logs)
