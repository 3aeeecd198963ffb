"""A kept model beside the running one, on the water and the jar tests in the board's logs."""

import math
from functools import partial
from statistics import fmean

from flocboard.quantities import DOSE_UNIT
from flocboard.storage.store import table_file
from flocdose.console import models
from flocdose.console.console import Console
from flocdose.console.library import Kept
from flocdose.console.models import Doses
from flocdose.console.pages.charts import two_lines
from flocdose.console.pages.parts import _, button, formats, hint, note, table
from flocdose.console.pages.progress import dated, followed, while_it_holds
from flocdose.errors import InputError
from flocdose.logbook.logs import timed_rows
from flocdose.message import Message
from flocdose.progress import Progress

Compared = tuple[list[dict], list[dict], Doses, Doses]


def show(console: Console, kept: Kept) -> None:
    def work(progress: Progress) -> Compared:
        backup = console.archive.latest()
        if not (running := backup.files.get(table_file(backup.state["table"] or ""))):
            raise InputError(Message("No model is running."))
        history, jars = (
            sorted((row for row in rows if row["time"]), key=lambda row: row["time"])
            for rows in (timed_rows(backup, "history"), console.archive.rows["jars"])
        )
        arguments = kept.path, running, history, jars
        new, old = console.worker.run(models.compared, *arguments, progress=progress)
        return history, jars, new, old

    job = console.jobs[f"comparison {kept.path}"]
    button(_("Compare with the running model"), lambda: job.start(dated(console, work)))
    followed(job, _("Comparing"), while_it_holds(console, partial(_draw, console)))


def _draw(console: Console, result: Compared) -> None:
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
    table(["", _("This model"), _("Running")], cells).props("wrap-cells")
    hint(_("mg/L. The solid line is this model, and the dashed one is the running model."))
    two_lines(console, [row["time"] for row in history], new.history, old.history)
