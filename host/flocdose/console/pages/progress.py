"""A long job on a page: a bar while it runs, then its result or what went wrong."""

import time
from collections.abc import Callable
from typing import Any, NamedTuple

from nicegui import ui

from flocdose.console.console import Console
from flocdose.console.jobs import Job
from flocdose.console.pages.forms import explain
from flocdose.console.pages.parts import _, box, button, each_tick, formats, hint, note, redrawn
from flocdose.progress import Progress


class _Finding(NamedTuple):
    about: tuple  # the board's model and settings at the time
    model_name: str | None
    unix_s: float
    result: Any


def bar(label: str, done: Callable[[], float]) -> None:
    text = ui.label().classes("soft")
    line = ui.linear_progress(show_value=False, size="8px")

    def update() -> None:
        text.set_text(f"{label} {done():.0%}")
        line.set_value(round(done(), 2))

    each_tick(update)


def followed(
    job: Job, label: str, draw: Callable[[Any], Any], stop: Callable[[], Any] | None = None
) -> None:
    def state(seen: tuple[bool, int]) -> None:
        if seen[0]:
            with box("stack tight"):
                bar(label, lambda: job.done)
            if stop:
                button(_("Stop"), stop)
        elif job.error:
            note(explain(job.error), "alarm")
        elif job.result is not None:
            draw(job.result)

    redrawn(lambda: (job.running, job.version), state)


def dated(console: Console, work: Callable[[Progress], Any]) -> Callable[[Progress], _Finding]:
    """For work whose result holds only for the board's present model and settings."""

    def run(progress: Progress) -> _Finding:
        status = console.board.status
        name = status.get("model_name") or status.get("model_date")
        return _Finding(_running(console), name, time.time(), work(progress))

    return run


def while_it_holds(console: Console, draw: Callable[[Any], Any]) -> Callable[[_Finding], None]:
    """Draws the result of `dated` work under its model and time, until either has changed."""

    def draw_finding(finding: _Finding) -> None:
        def state(holds: bool) -> None:
            if not holds:
                note(
                    _(
                        "The model or the settings have changed since {when}. Do it again.",
                        when=when,
                    )
                )
                return
            if finding.about[0]:
                hint(_("As of {when}, with {model} running.", when=when, model=name))
            else:
                hint(_("As of {when}, with no model.", when=when))
            draw(finding.result)

        when, name = formats(console).moment(finding.unix_s), finding.model_name or _("a model")
        redrawn(lambda: finding.about == _running(console), state)

    return draw_finding


def _running(console: Console) -> tuple:
    return console.board.status.get("model"), console.archive.settings
