"""The pieces that every page is made of. Each takes text, and none takes markup."""

import re
from collections.abc import Callable, Sequence
from inspect import iscoroutine
from typing import TYPE_CHECKING, Any, TypeVar

from nicegui import context, ui

from flocdose.console.console import Console
from flocdose.console.formats import Formats
from flocdose.console.refusals import for_page
from flocdose.console.words import words_in
from flocdose.words import advice

if TYPE_CHECKING:
    from flocdose.learn.scoring.verdict import Verdict

TICK_S = 0.5
_ICONS = {"": "info", "good": "check_circle", "caution": "warning", "alarm": "error"}
Shown = TypeVar("Shown")


def language() -> str:
    return context.client.storage["language"]


def _(text: str, /, **values: Any) -> str:
    return words_in(language())(text, **values)


def worded(message: object) -> str:
    """A job's message. An uploaded file is called by the name that its owner gave it."""
    uploads = re.escape(str(context.client.storage["uploads"]))
    return for_page(re.sub(rf"{uploads}(\W\w+){{2}}\W", "", str(message)), language())


def formats(console: Console) -> Formats:
    return Formats(language(), console.archive.settings)


def name_of(name: str) -> str:
    """Of an input or a pump, to start a line."""
    text = advice.name_of(name, language())
    return text if text[1:2].isupper() else text[:1].upper() + text[1:]


def box(classes: str, tag: str = "div") -> ui.element:
    return ui.element(tag).classes(classes)


def heading(text: str, tag: str = "h2") -> ui.label:
    label = ui.label(text)
    label.tag = tag
    return label


def hint(text: str) -> ui.label:
    return ui.label(text).classes("soft")


def card(title: str) -> ui.element:
    with box("card stack", "section") as section:
        heading(title)
    return section


def note(text: str, level: str = "") -> ui.element:
    """`level` is good, caution or alarm, each with its own sign. Returns the body, to add to."""
    with box(f"note {level}") as whole:
        if level == "alarm":
            whole.props("role=alert")
        ui.icon(_ICONS[level])
        with box("stack tight grow") as body:
            ui.label(text).classes("lines")
    return body


def pair(label: str, value: str) -> None:
    with box("pair"):
        ui.label(label)
        ui.label(value).classes("value")


def button(
    text: str, action: Callable[[], Any] | None = None, icon: str | None = None, main: bool = False
) -> ui.button:
    client = context.client

    async def clicked() -> None:
        # The button may be redrawn while its action is still at work, so that belongs to the page.
        with client:
            if action and iscoroutine(result := action()):
                await result

    made = ui.button(text, on_click=clicked if action else None, icon=icon)
    return made.props("unelevated" if main else "outline")


def table(headings: Sequence[str], rows: Sequence[Sequence[Any]], page: int = 0) -> ui.table:
    columns = [
        {"name": str(at), "field": str(at), "label": text, "align": "left"}
        for at, text in enumerate(headings)
    ]
    cells = [{"id": n} | {str(at): v for at, v in enumerate(row)} for n, row in enumerate(rows)]
    paged = page and len(rows) > page
    made = ui.table(columns=columns, rows=cells, pagination=page if paged else None)
    made.props["rows-per-page-options"] = [page]
    made.props[":pagination-label"] = "(first, last, all) => `${first}-${last} / ${all}`"
    return made.props("dense flat")


def verdict_table(verdict: "Verdict") -> None:
    headings, *rows = verdict.table()
    cells = [[_(name), *figures] for name, *figures in rows]
    table([worded(each) for each in headings], cells).props("wrap-cells").classes("scores")


def each_tick(update: Callable[[], Any]) -> None:
    update()
    ui.timer(TICK_S, update, immediate=False)


def redrawn(
    look: Callable[[], Shown], draw: Callable[[Shown], Any], classes: str = "stack"
) -> None:
    """Draw what `look` returns, and again whenever that changes."""
    area = box(classes)
    shown: Any = area

    def update() -> None:
        nonlocal shown
        if (seen := look()) != shown:
            shown = seen
            with area.clear():
                draw(seen)

    each_tick(update)


def shown_while(true: Callable[[], Any], draw: Callable[[], Any], classes: str = "stack") -> None:
    redrawn(lambda: bool(true()), lambda is_so: draw() if is_so else None, classes)
