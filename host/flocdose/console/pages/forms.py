"""Forms: fields, a job that takes their values once, and its refusal beside the field at fault."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, nullcontext
from inspect import iscoroutine
from itertools import count
from typing import Any

from nicegui import context, run, ui

from flocdose.console.changes import Overtaken
from flocdose.console.console import Console
from flocdose.console.jobs import log_unexpected
from flocdose.console.pages.parts import _, box, button, card, each_tick, note, worded
from flocdose.console.refusals import flags_in
from flocdose.jobs.confirming import Confirm, unconfirmed
from flocdose.link.client import NeedsConfirming

Values = dict[str, Any]
Work = Callable[[Values, Confirm], Any]  # runs in another thread


def open_dialog(title: str) -> ui.element:
    """Returns its body. A page has one dialog, so a double tap cannot open two."""
    storage = context.client.storage
    if "dialog" not in storage:
        with context.client.content:
            storage["dialog"] = ui.dialog().props("no-backdrop-dismiss transition-duration=0")
    storage["dialog"].open()
    with storage["dialog"].clear():
        return card(title)


def close_dialog() -> None:
    if dialog := context.client.storage.get("dialog"):
        dialog.close()


def finish(text: str) -> None:
    close_dialog()
    ui.notify(text, icon="check", color="primary", multi_line=True)


def explain(error: Exception) -> str:
    return worded(str(error) or type(error).__name__)


def board_button(console: Console, *arguments: Any, **options: Any) -> ui.button:
    """A button that is of no use while the board does not answer."""
    made = button(*arguments, **options)
    each_tick(lambda: made.set_enabled(console.board.live))
    return made


def _agreeing(yeses: int) -> Confirm:
    """A job that is tried again meets the warnings that were agreed to first, then any others."""
    warnings = count(1)
    return lambda warning: unconfirmed(warning) if next(warnings) > yeses else None


class Form:
    def __init__(self, console: Console) -> None:
        self.fields: dict[str, Any] = {}
        self._console, self._seen = console, console.changes.count
        self._busy = self._spent = False

    def text(self, name: str, label: str, value: str = "", help: str = "") -> ui.input:
        return self.add(name, ui.input(label, value=value).props("autocomplete=off"), help)

    def number(self, name: str, label: str, unit: str, value: str = "", help: str = "") -> ui.input:
        """It stays text, because the jobs read a decimal comma and a unit themselves."""
        field = self.text(name, f"{label} ({unit})" if unit else label, value, help)
        return field.props("inputmode=decimal")

    def choice(
        self,
        name: str,
        label: str,
        options: Mapping[Any, str],
        value: Any = None,
        help: str = "",
        searched: bool = False,
    ) -> ui.select:
        field = ui.select(
            dict(options),
            label=label,
            value=value if value in options else None,
            with_input=searched,
        )
        return self.add(name, field.props("behavior=menu transition-duration=0"), help)

    def add(self, name: str, field: Any, help: str = "") -> Any:
        if isinstance(field, ui.input | ui.select):
            field.props("outlined stack-label hide-bottom-space")
            field.props.set_optional("hint", help or None)
        field.on_value_change(lambda: self._mark(field, None))
        self.fields[name] = field
        return field

    def values(self) -> Values:
        given = {name: field.value for name, field in self.fields.items() if not field.is_deleted}
        return {name: v.strip() if isinstance(v, str) else v for name, v in given.items()}

    @contextmanager
    def buttons(self, cancel: bool = True) -> Iterator[None]:
        """Warnings appear below the buttons, where the second half of a double tap cannot land."""
        with box("inline-row"):
            yield
            if cancel:
                button(_("Cancel"), close_dialog).props("flat")
        self._outcome = box("stack")

    def action(
        self,
        label: str,
        work: Work,
        then: Callable[[Any], Any],
        subject: Callable[[Values], str] | str = "",
        main: bool = True,
    ) -> ui.button:
        """A form that names what it changes, its `subject`, can change that only once."""

        def guarded(values: Values, confirm: Confirm) -> Any:
            name = subject(values) if callable(subject) else subject
            with self._console.changes.making(name, self._seen) if name else nullcontext():
                return work(values, confirm)

        async def submit(values: Values, yeses: int) -> None:
            if self._busy or self._spent:
                return
            self._busy = True
            made.props("loading")
            self.forget_problems()
            try:
                result = await run.io_bound(guarded, values, _agreeing(yeses))
            except Exception as error:
                if not made.is_deleted:
                    self.refused(error, lambda: submit(values, yeses + 1))
                return
            finally:
                self._busy = False
                if not made.is_deleted:
                    made.props(remove="loading")
            self._spent = bool(subject)
            if subject:
                self._console.archive.refresh_soon()
            if not made.is_deleted and iscoroutine(rest := then(result)):
                await rest

        made = button(label, lambda: submit(self.values(), 0), main=main)
        return made

    def refused(self, error: Exception, agree: Callable[[], Any] | None = None) -> None:
        log_unexpected(error)
        if self.blame(error):
            return
        with self._outcome:
            if isinstance(error, NeedsConfirming):
                with note(explain(error), "caution"):
                    button(_("Yes, go ahead"), agree, main=True)
            else:
                note(explain(error), "caution" if isinstance(error, Overtaken) else "alarm")

    def blame(self, error: Exception) -> bool:
        """Show the error at the field that it names, if this form has that field."""
        names = [getattr(error, "field", None), *flags_in(str(error))]
        field = next((self.fields[name] for name in names if name in self.fields), None)
        if not isinstance(field, ui.input | ui.select) or field.is_deleted:
            return False
        for around in field.ancestors():
            if isinstance(around, ui.expansion):
                around.open()
        self._mark(field, explain(error))
        ui.run_javascript(f"reveal('{field.html_id}')")
        return True

    def forget_problems(self) -> None:
        self._outcome.clear()
        for field in self.fields.values():
            if not field.is_deleted and field.props.get("error"):
                self._mark(field, None)

    def _mark(self, field: Any, problem: str | None) -> None:
        if not problem:
            self._outcome.clear()  # a warning was about the values as they were
        if problem or field.props.get("error"):
            field.props.update({"error": bool(problem), "error-message": problem})
