"""New settings or a new model: send it, show what it would do, and swap only on a second tap."""

from collections.abc import Callable, Sequence
from typing import Any

from nicegui import ui

from flocboard.quantities import DOSE_UNIT
from flocdose.console.attempt import Attempt
from flocdose.console.console import Console
from flocdose.console.formats import Formats
from flocdose.console.pages.dialogs import Dialog, finish
from flocdose.console.pages.parts import _, hint, language, name_of, note, table, worded
from flocdose.console.pages.progress import bar
from flocdose.jobs import changes
from flocdose.jobs.changes import Change
from flocdose.link.client import Client
from flocdose.progress import Progress
from flocdose.words.changes import lapsed
from flocdose.words.site_units import changes_in_words


def offer(
    console: Console,
    title: str,
    prepare: Callable[[Client, Progress], Change],
    warning: str = "",
    after: Callable[[Client], Any] | None = None,
    remarks: Sequence[str] = (),
) -> None:
    """`after` follows the swap, in the same thread."""

    def send(_values: Any, attempt: Attempt) -> Change:
        with console.staging:
            return prepare(attempt.client, sent.append)

    def preview(change: Change) -> None:
        def swap(_values: Any, attempt: Attempt) -> None:
            with console.staging:
                changes.carry_out(attempt.client, change, attempt.confirm)
            if after:
                after(attempt.client)

        with dialog.step() as form:
            _preview(console, change)
            for remark in remarks:
                hint(remark)
            if warning:
                note(warning, "caution")
            with form.buttons():
                done = _("The board has it, read back and verified.")
                form.action(_("Make the change"), swap, lambda _none: finish(done))

    dialog, sent = Dialog(console, title), [0.0]
    with dialog.step() as sending:
        bar(_("Sending"), lambda: sent[-1])
        with sending.buttons():
            sending.action(_("Send it again"), send, preview, at_once=True)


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
    if change.before and change.settings:
        for line in changes_in_words(change.before, change.settings):
            hint(worded(line))
    if report["old"] != report["new"]:
        old = console.board.status["model_name"] or (_("a model") if report["old"] else _("none"))
        new = change.arguments.get("name") or _("the previous one")
        hint(f"{_('Model')}: {old} \u2192 {new}")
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
