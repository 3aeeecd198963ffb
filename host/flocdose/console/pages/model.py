"""What the board has learned, and the models: their verdicts, and putting one on the board."""

from functools import partial
from pathlib import Path
from typing import Any

from nicegui import ui

from flocdose.console import models
from flocdose.console.console import Console
from flocdose.console.library import Kept
from flocdose.console.pages import comparison, curve, swap, training
from flocdose.console.pages.files import download, report_buttons, upload_button
from flocdose.console.pages.forms import Form, board_button
from flocdose.console.pages.parts import (
    ICONS,
    _,
    box,
    button,
    card,
    fold,
    formats,
    hint,
    language,
    name_of,
    pair,
    redrawn,
    score_table,
    shown_while,
)
from flocdose.console.pages.progress import followed
from flocdose.jobs import changes
from flocdose.link.client import Client
from flocdose.progress import Progress
from flocdose.words.describing import unit_of

_LEVELS = {"good": "good", "fair": "caution", "poor": "alarm", "": ""}


def page(console: Console) -> None:
    def learning() -> None:
        with card(_("The dose curve")):
            curve.show(console)

    with box("columns"):
        shown_while(lambda: console.board.status.get("learning"), learning)
        with card(_("Models")):
            _models(console)
    with card(_("Train on a spreadsheet")):
        training.steps(console)


def _models(console: Console) -> None:
    def open_file(path: Path) -> None:
        opening.restart(console.worker.work(models.opened, path, console.library))

    def running() -> tuple[str | None, str | None, str | None]:
        status = console.board.status
        return status.get("model"), status.get("model_name"), status.get("model_date")

    def newest() -> tuple[list[Path], Path | None, Path | None]:
        return console.library.paths(), trainer.result, opening.result

    def draw(seen: tuple) -> None:
        for kept in console.library.models():
            _entry(console, kept, is_open=kept.path in seen[1:])

    trainer, opening, form = console.jobs["training"], console.jobs["opening"], Form(console)
    redrawn(running, lambda seen: _running(console, *seen), "stack live")
    with form.buttons():
        form.action(_("Retrain"), lambda *_form: training.retrain(console)).props("icon=refresh")
        upload_button(console, _("Open a model file"), "model", open_file)
    hint(_("Retrain uses the last spreadsheet and all the board's jar tests. It changes no dose."))
    with box("stack").props("id=training"):
        followed(trainer, _("Training"), lambda _path: None, console.trainer.stop)
        followed(opening, _("Reading"), lambda _path: None)
        redrawn(newest, draw)


def _running(console: Console, model_id: str | None, name: str | None, date: str | None) -> None:
    def go_back() -> None:
        swap.offer(console, title, lambda client, _progress: changes.rollback(client))

    if not model_id:
        ui.label(_("The board has no model. It can learn from jar tests alone."))
        return
    with box(""):
        pair(_("On the board"), name or _("a model"))
        if date:
            pair(_("Made on"), formats(console).day(date))
    title = _("Go back to the previous model")
    board_button(console, title, go_back, "undo")


def _entry(console: Console, kept: Kept, is_open: bool) -> None:
    """Its details are drawn only when it is unfolded, as years of retraining make a long list."""

    def fill() -> None:
        with entry.clear():
            if entry.value:
                _details(console, kept)

    verdict = kept.sentences(language()) or [_("It has not been judged.")]
    entry = fold(kept.path.stem).classes(f"kept {_LEVELS[kept.level]}")
    caption = f"{formats(console).moment(kept.unix_s)}. {verdict[0]}"
    entry.props.update({"caption": caption, "icon": ICONS[_LEVELS[kept.level]]})
    entry.on_value_change(fill)
    entry.set_value(is_open)


def _details(console: Console, kept: Kept) -> None:
    shown, name = formats(console), kept.path.stem
    ui.label(" ".join(kept.sentences(language())[1:]))
    if scores := kept.about.get("scores"):
        score_table(scores)
    with fold(_("What it learned from")):
        with box(""):
            for reading, ends in kept.ranges.items():
                span = " \u2013 ".join(shown.amount(end, unit_of(reading)) for end in ends)
                pair(name_of(reading), span)
        for text in kept.notes(language()):
            hint(text)
    with box("inline-row"):
        board_button(console, _("Put it on the board"), lambda: _flash(console, kept), main=True)
        save = partial(download, kept.path.read_bytes(), kept.path.name)
        button(_("Download the model"), save, "download")
        if report := kept.report():
            report_buttons(console, report, f"{name}.html")
    shown_while(lambda: console.board.status.get("model"), lambda: comparison.show(console, kept))


def _flash(console: Console, kept: Kept) -> None:
    def prepare(client: Client, progress: Progress) -> changes.Change:
        settings = demo.site_for(client, kept.path) if console.demo else None
        return changes.configure(client, settings, [kept.path], progress)

    warnings = kept.sentences(language())[:1] if kept.level == "poor" else []
    if lost := sorted(set(console.board.status.get("estimates", ())) - {kept.output}):
        warnings.append(_("The board will no longer estimate {names}.", names=", ".join(lost)))
    after: Any = None
    if console.demo:
        from flocdose.console import demo

        after = partial(demo.pour_water_for, kept.ranges)
        warnings.append(_("The simulated plant's probes and pump change to suit it."))
    swap.offer(console, _("Put it on the board"), prepare, "\n".join(warnings), after)
