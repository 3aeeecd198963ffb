"""New settings or a new model: send it, show what it would do, and swap only on a second tap."""

from collections.abc import Callable, Sequence
from typing import Any

from nicegui import run, ui

from flocboard.quantities import DOSE_UNIT
from flocdose.console.console import Console
from flocdose.console.formats import Formats
from flocdose.console.jobs import log_unexpected
from flocdose.console.pages.forms import Form, Values, close_dialog, explain, finish, open_dialog
from flocdose.console.pages.parts import (
    _,
    box,
    button,
    hint,
    language,
    name_of,
    note,
    table,
    worded,
)
from flocdose.console.pages.progress import bar
from flocdose.jobs import changes
from flocdose.jobs.changes import Change
from flocdose.jobs.confirming import Confirm
from flocdose.link.client import Client
from flocdose.progress import Progress
from flocdose.words.describing import lapsed

SUBJECT = "settings and models"  # one subject, since the board stages one change at a time


async def offer(
    console: Console,
    title: str,
    prepare: Callable[[Client, Progress], Change],
    warning: str = "",
    after: Callable[[Client], Any] | None = None,
    remarks: Sequence[str] = (),
) -> None:
    def send() -> Change:
        with console.staging:
            return prepare(console.board.client(), lambda done: sent.append(done))

    def swap(_values: Values, confirm: Confirm) -> None:
        changes.carry_out(client := console.board.client(), change, confirm)
        if after:
            after(client)

    form, sent = Form(console), [0.0]
    with open_dialog(title) as body, box("stack") as waiting:
        bar(_("Sending"), lambda: sent[-1])
    try:
        change = await run.io_bound(send)
    except Exception as error:
        log_unexpected(error)
        if not body.is_deleted:
            with waiting.clear():
                note(explain(error), "alarm")
                button(_("Close"), close_dialog)
        return
    if body.is_deleted:
        return
    with waiting.clear():
        _preview(console, change)
        for remark in remarks:
            hint(remark)
        if warning:
            note(warning, "caution")
        with form.buttons():
            done = _("The board has it, read back and verified.")
            form.action(_("Make the change"), swap, lambda _none: finish(done), SUBJECT)


def _preview(console: Console, change: Change) -> None:
    def feed(pump: dict | None) -> str:
        if not pump:
            return shown.amount(None)
        dose, l_h = (
            shown.amount(pump["dose_mg_l"], DOSE_UNIT),
            shown.amount(pump["feed_l_h"], "L/h"),
        )
        return f"{dose}\n{l_h}" + (f"\n({_('fallback')})" if pump["source"] == "fallback" else "")

    report, shown = change.report, Formats(language(), change.settings or console.archive.settings)
    ui.label(_("Nothing has changed yet."))
    for line in change.differences:
        hint(line.replace(" -> ", " \u2192 "))
    if report["old"] != report["new"]:
        hint(f"{_('Model')}: {report['old'] or _('none')} \u2192 {report['new']}")
    if report["after"]:
        ui.label(_("For the water now at the probes:"))
        if console.board.status["trim"]:
            hint(_("These doses are before the trim."))
        rows = [
            (name_of(name), feed(report["before"].get(name)), feed(pump))
            for name, pump in sorted(report["after"].items())
        ]
        table(["", _("Before"), _("After")], rows).props("wrap-cells").classes("lines")
    if dropped := ", ".join(map(worded, lapsed(report))):
        note(_("These lose their meaning, and are dropped: {things}.", things=dropped), "caution")
