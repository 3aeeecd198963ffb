"""Answer the host's requests. The board speaks only when asked, one frame for one frame."""

import json

from flocboard import VERSION, frames, operations, rehearsal, telemetry, transfer, updates
from flocboard.app import MAINTENANCE
from flocboard.errors import NeedsConfirming, Refused, bounded
from flocboard.table import TableError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.app import App

_WINDOW = 1000  # a sequence number up to this far ahead is new; any other is a stale repeat


def _hello(app: "App", time: int | None = None) -> dict:
    if time is not None:
        app.set_time(int(bounded(time, 1.6e9, 4e9, "The time")))
    return {
        "protocol": frames.PROTOCOL,
        "firmware": VERSION,
        "platform": app.board.platform,
        "simulated": app.board.simulated,
    }


def _maintenance(app: "App") -> None:
    app.restart = MAINTENANCE


_VERBS: dict = {
    "hello": _hello,
    "status": telemetry.status,
    "mode": operations.set_mode,
    "ack": operations.acknowledge,
    "flow": operations.enter_flow,
    "value": operations.enter_value,
    "jar": operations.add_jar,
    "jar_clear": operations.clear_jars,
    "hold": operations.hold_probe,
    "sample": operations.sample_probe,
    "calibrate": operations.calibrate,
    "drawdown": operations.drawdown,
    "apply": updates.apply,
    "rollback": updates.rollback,
    "list": transfer.listing,
    "get": transfer.get,
    "keep": transfer.keep,
    "restore": transfer.restore,
    "replay_start": rehearsal.start,
    "replay": rehearsal.run,
    "replay_end": rehearsal.end,
    "maintenance": _maintenance,
}


class Link:
    def __init__(self, app: "App", port: "Any") -> None:
        self._app, self._port = app, port
        self.verbs = _VERBS
        self._lines = frames.Lines()
        self._upload = transfer.Upload()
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
            outcome, result = "ok", self._do(body)
        except NeedsConfirming as error:
            outcome, result = "confirm", error.args[0]
        except Refused as error:
            outcome, result = "refused", error.args[0]
        except TableError as error:
            outcome, result = "refused", f"The board rejected the table: {error}."
        except OSError as error:
            outcome, result = "failed", f"The board's flash or a pin failed: {error}."
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
            outcome, result = "refused", f"The board could not use the request: {error}."
        return (outcome + " " + json.dumps(result, separators=(",", ":"))).encode()

    def _do(self, body: bytes) -> "Any":
        verb, _, text = body.decode().partition(" ")
        arguments = json.loads(text) if text else {}
        if verb == "put":
            return self._upload.put(self._app, **arguments)
        self._upload.finish()
        if verb not in self.verbs:
            raise Refused(f"This firmware has no command {verb}. Run `flocdose install`.")
        return self.verbs[verb](self._app, **arguments)
