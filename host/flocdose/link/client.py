"""Requests to a running board, retried until it answers and never carried out twice."""

import json
import random
import time
import zlib
from base64 import b64decode, b64encode
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import TracebackType
from typing import Any, Self

from flocboard.comms import frames
from flocboard.contract.status import Status
from flocboard.quantities import EARLIEST_UNIX_S, LATEST_UNIX_S
from flocdose.errors import InputError, LinkError
from flocdose.errors import NeedsConfirming as NeedsConfirming
from flocdose.link.ports import find_port, open_port
from flocdose.message import Message, command
from flocdose.progress import Progress
from flocdose.refusals import error_of
from flocdose.units import Units

PATIENCE_S = 10.0  # long enough for a board that restarts when its port opens
_BUSY_PATIENCES = 4  # a board that has answered once may take longer, as over a flash erase
RESTART_S = 90  # the longest that a board may take to come back
_FIRST_WAIT_S = 0.25
_LONGEST_WAIT_S = 2.0
_PUT_BYTES = 96
_CHANGE_WITHIN_S = 10  # after which the board refuses it, as its sender may have given up


def crc_of(data: bytes) -> str:
    return f"{zlib.crc32(data):08x}"


def id_of(table: bytes) -> str:
    """A table ends in the CRC of the rest, so the CRC of the whole is the same for every table."""
    return crc_of(table[:-4])


def computer_time() -> int | None:
    """This computer's Unix time, or None if its clock cannot be right."""
    now_s = int(time.time())
    return now_s if EARLIEST_UNIX_S <= now_s <= LATEST_UNIX_S else None


def connect(port: str | None, patience_s: float = PATIENCE_S) -> "Client":
    """Open the named port, or the only board's, and shake hands."""
    name = find_port(port)
    stream = open_port(name)
    try:
        return Client(stream, name, patience_s)
    except BaseException:
        stream.close()
        raise


def reconnect(name: str) -> "Client":
    """Connect to a board that is restarting. Native USB has no port meanwhile."""
    give_up = time.monotonic() + RESTART_S
    while time.monotonic() < give_up:
        time.sleep(0.3)
        with suppress(LinkError):
            return connect(name)
    raise LinkError(
        Message("The board on {0} has not come back from its restart. Check the cable.", name)
    )


class Client:
    def __init__(
        self,
        stream: Any,
        name: str,
        patience_s: float = PATIENCE_S,
        now: Callable[[], int | None] = computer_time,
    ) -> None:
        """`stream` is an open pyserial port, or anything with its read, write and close.

        `now` gives the time that the board is offered.
        """
        self.name, self._now = name, now
        self._seen: int | None = None
        self._units = Units()  # in which refusals are worded
        self._stream, self._patience_s = stream, patience_s
        self._lines, self._wait_s = frames.Lines(), _FIRST_WAIT_S
        self._sequence = random.randrange(frames.SEQUENCES)
        self.offer_time()
        self._units = Units(self.hello.get("units", "metric"))
        # Earlier firmware can be backed up and upgraded, and that is all.
        self.outdated = "language" not in self.hello
        self._patience_s *= _BUSY_PATIENCES
        if self.hello["protocol"] != frames.PROTOCOL:
            raise LinkError(
                Message(
                    "The board on {0} runs firmware {1}, which speaks another protocol. Run {2}.",
                    name,
                    self.hello["firmware"],
                    command("install"),
                )
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, traceback: TracebackType | None
    ) -> None:
        self.close()

    def close(self) -> None:
        self._stream.close()

    def offer_time(self) -> None:
        """Shake hands, which can be repeated. The board decides whether to believe the time."""
        self.hello: dict[str, Any] = self.request("hello", time=self._now())
        self.clock_ahead_s = self.hello["time"] - time.time() if self.hello.get("time") else 0.0

    def request(self, verb: str, /, **arguments: Any) -> Any:
        text = json.dumps(arguments, separators=(",", ":"))
        body = f"{verb} {text}".encode() if arguments else verb.encode()
        if len(body) > frames.BODY_BYTES:
            raise InputError("That is too much for one request. Give fewer values.")
        mark, reply = self._exchange(body)
        while mark == frames.PART:
            mark, piece = self._exchange(b"more")
            reply = reply + piece if piece != b"restarted null" else piece
        outcome, _, payload = reply.partition(b" ")
        result = json.loads(payload)
        if outcome == b"ok":
            self._units = Units.of(result) if verb == "status" else self._units
            return result
        if outcome == b"restarted":
            raise LinkError(
                Message("The board on {0} restarted. Check {1}.", self.name, command("status"))
            )
        raise error_of(outcome.decode(), result, self._units)

    def status(self) -> Status:
        return self.request("status")

    @contextmanager
    def as_seen(self, revision: int | None) -> Iterator[None]:
        """The next change is refused if its subject has moved since the status of `revision`."""
        self._seen = revision
        try:
            yield
        finally:
            self._seen = None

    def revision_seen(self) -> int:
        """Of the status that the person saw, or else of the board as it is now."""
        self.require_current()
        return self.status()["revision"] if self._seen is None else self._seen

    def change(self, verb: str, seen: int | None = None, /, **arguments: Any) -> Any:
        """A request that changes something: soon or never, and only from the revision `seen`."""
        self.require_current()
        seen = self._seen if seen is None else seen
        result = self._send_change(verb, arguments if seen is None else arguments | {"seen": seen})
        self._seen = None  # or this job's next change would be refused on account of this one
        return result

    def _send_change(self, verb: str, arguments: dict) -> Any:
        within_s = round(_CHANGE_WITHIN_S * self.hello.get("speed", 1))  # a simulator's may be more
        return self.request(verb, until_s=self.status()["uptime_s"] + within_s, **arguments)

    def require_current(self) -> None:
        if self.outdated:
            raise InputError(
                Message(
                    "The board runs the older firmware {0}, which cannot do this. Run {1} first. "
                    "It keeps all that the board stores.",
                    self.hello["firmware"],
                    command("install"),
                )
            )

    def board_time(self) -> float:
        """Unix time by the board's clock, or by this computer's if the board has none."""
        return time.time() + self.clock_ahead_s

    def upload(self, name: str, data: bytes, progress: Progress | None = None) -> str:
        """Stage a "table", "settings" or "file" in the board's flash, and return its checksum."""
        for at in range(0, len(data) or 1, _PUT_BYTES):
            self.request("put", name=name, at=at, data=b64encode(data[at:][:_PUT_BYTES]).decode())
            if progress:
                progress(at / (len(data) or 1))
        return id_of(data) if name == "table" else crc_of(data)

    def download(
        self, name: str, size: int, progress: Progress | None = None, start: int = 0
    ) -> bytes:
        """A file's bytes from `start` up to `size`."""
        data = b""
        while (at := start + len(data)) < size:
            piece = b64decode(self.request("get", name=name, at=at))
            if not piece:
                raise LinkError(
                    Message("{0} changed on the board while it was read. Try again.", name)
                )
            data += piece
            if progress:
                progress(min(1.0, (start + len(data)) / size))
        return data[: size - start]

    def _exchange(self, body: bytes) -> tuple[bytes, bytes]:
        self._sequence = (self._sequence + 1) % frames.SEQUENCES
        # The first newline ends whatever noise the board has gathered.
        frame = b"\n" + frames.encode(frames.REQUEST, self._sequence, body)
        give_up, wait_s = time.monotonic() + self._patience_s, self._wait_s
        try:
            while time.monotonic() < give_up:
                self._stream.write(frame)
                sent = time.monotonic()
                if reply := self._await_reply(sent + wait_s):
                    # A repeat costs a slow board time, so allow it twice what it has just taken.
                    took_s = time.monotonic() - sent
                    self._wait_s = min(max(2 * took_s, _FIRST_WAIT_S), _LONGEST_WAIT_S)
                    return reply
                wait_s = min(1.5 * wait_s, _LONGEST_WAIT_S)
        except OSError as error:
            raise LinkError(
                Message("Lost {0} ({1}). Check the cable.", self.name, str(error))
            ) from None
        raise LinkError(
            Message(
                "No flocdose firmware answers on {0}. Check the port, or run {1}. "
                "If it was asked to change something, check {2}.",
                self.name,
                command("install"),
                command("status"),
            )
        )

    def _await_reply(self, deadline: float) -> tuple[bytes, bytes] | None:
        while True:
            while (line := self._lines.take()) is not None:
                frame = frames.decode(line)
                if frame and frame[0] != frames.REQUEST and frame[1] == self._sequence:
                    return frame[0], frame[2]
            if time.monotonic() >= deadline:
                return None
            self._lines.add(self._stream.read(self._stream.in_waiting or 1))
