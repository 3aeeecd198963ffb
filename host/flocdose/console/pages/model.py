"""The running model, and a new one: its verdict, how it compares, and putting it on the board."""

import math
from functools import partial
from statistics import fmean

from nicegui import ui

from flocboard.quantities import DOSE_UNIT
from flocboard.storage.store import table_file
from flocdose.console import models
from flocdose.console.console import Console
from flocdose.console.models import Doses, Offered
from flocdose.console.pages import swap, training
from flocdose.console.pages.charts import two_lines
from flocdose.console.pages.files import download, report_buttons, upload_button
from flocdose.console.pages.forms import board_button
from flocdose.console.pages.parts import (
    _,
    box,
    button,
    card,
    formats,
    heading,
    hint,
    language,
    name_of,
    note,
    pair,
    redrawn,
    table,
    verdict_table,
    worded,
)
from flocdose.console.pages.progress import followed
from flocdose.console.words import later
from flocdose.errors import InputError
from flocdose.jobs import changes
from flocdose.progress import Progress
from flocdose.words.describing import unit_of

_LEVELS = {"good": "good", "fair": "caution", "poor": "alarm"}


def page(console: Console) -> None:
    with card(_("On the board")):
        keys = ("model", "model_name", "model_date")
        redrawn(
            lambda: [console.board.status.get(key) for key in keys],
            partial(_running, console),
            "stack live",
        )
    with card(_("Train a new model")):
        training.steps(console)
    with card(_("The new model")).props("id=new"):
        job = console.jobs["model"]
        redrawn(
            lambda: job.running or bool(job.result or job.error),
            lambda begun: begun or hint(_("Train one above, or open one that was made elsewhere.")),
        )
        followed(job, _("Training"), partial(_offered, console), console.trainer.stop)
        upload_button(
            console,
            _("Open a model file"),
            "model",
            lambda path: training.begin(console, models.opened, path),
        )


def _running(console: Console, seen: list) -> None:
    model_id, name, date = seen
    if not model_id:
        hint(_("No model is running."))
        return
    with box(""):
        if name:
            pair(_("Name"), name)
            pair(_("Made on"), date)
        pair(_("Identifier"), model_id)
    title = _("Go back to the previous model")
    back = lambda client, _progress: changes.rollback(client)  # noqa: E731
    board_button(console, title, lambda: swap.offer(console, title, back), "undo")


def _offered(console: Console, offered: Offered) -> None:
    heading(offered.path.stem, "h3")
    if verdict := offered.verdict:
        first, *rest = (sentence.text(language()) for sentence in verdict.sentences)
        with note(first, _LEVELS[verdict.level]).classes("titled"):
            ui.label(" ".join(rest))
        verdict_table(verdict)
    shown = formats(console)
    with ui.expansion(_("What it learned from")):
        with box(""):
            for name, ends in offered.ranges.items():
                pair(
                    name_of(name), " \u2013 ".join(shown.amount(end, unit_of(name)) for end in ends)
                )
        for text in offered.notes:
            hint(worded(text))
    with box("inline-row"):
        board_button(console, _("Put it on the board"), lambda: _flash(console, offered), main=True)
        button(_("Compare with the running model"), lambda: _compare(console, offered))
    followed(console.jobs["comparison"], _("Comparing"), partial(_comparison, console))
    with box("inline-row"):
        if offered.report:
            report_buttons(console, offered.report, f"{offered.path.stem}.html")
            save = lambda: download(offered.path.read_bytes(), offered.path.name)  # noqa: E731
            button(_("Download the model"), save, "download")


async def _flash(console: Console, offered: Offered) -> None:
    title, warnings, settings = _("Put it on the board"), [], None
    if offered.verdict and offered.verdict.level == "poor":
        warnings.append(offered.verdict.sentences[0].text(language()))
    if lost := sorted(set(console.board.status.get("estimates", ())) - offered.outputs):
        names = ", ".join(lost)
        warnings.append(_("The board will no longer estimate {names}.", names=names))
    after = None
    if console.demo and (present := console.archive.settings):
        from flocdose.console import demo

        after = partial(demo.pour_water_for, offered)
        if (suited := demo.site_for(present, offered)) != present:
            settings = suited
            warnings.append(_("The simulated plant's probes and pump will change to suit it."))
    await swap.offer(
        console,
        title,
        lambda client, progress: changes.configure(client, settings, [offered.path], progress),
        "\n".join(warnings),
        after,
    )


def _compare(console: Console, offered: Offered) -> None:
    def work(progress: Progress) -> tuple[list[dict], list[dict], Doses, Doses]:
        backup = console.archive.latest()
        if not (running := backup.files.get(table_file(backup.state["table"] or ""))):
            raise InputError(later("No model is running."))
        rows = console.archive.rows
        history, jars = (
            sorted((row for row in rows[log] if row["time"]), key=lambda row: row["time"])
            for log in ("history", "jars")
        )
        tables = [offered.table, running]
        new, old = console.worker.run(models.compared, tables, history, jars, progress=progress)
        return history, jars, new, old

    console.jobs["comparison"].start(work)


def _comparison(console: Console, result: tuple[list[dict], list[dict], Doses, Doses]) -> None:
    def means(columns: list[list[float]]) -> tuple[int, list[str]]:
        """Over the rows that every column has."""
        whole = [row for row in zip(*columns, strict=True) if not math.isnan(sum(row))]
        found = [fmean(row[at] for row in whole) if whole else None for at in range(len(columns))]
        return len(whole), [formats(console).amount(each, DOSE_UNIT) for each in found]

    history, jars, new, old = result
    errors = [
        [abs(dose - jar["dose"]) for dose, jar in zip(each.jars, jars, strict=True)]
        for each in (new, old)
    ]
    (rows, doses), (tests, misses) = means([new.history, old.history]), means(errors)
    if not rows:
        note(_("The board has logged no water with all the readings that both models need."))
        return
    hint(_("Each model alone, on the water in the board's logs."))
    cells = [
        (_("Mean dose"), *doses),
        (_("Mean error at the jar tests ({count})", count=tests), *misses),
    ]
    table(["", _("New"), _("Running")], cells).props("wrap-cells")
    hint(_("mg/L. The dark line is the new model, and the dashed one is the running model."))
    two_lines(console, [row["time"] for row in history], new.history, old.history)
