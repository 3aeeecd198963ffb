"""An alarm, an input or a pump in an operator's words."""

from typing import NamedTuple

from flocdose.message import Message, worded
from flocdose.names import named
from flocdose.words.alarm_texts import CALLS, CASES, NOTICES, RETIRED, STATUSES, UNKNOWN

TITLE_LETTERS = 20  # a line of the panel

_BY_REASON = CALLS | NOTICES | STATUSES
ADVICE = {kind: texts for kinds in _BY_REASON.values() for kind, texts in kinds.items()} | RETIRED
REASONS = {kind: reason for reason, kinds in _BY_REASON.items() for kind in kinds}


class Words(NamedTuple):
    title: str  # at most TITLE_LETTERS, without the subject
    subject: str  # the input or the pump that it is about, where the title does not say
    meaning: str
    action: str


class Advice(NamedTuple):
    title: Message
    subject: Message
    meaning: Message
    action: Message

    @property
    def line(self) -> Message:
        """The title, with the input or the pump that it is about."""
        return Message("{0} ({1})", self.title, self.subject) if self.subject else self.title


def advice_on(alarm: str, case: str | None = None) -> Advice:
    """For an alarm's name, such as `undosed` or `ph.fault`, and one of its kind's CASES."""
    name, _, kind = alarm.rpartition(".")
    kind = alarm if alarm in ADVICE else kind
    texts = CASES.get((kind, case)) or ADVICE.get(kind, UNKNOWN)
    subject = named(name) if "{0}" in "".join(texts) else Message("")
    title, meaning, action = (Message(text, subject) for text in texts)
    return Advice(title, subject, meaning, action)


def words(alarm: str, language: str = "en") -> Words:
    return Words(*(worded(text, language) for text in advice_on(alarm)))


def title_of(alarm: str, language: str = "en") -> str:
    return worded(advice_on(alarm).line, language)


def name_of(name: str, language: str = "en") -> str:
    return worded(named(name), language)
