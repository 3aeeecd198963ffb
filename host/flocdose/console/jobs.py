"""A long job. It belongs to the console, so every browser sees it and a reload loses nothing."""

import logging
import threading
from collections.abc import Callable
from typing import Any

from flocdose.errors import InputError, LinkError
from flocdose.progress import Progress


class Job:
    def __init__(self) -> None:
        self.running, self.done = False, 0.0
        self.version = 0  # rises with each run
        self.result: Any = None
        self.error: Exception | None = None

    def start(self, work: Callable[[Progress], Any]) -> None:
        """In another thread. A second tap, while it runs, starts no second run."""
        if not self.running:
            self.restart(work)

    def restart(self, work: Callable[[Progress], Any]) -> None:
        """For a new file or a new choice. The outcome of a run under way is dropped."""

        def run() -> None:
            result = error = None
            try:
                result = work(self._progress)
            except Exception as raised:
                log_unexpected(error := raised)
            if self.version == version:
                self.result, self.error, self.running = result, error, False

        version = self._begin()
        threading.Thread(target=run, name="job", daemon=True).start()

    def run(self, work: Callable[[Progress], Any]) -> None:
        """In this thread, for a form that shows a refusal or asks a question itself."""
        self._begin()
        try:
            self.result = work(self._progress)
        except LinkError as error:  # which must be seen even if the form has been closed
            self.error = error
            raise
        finally:
            self.running = False

    def _begin(self) -> int:
        self.running, self.done, self.result, self.error = True, 0.0, None, None
        self.version += 1
        return self.version

    def _progress(self, done: float) -> None:
        self.done = done


def log_unexpected(error: Exception) -> None:
    """Pages show every error. Only a fault of the program's own needs its traceback kept."""
    if not isinstance(error, InputError | LinkError | OSError):
        logging.getLogger(__name__).error("A job failed", exc_info=error)
