"""Remote alarms: words the news of each call, and posts it to everyone on the list."""

import json
import logging
import threading
import time
from pathlib import Path

from flocdose.console.archive import Archive
from flocdose.console.board import Board
from flocdose.console.calls import BOARD, Calls, News, State
from flocdose.console.formats import Formats
from flocdose.console.recipients import Message, Recipient
from flocdose.console.words import later, words_in
from flocdose.errors import InputError
from flocdose.saving import replacing
from flocdose.words.advice import words as alarm_words

_LOOK_S = 1.0
_MOST_RECIPIENTS = 20
_TITLES = {
    State.CALLING: later("CALL: {alarm}"),
    State.PASSED: later("Gone, but not acknowledged: {alarm}"),
    State.ANSWERED: later("Acknowledged, and still there: {alarm}"),
    State.CLEARED: later("Cleared: {alarm}"),
}


class Notifier:
    def __init__(self, board: Board, archive: Archive, path: Path) -> None:
        self._board, self._archive, self._path, self._calls = board, archive, path, Calls()
        self._lock, self._stopping = threading.Lock(), threading.Event()
        self.recipients = self._stored()

    def start(self) -> None:
        threading.Thread(target=self._watch, name="notifier", daemon=True).start()

    def stop(self) -> None:
        self._stopping.set()
        for recipient in self.recipients:
            recipient.close()

    def add(self, name: str, address: str) -> None:
        with self._lock:
            if any(each.address == address for each in self.recipients):
                raise InputError(later("That address is on the list already."), "address")
            if len(self.recipients) >= _MOST_RECIPIENTS:
                raise InputError(later("The list is full. Remove someone first."))
            recipient = Recipient(name, address)
            self._store([*self.recipients, recipient])
            if news := self._calls.standing():
                recipient.post(self._message(news))

    def remove(self, recipient: Recipient) -> None:
        with self._lock:
            self._store([each for each in self.recipients if each is not recipient])
            recipient.close()

    def test(self, recipient: Recipient) -> bool:
        _ = words_in(self._board.status.get("language", "en"))
        body = _("This is a test. The plant's calls will reach you this way.")
        return recipient.send(Message(self._titled(_("Test")), self._titled(body)))

    def _watch(self) -> None:
        while not self._stopping.wait(_LOOK_S):
            try:
                with self._lock:
                    board = self._board
                    if news := self._calls.news(time.monotonic(), board.status, board.silent_s):
                        for recipient in self.recipients:
                            recipient.post(self._message(news))
            except Exception:  # nothing may end this thread
                logging.getLogger(__name__).exception("A call could not be sent")

    def _message(self, news: list[News]) -> Message:
        status = self._board.status
        shown = Formats(status.get("language", "en"), self._archive.settings)
        when = shown.moment(time.time(), "d MMM HH:mm zzz")
        news = sorted(news, key=lambda each: each.state is not State.CALLING)
        worded = [_worded(each, shown) for each in news]
        # Some services have no titles, so the body says everything.
        body = "\n".join([self._titled(when), *(". ".join(filter(None, each)) for each in worded)])
        return Message(self._titled(worded[0][0]), body, news[0].state is State.CALLING)

    def _titled(self, text: str) -> str:
        status = self._board.status
        _ = words_in(status.get("language", "en"))
        mark = f"[{_('SIMULATED')}] " if status.get("simulated") else ""
        return f"{mark}{status.get('plant') or 'flocdose'}: {text}"

    def _stored(self) -> list[Recipient]:
        if not self._path.exists():
            return []
        try:
            stored = json.loads(self._path.read_bytes())
            return [Recipient(each["name"], each["address"]) for each in stored]
        except (ValueError, LookupError, TypeError):  # whose text may quote an address
            raise InputError(
                f"{self._path} is not a list of names and whole Apprise addresses. Mend it, or "
                "remove it and enter them again."
            ) from None

    def _store(self, recipients: list[Recipient]) -> None:
        stored = [{"name": each.name, "address": each.address} for each in recipients]
        with replacing(self._path) as scratch:
            scratch.touch(mode=0o600)
            scratch.write_text(json.dumps(stored, indent=1), encoding="utf-8")
        self.recipients = recipients


def _worded(news: News, shown: Formats) -> tuple[str, str]:
    """A headline, and what else there is to say."""
    _, more = words_in(shown.language), []
    if news.subject != BOARD:
        alarm = alarm_words(news.subject, shown.language)
        title = _(_TITLES[news.state], alarm=f"{shown.alarm(news.subject)} [{news.subject}]")
        if news.state is State.CALLING:
            more = [alarm.meaning, alarm.action]
    elif news.state is State.CALLING:
        title = _("CALL: the board is lost")
        more = [
            _(
                "It does not answer the console, so no alarm can reach you. Check its power and "
                "cable."
            )
        ]
    else:
        title = _("Cleared: the board answers again")
    if news.skipped:
        more.append(_("Changes since the last message: {count}.", count=news.skipped + 1))
    return title, " ".join(more)
