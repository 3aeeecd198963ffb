"""A board's alarms as a person is shown them: the worst first, and how the plant is overall."""

from contextlib import suppress
from typing import NamedTuple

from flocboard.contract.alarms import CALL, NOTICE, STATUS, URGENCIES, kind_of, worst_first
from flocboard.contract.status import Status
from flocboard.quantities import OFF, SHADOW
from flocdose.message import Message
from flocdose.wording import counted
from flocdose.words.advice import advice_on


class Alarm(NamedTuple):
    name: str
    urgency: str
    title: Message  # one line, with the input or the pump
    meaning: Message
    action: Message
    state: Message  # of a call, and otherwise empty
    unanswered: bool
    opens: bool  # it holds the healthy contact open
    age_s: int | None


class Overview(NamedTuple):
    tone: str  # calling, alarm, notice, idle or well
    headline: Message
    next: Message  # what to do, or empty


def in_order(status: Status) -> list[Alarm]:
    """An alarm whose cause has gone is still listed while it calls, or holds the contact open."""
    names = [*status["opens"], *status["calls"], *status["alarms"]]
    alarms = [_alarm(name, status) for name in worst_first(names, status["opens"], status["calls"])]
    return sorted(alarms, key=lambda alarm: URGENCIES.index(alarm.urgency))  # as this site has it


def _alarm(name: str, status: Status) -> Alarm:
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
        state if urgency == CALL else Message(""),
        unanswered,
        name in status["opens"],
        status["alarm_age_s"].get(name),
    )


def _urgency(name: str, status: Status) -> str:
    if name in status["notices"]:
        return NOTICE
    with suppress(KeyError):  # from newer firmware
        if kind_of(name).urgency == STATUS:
            return STATUS
    return CALL


def _case(name: str, status: Status) -> str | None:
    """Which case of its kind an alarm is, where the board says."""
    learning = status["learning"]
    if learning and name == "jar_wanted":
        return learning["wanted"]
    if learning and name == "drifted":
        return learning["suspect"]
    return status["beyond"].get(name.removesuffix(".limit"))


def overview(status: Status) -> Overview:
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


def _why_idle(status: Status) -> Message | None:
    if status["mode"] == OFF:
        return Message("Switched off")
    if status["mode"] == SHADOW:
        return Message("Watching, not dosing")
    return Message("Waiting for water") if "no_flow" in status["alarms"] else None
