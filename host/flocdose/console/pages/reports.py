"""The month's report, and whether the model is ready for Auto."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nicegui import ui

from flocboard.quantities import DOSE
from flocdose.console import models, reports
from flocdose.console.console import Console
from flocdose.console.labels import LABELS
from flocdose.console.pages import columns
from flocdose.console.pages.files import download, report_buttons, upload_button
from flocdose.console.pages.forms import Form, Values
from flocdose.console.pages.parts import (
    _,
    box,
    button,
    heading,
    hint,
    language,
    note,
    redrawn,
    score_table,
    table,
    worded,
)
from flocdose.console.pages.progress import dated, followed, while_it_holds
from flocdose.errors import InputError
from flocdose.message import Message
from flocdose.progress import Progress, silent
from flocdose.records import ReadOptions

if TYPE_CHECKING:
    from flocdose.console.preview import Preview
    from flocdose.shadow.readiness import Readiness


def month(console: Console) -> None:
    def choose(months: list[str]) -> None:
        def work(values: Values, _attempt: Any) -> reports.Report:
            arguments = console.archive.of_month(values["month"]), values["month"], tongue
            return console.worker.run(reports.month_report, *arguments, progress=silent)

        def offer(report: reports.Report) -> None:
            name = f"report-{report.month}"
            with result.clear():
                report_buttons(console, report.html, f"{name}.html", report.simulated)
                save = partial(download, report.csv, f"{name}.csv", report.simulated)
                button(_("Download as CSV"), save, "download")
                save = partial(
                    download, report.readings_csv, f"{name}-readings.csv", report.simulated
                )
                button(_("Readings every four hours"), save, "download")

        if not months:
            hint(_("None yet."))
            return
        form, tongue = Form(console), language()
        chosen = form.choice("month", _("Month"), {m: m for m in reversed(months)}, months[-1])
        with form.buttons():
            form.action(_("Make the report"), work, offer)
        result = box("inline-row")
        chosen.on_value_change(result.clear)

    hint(_("Each day's hours, water, chemical, dose, readings, jar tests and alarms."))
    redrawn(lambda: console.archive.months, choose)


def shadow(console: Console) -> None:
    def judge(record: tuple | None = None) -> None:
        def work(progress: Progress) -> "Readiness":
            logs = console.archive.whole()
            return console.worker.run(reports.shadow_verdict, logs, record, progress=progress)

        verdict.restart(dated(console, work))

    def look_at(path: Path, sheet: str = "") -> None:
        job.restart(console.worker.work(models.previewed, path, sheet))

    def with_record(seen: tuple[Path, "Preview"]) -> None:
        def work(values: Values, _attempt: Any) -> None:
            for name in (DOSE, "--time"):
                if not values[name]:
                    raise InputError(Message("Choose a column."), name)
            times, reading = columns.times(values), ReadOptions(**columns.reading(values))
            judge(([path], values[DOSE], times, reading))

        (path, preview), own = seen, Form(console)
        columns.show(own, path, preview, partial(look_at, path))
        with box("fields"):
            columns.column(own, preview, DOSE, _(LABELS["--target"]), guess=DOSE)
            columns.column(own, preview, "--time", guess="time")
        with columns.more(own, preview):
            pass
        with own.buttons():
            own.action(_("Judge it with this record"), work)
        earlier = verdict.error
        redrawn(
            lambda: verdict.error, lambda error: error and error is not earlier and own.blame(error)
        )

    job, verdict = console.jobs["record"], console.jobs["readiness"]
    hint(_("Judges the board's doses by the jar tests, and by the dose that the plant really fed."))
    with box("inline-row"):
        button(_("Judge it"), judge, main=True)
        upload_button(console, _("Add the plant's record of doses"), "record", look_at)
    followed(job, _("Reading"), with_record)
    followed(verdict, _("Judging"), while_it_holds(console, partial(_readiness, console)))


def _readiness(console: Console, found: "Readiness") -> None:
    from flocdose.shadow.readiness import HEADINGS
    from flocdose.shadow.text import shortfall_rows

    tongue = language()
    with note(found.conclusion.text(tongue), "good" if found.ready else "caution").classes(
        "titled"
    ):
        for line in found.missing:
            ui.label(line.text(tongue))
    hint(" ".join([*(line.text(tongue) for line in found.about), *map(worded, found.notes)]))
    if found.underdosing:
        heading(_(HEADINGS["short"]), "h3")
        ui.label(" ".join(line.text(tongue) for line in found.underdosing))
    if found.shortfalls and (settings := console.archive.settings):
        headings, *rows = shortfall_rows(found, settings, tongue)
        table(headings, rows, page=5)
    for key, verdict in (("jars", found.jars), ("record", found.record)):
        if verdict:
            heading(_(HEADINGS[key]), "h3")
            score_table(verdict.table())
            ui.label(" ".join(sentence.text(tongue) for sentence in verdict.sentences))
