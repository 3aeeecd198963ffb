"""A board's alarms as a person is shown them: the worst first, and how the plant is overall."""

from typing import Any, NamedTuple

from flocboard.contract.alarms import kind_of
from flocboard.quantities import OFF, SHADOW
from flocdose.message import Message
from flocdose.wording import counted
from flocdose.words.advice import ADVICE, advice_on

CALL, NOTICE, STATUS = "call", "notice", "status"


class Alarm(NamedTuple):
    name: str
    urgency: str
    title: Message  # one line, with the input or the pump
    meaning: Message
    action: Message
    state: Message  # empty for a plain status
    unanswered: bool
    opens: bool  # it holds the healthy contact open
    age_s: int | None


class Overview(NamedTuple):
    tone: str  # calling, alarm, notice, idle or well
    headline: Message
    next: Message  # what to do, or empty


def in_order(status: Any) -> list[Alarm]:
    """An alarm whose cause has gone is still listed while it calls, or holds the contact open."""
    names = dict.fromkeys([*status["opens"], *status["calls"], *status["alarms"]])
    return [_alarm(name, status) for name in names]


def _alarm(name: str, status: Any) -> Alarm:
    said, urgency = advice_on(name, _case(name, status)), _urgency(name, status)
    unanswered = urgency != STATUS and name in (*status["unacknowledged"], *status["calls"])
    state = Message("Not answered") if unanswered else Message("Answered")
    if name not in status["alarms"]:
        state = Message("Now over")
    return Alarm(
        name,
        urgency,
        said.line,
        said.meaning,
        said.action,
        Message("") if urgency == STATUS else state,
        unanswered,
        name in status["opens"],
        status.get("alarm_age_s", {}).get(name),
    )


def _urgency(name: str, status: Any) -> str:
    if name in status.get("notices", ()):
        return NOTICE
    known = name in ADVICE or name.rpartition(".")[2] in ADVICE
    return STATUS if known and kind_of(name).category in ("status", "function check") else CALL


def _case(name: str, status: Any) -> str | None:
    """Which case of its kind an alarm is, where the board says."""
    learning = status.get("learning") or {}
    if name == "jar_wanted":
        return learning.get("wanted")
    if name == "drifted":
        return learning.get("suspect")
    return status.get("beyond", {}).get(name.removesuffix(".limit"))


def overview(status: Any) -> Overview:
    alarms = in_order(status)
    calls, notices = ([each for each in alarms if each.urgency == u] for u in (CALL, NOTICE))
    if calls and status["calling"]:
        return Overview("calling", Message("The plant needs someone now"), calls[0].action)
    if calls:
        return Overview("alarm", Message("Answered, but not yet mended"), calls[0].action)
    idle = _why_idle(status)
    if notices:
        headline = Message("{0}, with {1}", idle or _WELL, counted(len(notices), "notice"))
        return Overview("notice", headline, notices[0].action)
    return Overview("idle" if idle else "well", idle or _WELL, Message(""))


_WELL = Message("Dosing normally")


def _why_idle(status: Any) -> Message | None:
    if status["mode"] == OFF:
        return Message("Switched off")
    if status["mode"] == SHADOW:
        return Message("Watching, not dosing")
    return Message("Waiting for water") if "no_flow" in status["alarms"] else None
