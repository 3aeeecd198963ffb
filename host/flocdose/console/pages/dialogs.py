"""A dialog: one or more forms in turn. However it ends, nothing of it is sent afterwards."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any

from nicegui import background_tasks, context, run, ui

from flocdose.console.console import Console
from flocdose.console.pages.forms import Form, toast
from flocdose.console.pages.parts import card
from flocdose.errors import InputError, LinkError
from flocdose.link.client import Client


class Dialog:
    def __init__(
        self, console: Console, title: str, stop: Callable[[Client], Any] | None = None
    ) -> None:
        """`stop` ends what the dialog may have started on the board.

        Where that fails, or the browser has gone, every page shows it with a button to end it.
        """
        self.ended = False
        self._console, self._title, self._stop = console, title, stop
        self._forms: list[Form] = []
        storage = context.client.storage
        if earlier := storage.get("dialog"):  # a page has one, so a double tap cannot open two
            earlier.close()
            earlier._window.delete()
        else:
            context.client.on_delete(lambda: storage["dialog"]._end_forms())
        storage["dialog"] = self
        with context.client.content:
            self._window = ui.dialog(value=True).props("no-backdrop-dismiss transition-duration=0")
        self._window.on_value_change(self._end)

    @contextmanager
    def step(self) -> Iterator[Form]:
        """Show a new form in place of the last."""
        self._end_forms()
        self._forms.append(form := Form(self._console, self.close))
        with self._window.clear(), card(self._title):
            yield form

    def close(self) -> None:
        self._window.close()

    def _end_forms(self) -> None:
        for form in self._forms:
            form.end()

    def _end(self) -> None:
        self.ended = True
        self._end_forms()
        self._window.clear()
        if (stop := self._stop) and any(form.sent for form in self._forms):
            background_tasks.create(run.io_bound(self._stop_on_board, stop))

    def _stop_on_board(self, stop: Callable[[Client], Any]) -> None:
        with suppress(InputError, LinkError):
            stop(self._console.board.client())


def dialog(console: Console, title: str) -> AbstractContextManager[Form]:
    """One of a single step, to use in a `with`."""
    return Dialog(console, title).step()


def finish(text: str = "") -> None:
    """Close the page's dialog, and say what was done."""
    if shown := context.client.storage.get("dialog"):
        shown.close()
    if text:
        toast(text)
