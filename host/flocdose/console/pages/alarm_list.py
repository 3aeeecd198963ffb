"""The alarms, a line each, and what to do next. A tap on one says more, and answers it."""

from typing import Any

from nicegui import ui

from flocdose.console.attempt import Attempt
from flocdose.console.console import Console
from flocdose.console.pages.dialogs import dialog, finish
from flocdose.console.pages.parts import (
    ICONS,
    _,
    box,
    button,
    fold,
    formats,
    hint,
    note,
    redrawn,
    worded,
)
from flocdose.jobs import operating
from flocdose.words import alarms

_LEVELS = {"call": "alarm", "notice": "caution", "status": ""}
_ALWAYS_SHOWN = 3  # more would push the dose off a phone
_DAY_S = 86400


def show(console: Console) -> None:
    def look() -> list[alarms.Alarm]:
        return [each._replace(age_s=0) for each in alarms.in_order(console.board.status)]

    def draw(listed: list[alarms.Alarm]) -> None:
        if len(listed) > _ALWAYS_SHOWN:
            listed, rest = listed[: _ALWAYS_SHOWN - 1], listed[_ALWAYS_SHOWN - 1 :]
        else:
            rest = []
        for alarm in listed:
            _line(console, alarm)
        if rest:
            with fold(_("{count} more", count=len(rest))).props("dense"):
                for alarm in rest:
                    _line(console, alarm)

    def next_step() -> str:
        overview = alarms.overview(console.board.status)
        if overview.next:
            return _("What to do: {action}", action=worded(overview.next))
        return _("Nothing needs doing.") if overview.tone == "well" else ""

    with box("alarms live"):
        redrawn(look, draw, "")
        redrawn(next_step, lambda text: text and ui.label(text).classes("next"), "")


def _line(console: Console, alarm: alarms.Alarm) -> None:
    level = _LEVELS[alarm.urgency]
    with box(f"line {level} {'unanswered' * alarm.unanswered}", "button") as line:
        ui.icon("notifications_active" if alarm.unanswered and level == "alarm" else ICONS[level])
        ui.label(worded(alarm.title)).classes("grow")
        hint(_since(console, alarm.name))
        ui.icon("chevron_right")
    line.on("click", lambda: _open(console, alarm))


def _since(console: Console, name: str) -> str:
    status, shown = console.board.status, formats(console)
    if (age_s := status["alarm_age_s"].get(name)) is None or status["time"] is None:
        return ""
    return shown.moment(status["time"] - age_s, "HH:mm" if age_s < _DAY_S / 2 else "d MMM HH:mm")


def _open(console: Console, alarm: alarms.Alarm) -> None:
    def acknowledge(_values: Any, attempt: Attempt) -> None:
        operating.acknowledge(attempt.client, alarm.name)

    with dialog(console, worded(alarm.title)) as form:
        since = _since(console, alarm.name)
        hint(
            " \u00b7 ".join(
                filter(None, (since and _("Since {when}", when=since), worded(alarm.state)))
            )
        )
        ui.label(worded(alarm.meaning))
        if alarm.opens:
            note(_("The healthy contact is open: the board is asking the plant to stop."), "alarm")
        ui.label(_("What to do: {action}", action=worded(alarm.action))).classes("strong")
        with form.buttons(cancel=False):
            if alarm.urgency != "status":  # one that is answered may need it again, once mended
                label = _("Acknowledge") if alarm.unanswered else _("Acknowledge again")
                form.action(label, acknowledge, lambda _none: finish(), main=alarm.unanswered)
            button(_("Close"), finish).props("flat")
