"""The one way in which a page changes the board.

A change names the revision that the person saw, so the board refuses it if someone else has changed
the same thing since. It is sent only to a board that has just answered, and with a deadline, so it
cannot wait in a cable and happen later.
"""

import math
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property, partial
from typing import Any

from flocdose.console.board import NOT_SENT, Board, Send, Shared
from flocdose.errors import InputError, LinkError
from flocdose.jobs.confirming import unconfirmed
from flocdose.link.client import Client
from flocdose.message import Message

DEADLINE_S = 5
_UNKNOWN = Message(
    "The board went silent just as this was sent, so it may have it. Try again when it is back: "
    "it will not be entered twice."
)


class Cancelled(InputError):
    """The person has closed the form."""


class Attempt:
    def __init__(self, board: Board, seen: int | None, yeses: int = 0) -> None:
        """The person has agreed to the first `yeses` warnings that the job gives."""
        self.seen = seen
        self.sent = False  # whether the board has, or may have, made a change
        self._board, self._yeses = board, yeses
        self._cancelled = threading.Event()

    @cached_property
    def client(self) -> Client:
        return _AttemptsClient(self._board.client(), self)

    def confirm(self, warning: str) -> None:
        self._yeses -= 1
        if self._yeses < 0:
            unconfirmed(warning)

    def cancel(self) -> None:
        self._cancelled.set()

    def begin(self) -> None:
        """Call this just before a change. From here on it is too late to cancel."""
        self.stop_if_cancelled()
        self.sent = True

    def stop_if_cancelled(self) -> None:
        if self._cancelled.is_set():
            raise Cancelled(Message("Cancelled."))


class _AttemptsClient(Shared):
    def __init__(self, shared: Shared, attempt: Attempt) -> None:
        vars(self).update(vars(shared))
        self._attempt, self._seen = attempt, attempt.seen

    def request(self, verb: str, /, **arguments: Any) -> Any:
        self._attempt.stop_if_cancelled()
        with self._explaining_silence():
            return super().request(verb, **arguments)

    def _send_change(self, verb: str, arguments: dict) -> Any:
        with self._explaining_silence():
            return self._turn(partial(self._change_at_once, verb, arguments))

    def _change_at_once(self, verb: str, arguments: dict, send: Send) -> Any:
        speed = self.hello.get("speed", 1)  # of a simulator's clock
        until_s = send("status", {})["uptime_s"] + math.ceil(DEADLINE_S * speed)
        attempt, sent_before = self._attempt, self._attempt.sent
        attempt.begin()
        try:
            reply = send(verb, arguments | {"until_s": until_s})
        except InputError:
            attempt.sent = sent_before
            raise
        with suppress(LinkError):
            send("status", {})  # so that the next form opens on the result
        return reply

    @contextmanager
    def _explaining_silence(self) -> Iterator[None]:
        try:
            yield
        except LinkError as error:
            raise LinkError(_UNKNOWN if self._attempt.sent else NOT_SENT) from error
