"""Answer the host's requests. The board speaks only when asked, one frame for one frame."""

import json

from flocboard.comms import frames
from flocboard.compat import const
from flocboard.errors import Refused, Unsaved, bounded
from flocboard.model.table import TableError
from flocboard.requests.request import Request
from flocboard.requests.transfer import end_upload
from flocboard.requests.verbs import function_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.contract.status import Refusal
    from flocboard.drivers.interface import Stream
    from flocboard.station.station import Station

_WINDOW = const(1000)  # a sequence number up to this far ahead is new; any other is a stale repeat


class Link:
    def __init__(self, station: "Station", port: "Stream") -> None:
        self._station, self._port = station, port
        self.verbs: dict = {}  # a simulator's own
        self._session: dict = {}
        self._lines = frames.Lines()
        self._sequence: int | None = None
        self._greeting = self._request = self._reply = self._unsent = b""

    def poll(self) -> None:
        lines = self._lines
        if b"\n" not in lines.pending:
            lines.add(self._port.read(frames.LONGEST + 1))
        for _ in range(8):  # skipping noise is cheap, but a request ends the pass
            line = lines.take()
            if line is None or (line and self._receive(line)):
                return

    def _receive(self, line: bytes) -> bool:
        frame = frames.decode(line)
        if not frame or frame[0] != frames.REQUEST:
            return False
        _, sequence, body = frame
        if line != self._request:  # the same one again is a retry, answered but not done twice
            if body.startswith(b"hello") and line != self._greeting:
                self._greeting = line
            elif self._sequence is None:
                self._port.write(frames.encode(frames.REPLY, sequence, b"restarted null"))
                return True
            elif not 0 < (sequence - self._sequence) % frames.SEQUENCES <= _WINDOW:
                return False
            text = self._unsent if body == b"more" else self._answer(body)
            self._unsent = text[frames.BODY_BYTES :]
            mark = frames.PART if self._unsent else frames.REPLY
            self._reply = frames.encode(mark, sequence, text[: frames.BODY_BYTES])
            self._sequence, self._request = sequence, line
        self._port.write(self._reply)
        return True

    def _answer(self, body: bytes) -> bytes:
        try:
            return _reply("ok", self._do(body))
        except Refused as error:
            refusal = error
        except TableError as error:
            refusal = Refused("bad_table", detail=str(error))
        except OSError as error:
            refusal = Unsaved("nothing_saved", detail=str(error))
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
            refusal = Refused("bad_request", detail=str(error))
        value: Refusal = {"code": refusal.code, "field": refusal.field, "values": refusal.values}
        return _reply(refusal.OUTCOME, value)

    def _do(self, body: bytes) -> "Any":
        verb, _, text = body.decode().partition(" ")
        station, arguments = self._station, json.loads(text) if text else {}
        if verb not in ("put", "status"):
            end_upload(self._session)
        # A request may have waited in a cable or a driver, long after its sender gave up.
        if station.clock.s > bounded(arguments.pop("until_s", 1e10), 0, 1e10, "until_s", "s"):
            raise Refused("too_late")
        sure, seen = bool(arguments.pop("sure", False)), arguments.pop("seen", None)
        request = Request(station, "usb", sure, seen, self._session)
        return (self.verbs.get(verb) or function_of(station, verb))(request, **arguments)


def _reply(outcome: str, value: object) -> bytes:
    return (outcome + " " + json.dumps(value, separators=(",", ":"))).encode()
