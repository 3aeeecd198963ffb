"""The fields that say how to read an uploaded spreadsheet.

A field that does a flag's work is named by that flag, so a message that asks for the flag finds it.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nicegui import ui

from flocdose.console.labels import LABELS
from flocdose.console.pages.forms import Form, Values
from flocdose.console.pages.parts import _, box, fold, heading, table
from flocdose.console.words import later
from flocdose.errors import InputError
from flocdose.message import Message, flag
from flocdose.typed import number

if TYPE_CHECKING:
    from flocdose.console.preview import Preview

_CHOICES = {
    "--date-order": {
        "dmy": later("Day first"),
        "mdy": later("Month first"),
        "ymd": later("Year first"),
    },
    "--decimal": {"point": later("1.5 (point)"), "comma": later("1,5 (comma)")},
}
_EXAMPLES = {
    "--unit": "conductivity=mS/cm; temperature=F",
    "--time-format": "%d/%m/%Y %H:%M",
    "--time-zone": "America/Tegucigalpa",
    "--encoding": "cp1252",
}


def show(form: Form, path: Path, preview: "Preview", turn_to: Callable[[str], None]) -> None:
    heading(path.name, "h3")
    if len(preview.sheets) > 1:
        sheets = {each: each for each in preview.sheets}
        sheet = form.choice("sheet", _("Sheet"), sheets, preview.sheet)
        sheet.on_value_change(lambda: turn_to(sheet.value))
        form.add("only", ui.checkbox(_("Only this sheet, and not the others with these columns")))
    table(list(preview.columns.values()), preview.rows)


def column(
    form: Form, preview: "Preview", name: str, label: str = "", guess: str = "", help: str = ""
) -> None:
    chosen = preview.guesses.get(guess)
    form.choice(name, label or _(LABELS[name]), preview.columns, chosen, help).props("clearable")


@contextmanager
def more(form: Form, preview: "Preview") -> Iterator[None]:
    """A fold of what few files need, to add to."""
    with fold(_("More columns and options")), box("fields"):
        yield
        column(form, preview, "clock", _("Time of day, if it has its own column"), "clock")
        for name, options in _CHOICES.items():
            worded = {key: _(text) for key, text in options.items()}
            form.choice(name, _(LABELS[name]), worded).props("clearable")
        for name, example in _EXAMPLES.items():
            form.text(name, _(LABELS[name]), help=_("Such as {example}", example=example))
        help = _("For a file in which each instrument has its own times.")
        form.number("--max-age", _(LABELS["--max-age"]), "min", help=help)


def times(values: Values) -> list[str]:
    return (
        [each for each in (values["--time"], values["clock"]) if each] if values["--time"] else []
    )


def reading(values: Values) -> dict[str, Any]:
    """The fields of a ReadOptions."""
    pairs = [each.partition("=") for each in values["--unit"].split(";") if each.strip()]
    if not all(name.strip() and unit.strip() for name, _equals, unit in pairs):
        raise InputError(Message("Write each as a name, an equals sign and a unit."), "--unit")
    minutes = values["--max-age"] and number(values["--max-age"], flag("--max-age"))
    return ({"max_age_s": 60 * minutes} if minutes else {}) | {
        "date_order": values["--date-order"],
        "decimal": values["--decimal"],
        "units": {name.strip().lower(): unit.strip() for name, _equals, unit in pairs},
        "sheets": [values["sheet"]] if values.get("only") else [],
        "time_zone": values["--time-zone"] or None,
        "encoding": values["--encoding"] or None,
        "time_format": values["--time-format"] or None,
    }
