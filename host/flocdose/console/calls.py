"""Decides what the people on call should be told, from the board's status as time passes."""

from dataclasses import dataclass
from enum import Enum

from flocboard.contract.status import Status

BOARD = ""  # the subject of news about the link itself; any other subject is an alarm's name
LOST_S = 20  # longer than a restart or a reseated cable
BURST, REFILL_S = 6, 600  # a subject may make this much news at once, then one in each interval


class State(Enum):
    CALLING = "calling"
    PASSED = "passed"  # its cause has gone, and nobody has acknowledged it
    ANSWERED = "answered"  # acknowledged, and its cause remains
    CLEARED = "cleared"


@dataclass(frozen=True)
class News:
    subject: str
    state: State
    skipped: int = 0  # changes since the last news of it, which were held back


@dataclass
class _Subject:
    state: State = State.CLEARED
    untold: int = 0
    rested_s: float = 0  # when its whole allowance is back


class Calls:
    def __init__(self) -> None:
        self._subjects: dict[str, _Subject] = {}

    def news(self, now_s: float, status: Status, silent_s: float) -> list[News]:
        """`status` is the last that was heard, `silent_s` ago."""
        self._note(BOARD, State.CALLING if silent_s >= LOST_S else State.CLEARED)
        calling, raised = status.get("calls", ()), status.get("alarms", ())
        for name in {*calling, *self._subjects} - {BOARD}:
            was = self._subjects.get(name, _Subject()).state
            if name in calling:
                # A cause that comes and goes within one call is no news after the first time.
                passed = was is State.PASSED or (was is State.CALLING and name not in raised)
                self._note(name, State.PASSED if passed else State.CALLING)
            elif was is not State.CLEARED:
                self._note(name, State.ANSWERED if name in raised else State.CLEARED)

        news = []
        for name, subject in sorted(self._subjects.items()):
            if subject.untold and subject.rested_s - now_s <= (BURST - 1) * REFILL_S:
                news.append(News(name, subject.state, subject.untold - 1))
                subject.untold, subject.rested_s = 0, max(subject.rested_s, now_s) + REFILL_S
        return news

    def standing(self) -> list[News]:
        """The calls that nobody has answered, for someone who has only now been added."""
        return [
            News(name, subject.state)
            for name, subject in sorted(self._subjects.items())
            if subject.state in (State.CALLING, State.PASSED)
        ]

    def _note(self, name: str, state: State) -> None:
        subject = self._subjects.setdefault(name, _Subject())
        if state is not subject.state:
            subject.state = state
            subject.untold += 1
