"""Answer the host's requests. The board speaks only when asked, one frame for one frame."""

import json

from flocboard.app import drop_used_modules
from flocboard.comms import frames
from flocboard.compat import const
from flocboard.errors import NeedsConfirming, Refused, Unsaved
from flocboard.model.table import TableError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.app import App
    from flocboard.drivers.interface import Stream

_WINDOW = const(1000)  # a sequence number up to this far ahead is new; any other is a stale repeat


class Link:
    def __init__(self, app: "App", port: "Stream") -> None:
        self._app, self._port = app, port
        self.verbs: dict = {}  # a simulator's own
        self._session: dict = {}
        self._verb = ""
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
            outcome, result = "ok", self._do(body)
        except NeedsConfirming as error:
            outcome, result = "confirm", error.args[0]
        except Refused as error:
            outcome, result = "refused", error.args[0]
        except TableError as error:
            outcome, result = "refused", f"The board rejected the table: {error}."
        except Unsaved as error:
            outcome, result = "failed", error.args[0]
        except OSError as error:
            outcome, result = "failed", f"Nothing was saved: the flash or a pin failed ({error})."
        except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
            outcome, result = "refused", f"The board could not use the request: {error}."
        return (outcome + " " + json.dumps(result, separators=(",", ":"))).encode()

    def _do(self, body: bytes) -> "Any":
        verb, _, text = body.decode().partition(" ")
        arguments = json.loads(text) if text else {}
        app = self._app
        app.session = self._session
        if verb not in ("put", "status") and "upload" in self._session:
            self._session.pop("upload")[0].close()
        if verb != self._verb:
            self._verb = verb
            drop_used_modules()
        for feature in app.features.values():
            if verb in feature.VERBS:
                return getattr(feature, verb)(**arguments)
        return (self.verbs.get(verb) or _command(verb))(app, **arguments)


def _command(verb: str) -> "Any":
    from flocboard.requests import VERBS

    if verb not in VERBS:
        raise Refused(f"The board has no command {verb}, with this firmware and this site.")
    module, function = VERBS[verb].split(".")
    return getattr(__import__("flocboard.requests." + module, None, None, [function]), function)
