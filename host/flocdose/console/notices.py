"""Decides when the board's notices go out: in one message, and at most once a day."""

import json
import logging
from contextlib import suppress
from pathlib import Path

from flocdose.saving import save

DAY_S = 86400
REMINDER_S = 7 * DAY_S  # for notices that have been sent, and still stand


class Notices:
    """It keeps the last message's time in a file, so that a restart sends no second one."""

    def __init__(self, path: Path) -> None:
        self._path, self._sent_s = path, 0.0
        self._told: set[str] = set()
        with suppress(OSError, ValueError, LookupError, TypeError):  # which costs one message
            kept = json.loads(path.read_bytes())
            self._sent_s, self._told = float(kept["sent_unix_s"]), set(kept["told"])

    def due(self, unix_s: float, standing: list[str]) -> list[str]:
        """Those to send now, the new ones first. They then count as sent."""
        still_standing = self._told.intersection(standing)
        waited_s = abs(unix_s - self._sent_s)  # a clock that was wrong must not silence it for long
        new = still_standing != set(standing)
        if standing and waited_s >= (DAY_S if new else REMINDER_S):
            self._keep(unix_s, set(standing))
            return sorted(standing, key=lambda name: name in still_standing)
        if still_standing != self._told:  # so that one which comes back is new again
            self._keep(self._sent_s, still_standing)
        return []

    def _keep(self, sent_s: float, told: set[str]) -> None:
        self._sent_s, self._told = sent_s, told
        try:
            save(self._path, json.dumps({"sent_unix_s": sent_s, "told": sorted(told)}))
        except OSError as error:
            logging.getLogger(__name__).warning("%s cannot be saved: %s", self._path, error)
