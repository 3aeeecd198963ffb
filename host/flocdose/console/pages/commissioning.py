"""From a bare board to a dosing plant, in the order in which it is done."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from flocboard import VERSION
from flocboard.storage.store import table_file
from flocdose.console import models
from flocdose.console.console import Console
from flocdose.console.pages import calibration, swap
from flocdose.console.pages.files import download, upload_button
from flocdose.console.pages.forms import (
    Form,
    Values,
    board_button,
    close_dialog,
    finish,
    open_dialog,
)
from flocdose.console.pages.parts import (
    _,
    box,
    button,
    card,
    formats,
    hint,
    note,
    pair,
    redrawn,
    shown_while,
    table,
    worded,
)
from flocdose.console.pages.progress import bar, followed
from flocdose.console.words import later
from flocdose.errors import InputError
from flocdose.installer import install
from flocdose.jobs import backups, operating, selftest
from flocdose.jobs.confirming import Confirm
from flocdose.link.client import connect
from flocdose.progress import Progress

_OUTCOMES = {
    selftest.PASS: later("passed"),
    selftest.FAIL: later("FAILED"),
    selftest.SKIP: later("not run"),
}


def page(console: Console) -> None:
    with box("columns"):
        with card(_("1. Firmware")):
            _firmware(console)
        with card(_("2. The site")):
            hint(_("The plant's probes, pumps, chemical and dose limits."))
            button(_("Change the site's settings"), icon="tune").props("href=/commissioning/site")
            _clock(console)
        with card(_("3. Self-test")):
            _self_test(console)
        with card(_("4. Rehearsal")):
            _rehearsal(console)
        with card(_("5. Calibration")):
            calibration.subjects(console)
        with card(_("6. Backup")):
            _backup(console)


def _with_port(
    console: Console,
    name: str,
    title: str,
    text: str,
    work: Callable[[str, Confirm, Progress], Any],
) -> None:
    """A dialog for a job that restarts the board, and so needs the port to itself."""

    def run(_values: Values, confirm: Confirm) -> None:
        with console.staging, console.board.lent() as port:
            job.run(partial(work, port, confirm))

    form, job = Form(console), console.jobs[name]
    with open_dialog(title):
        ui.label(text)
        with form.buttons():
            form.action(_("Start"), run, lambda _none: close_dialog(), swap.SUBJECT)
        shown_while(lambda: job.running, lambda: bar(title, lambda: job.done))


def _firmware(console: Console) -> None:
    def work(port: str, confirm: Confirm, progress: Progress) -> install.Installed:
        install.stop_firmware(port, confirm)
        return install.install(port, progress)

    def done(_installed: install.Installed) -> None:
        note(_("The board runs firmware {version}, verified.", version=VERSION), "good")

    title = _("Install the firmware")
    hint(_("For a new board that has MicroPython on it, or to bring a board up to date."))
    text = _("The board keeps its settings, model and logs. Its pumps stop meanwhile.")
    button(title, lambda: _with_port(console, "install", title, text, work), "memory")
    followed(console.jobs["install"], title, done)


def _clock(console: Console) -> None:
    def times() -> list[str]:
        board = console.board
        return [
            formats(console).moment(at_s)
            for at_s in (board.status["time"] if board.live else None, time.time())
        ]

    def draw(seen: list[str]) -> None:
        pair(_("The board's clock"), seen[0])
        pair(_("This computer's clock"), seen[1])

    def work(*_form: Any) -> None:
        operating.set_clock(console.board.client())

    form = Form(console)
    redrawn(times, draw, "")
    with form.buttons(cancel=False):
        form.action(_("Set the board's clock"), work, lambda _none: finish(_("Done.")), main=False)


def _self_test(console: Console) -> None:
    def work(port: str, confirm: Confirm, progress: Progress) -> selftest.Report:
        with connect(port) as client:
            return selftest.run(client, confirm, progress)

    def done(report: selftest.Report) -> None:
        note(worded(report.verdict), "good" if report.passed else "alarm")
        rows = [
            (
                worded(check.name),
                _(_OUTCOMES[check.outcome]),
                f"{worded(check.found)}. {worded(check.advice)}",
            )
            for check in report.checks
        ]
        table([_("Check"), _("Result"), _("Detail")], rows).props("wrap-cells")
        save = partial(download, report.text(), "selftest.txt", report.simulated)
        button(_("Download the report"), save, "download")

    title = _("Run the self-test")
    hint(_("Proves the board's memory, inputs, outputs and watchdog."))
    text = _("It needs the mode Off, and the pumps disconnected.")
    board_button(
        console, title, lambda: _with_port(console, "test", title, text, work), "fact_check"
    )
    followed(console.jobs["test"], title, done)


def _rehearsal(console: Console) -> None:
    def work(progress: Progress) -> list:
        backup = console.archive.latest()
        running = backup.files.get(table_file(backup.state["table"] or ""))
        if not (backup.settings and running):
            raise InputError(later("The board needs its settings and a model first."))
        return console.worker.run(models.rehearsed, backup.settings, running, progress=progress)

    def done(outcomes: list) -> None:
        failed = [each for each in outcomes if each[1].failures]
        ran = sum(not outcome.lacking for _title, outcome in outcomes)
        text = _("Simulated: {passed} of {ran} passed.", passed=ran - len(failed), ran=ran)
        note(text, "alarm" if failed else "good")
        for title, outcome in failed:
            note("\n".join([_(title), *outcome.failures]), "alarm")
        with ui.expansion(_("Every scenario")):
            rows = [(_(title), result(outcome)) for title, outcome in outcomes]
            table([_("Check"), _("Result")], rows).props("wrap-cells")

    def result(outcome: Any) -> str:
        if outcome.lacking:
            return _("not run: it needs {what}", what=_(outcome.lacking))
        return _("FAILED") if outcome.failures else _("passed")

    job = console.jobs["rehearsal"]
    hint(_("Tries faults on a simulated copy of this site and model. The board is not touched."))
    button(_("Rehearse"), lambda: job.start(work), "play_arrow")
    followed(job, _("Rehearse"), done)


def _backup(console: Console) -> None:
    def take(*_form: Any) -> tuple[bytes, str, bool]:
        backups.save(backup := console.archive.refresh(), path := console.folder / "backup.zip")
        return path.read_bytes(), backups.default_name(backup, time.time()), backup.simulated

    def restore(path: Path) -> None:
        def work(port: str, confirm: Confirm, progress: Progress) -> str:
            backup = backups.load(path)
            with connect(port) as client:
                backups.restore(client, backup, confirm, progress)
            return path.name

        text = _("The board will restart with {file}, in the mode Off.", file=path.name)
        _with_port(console, "restore", _("Restore a backup"), text, work)

    def done(name: str) -> None:
        note(
            _("The board holds {file}, verified. Check its readings before Auto.", file=name),
            "good",
        )

    def offer_earlier(path: Path | None) -> None:
        if path:
            hint(_("The console kept a copy of the previous board: {file}.", file=path.name))
            button(_("Restore that copy"), partial(restore, path), "restore")

    hint(_("One file with the settings, models, calibrations and logs, for a spare board."))
    form = Form(console)
    with form.buttons(cancel=False):
        made = form.action(_("Download a backup"), take, lambda file: download(*file), main=False)
        made.props("icon=download")
        upload_button(console, _("Restore a backup"), "backup", restore)
    redrawn(console.archive.earlier, offer_earlier)
    followed(console.jobs["restore"], _("Restore a backup"), done)
