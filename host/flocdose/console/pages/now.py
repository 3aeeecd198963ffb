"""The live page: alarms with what to do, the dose and how it came about, readings and trends."""

from typing import Any

from nicegui import ui

from flocboard.control.alarms import CHECK, FAILURE, STATUS, kind_of
from flocboard.quantities import AUTO, COAGULANT, DOSE_UNIT, SETTLED, SHADOW, quantity_of
from flocdose.console.console import Console
from flocdose.console.pages import entries, simulator
from flocdose.console.pages.charts import Charts, quantities
from flocdose.console.pages.forms import Form
from flocdose.console.pages.parts import (
    _,
    box,
    card,
    formats,
    heading,
    hint,
    language,
    name_of,
    note,
    pair,
    redrawn,
    shown_while,
    worded,
)
from flocdose.console.words import later
from flocdose.jobs import operating
from flocdose.words import advice
from flocdose.words.describing import TRIM_STATES, movers, unit_of

_DAY_S = 86400
_TRENDS = (f"{COAGULANT}_mg_l", "turbidity", SETTLED, "flow")
_SOURCES = {
    "model": later("From the model"),
    "hold": later("Held at its last good value"),
    "fallback": later("The fallback dose"),
    "jar": later("From the jar test"),
    "hand": later("Set by hand"),
    "ratio": later("In ratio to another pump"),
    "fixed": later("A fixed dose"),
}
_STAGES = {
    "model_mg_l": later("The model's dose"),
    "storm_mg_l": later("With the storm curve"),
    "jar_mg_l": later("After jar tests"),
    "trim_mg_l": later("After the trim"),
    "target_mg_l": later("Within the site's limits"),
    "dose_mg_l": later("After the ramp"),
    "fed_mg_l": later("What the pump gives"),
}


def page(console: Console) -> None:
    def draw(configured: bool | None) -> None:
        if configured:
            _plant(console)
            return
        with card(_("No plant yet")):
            if configured is None:
                ui.label(_("Plug the board in with a USB cable. The console finds it by itself."))
                redrawn(lambda: console.board.problem, lambda text: hint(worded(text)))
            else:
                words = advice.words("not_configured", language())
                note(f"{words.meaning} {words.action}", "alarm")
            ui.link(_("Commission the board"), "/commissioning")
            ui.link(_("Train a model from a spreadsheet"), "/model")

    redrawn(lambda: console.board.status.get("configured"), draw)


def _plant(console: Console) -> None:
    board = console.board
    redrawn(lambda: _alarms(board.status), lambda seen: _draw_alarms(console, *seen), "stack live")
    entries.buttons(console)
    with box("columns"):
        redrawn(lambda: _doses(console), _draw_doses, "card stack live")
        redrawn(lambda: _readings(console), _draw_readings, "card stack live")
    with card(_("The last 24 hours")).classes("live"):
        redrawn(lambda: console.archive.settings, lambda _settings: _trends(console))
    shown_while(lambda: board.status["simulated"], lambda: simulator.controls(console))


def _alarms(status: dict) -> tuple[bool, list[tuple[str, bool, bool, bool]]]:
    """Whether the healthy contact is closed, and each alarm: (name, calls, waits, present)."""
    calls, waiting = status["calls"], status["unacknowledged"]
    names = sorted(
        {*status["alarms"], *calls},
        key=lambda name: (name not in calls, kind_of(name).category != FAILURE, name),
    )
    return status["healthy"], [
        (name, name in calls, name in waiting or name in calls, name in status["alarms"])
        for name in names
    ]


def _draw_alarms(console: Console, healthy: bool, alarms: list) -> None:
    if not healthy:
        note(_("The healthy contact is open: the board is asking the plant to stop."), "alarm")
    for name, calls, waits, present in alarms:
        words, severity = advice.words(name, language()), kind_of(name).category
        expected = severity in (STATUS, CHECK) and not calls
        level = "" if expected else "alarm" if calls or severity == FAILURE else "caution"
        state = _("calling") if calls else _("not acknowledged") if waits else _("acknowledged")
        title = formats(console).alarm(name)
        with note(title if expected else f"{title}: {state}", level).classes("titled"):
            ui.label(words.meaning if present else _("Its cause has gone."))
            ui.label(_("What to do: {action}", action=words.action))
            if not expected:  # an acknowledged alarm may need it again, once its cause is mended
                _acknowledge(console, name, waits)
    if healthy and not alarms:
        with box("inline-row soft"):
            ui.icon("check_circle")
            ui.label(_("No alarms"))


def _acknowledge(console: Console, name: str, waits: bool) -> None:
    def work(*_form: Any) -> None:
        operating.acknowledge(console.board.client(), name)

    form = Form(console)
    with form.buttons(cancel=False):
        label = _("Acknowledge") if waits else _("Acknowledge again")
        form.action(label, work, lambda _none: None, main=waits)


def _doses(console: Console) -> tuple[str, str, list[tuple[str, str, str, list]]]:
    status, shown = console.board.status, formats(console)
    mode = _(entries.MODES[status["mode"]])
    if status["hand_left_s"]:
        mode = _("{mode}: {time} left", mode=mode, time=shown.duration(status["hand_left_s"]))
    pumps = []
    for name, pump in sorted(status["pumps"].items()):
        source = _(_SOURCES[pump["source"]])
        if pump["source"] == "model" and movers(pump):
            source = _("From the model, with the changes below")
        rows = [
            (_(text), shown.amount(pump[key], DOSE_UNIT))
            for key, text in _STAGES.items()
            if pump[key] is not None
        ]
        if status["mode"] == SHADOW:
            source = _("Not fed: worked out only")
            rows.append((_("It would feed"), shown.amount(pump["wanted_l_h"], "L/h")))
        else:
            feed = f"{shown.amount(pump['feed_l_h'], 'L/h')} ({pump['duty']:.0%})"
            rows.append((_("Standby pump's feed") if pump["standby"] else _("Feed"), feed))
            source = source if pump["duty"] else _("The pump is stopped")
        pumps.append((name_of(name), shown.amount(pump["dose_mg_l"], DOSE_UNIT), source, rows))
    return status["mode"], mode, pumps


def _draw_doses(seen: tuple) -> None:
    mode, mode_text, pumps = seen
    for at, (name, dose, source, rows) in enumerate(pumps):
        with box("inline-row"):
            with box("stack tight grow"):
                heading(name)
                ui.label(dose).classes("value big")
                hint(source)
            if not at:
                ui.label(mode_text).classes("mode" if mode == AUTO else "mode caution")
        with box(""):
            for row in rows:
                pair(*row)


def _readings(console: Console) -> tuple[list[tuple[str, str]], list[tuple[str, str]]]:
    status, shown = console.board.status, formats(console)
    readings = sorted(status["readings"].items(), key=lambda each: _place(each[0]))
    values = dict(readings) | {"flow": status["flow_m3_h"]}
    tiles = [
        (name_of(name), _("No reading") if value is None else shown.amount(value, unit_of(name)))
        for name, value in values.items()
    ]
    tiles += [
        (_("{name} (estimate)", name=name_of(name)), shown.amount(value))
        for name, value in status["estimates"].items()
    ]
    rows = []
    if jar := status["jar"]:
        dose, age = shown.amount(jar["dose_mg_l"], DOSE_UNIT), shown.duration(jar["age_s"])
        rows.append((_("Last jar test"), _("{dose}, {time} ago", dose=dose, time=age)))
    if trim := status["trim"]:
        state = _(TRIM_STATES.get(trim["state"], trim["state"]))
        rows.append((f"{_('Trim')}: {state}", f"\u00d7{trim['factor']:.2f}"))
    for name, pump in sorted(status["pumps"].items()):
        used = shown.amount(pump["day_ml"] / 1000, "L")
        rows.append((_("{pump}: used in 24 h", pump=name_of(name)), used))
        if stock := status.get("stock", {}).get(name):
            left = shown.amount(stock["litres"], "L")
            if stock["days_left"] is not None:
                left += f", {shown.duration(stock['days_left'] * _DAY_S)}"
            rows.append((_("{pump}: in the tank", pump=name_of(name)), left))
    return tiles, rows


def _place(name: str) -> tuple[bool, bool, str]:
    """Raw water before treated, and turbidity first in each."""
    return quantity_of(name) != name, quantity_of(name) != "turbidity", name


def _draw_readings(seen: tuple) -> None:
    tiles, rows = seen
    heading(_("Readings"))
    with box("tiles"):
        for name, value in tiles:
            with box(""):
                hint(name)
                ui.label(value).classes("value")
    with box(""):
        for row in rows:
            pair(*row)


def _trends(console: Console) -> None:
    charts = Charts(console, [column for column in _TRENDS if column in quantities(console)])
    redrawn(
        lambda: (console.trends.latest_s, console.archive.version),
        lambda seen: charts.show(seen[0] - _DAY_S, seen[0]) if seen[0] else None,
    )
