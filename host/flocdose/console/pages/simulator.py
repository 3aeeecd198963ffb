"""Change a simulated plant's water, to see what the board does about it."""

from typing import Any

from nicegui import ui

from flocdose.console.console import Console
from flocdose.console.pages.forms import Form, Values, board_button, finish, open_dialog
from flocdose.console.pages.parts import _, card, formats, hint, name_of
from flocdose.words.describing import unit_of


def controls(console: Console) -> None:
    with card(_("Simulator")):
        hint(_("Bring a storm or break a probe, and see what the board does."))
        board_button(console, _("Change the water"), lambda: _water(console), "thunderstorm")


def _water(console: Console) -> None:
    def work(values: Values, _confirm: Any) -> None:
        name = values["name"]
        value = (
            None
            if values["dead"]
            else shown.units.read(values["value"], unit_of(name), name, "value")
        )
        console.board.client().request("water", **{name: value})

    inputs = (console.archive.settings or {}).get("inputs", {})
    names = [*(name for name, spec in inputs.items() if spec["kind"] != "lab"), "flow"]
    form, shown = Form(console), formats(console)
    options = {name: f"{name_of(name)} {shown.unit(unit_of(name))}" for name in names}
    with open_dialog(_("Change the water")):
        form.choice("name", _("Measurement"), options, names[0])
        form.number("value", _("Value"), "")
        form.add("dead", ui.checkbox(_("The instrument is dead, until you give it a value")))
        with form.buttons():
            done = _("Changed. The board takes a minute or two to believe it.")
            form.action(_("Save"), work, lambda _none: finish(done))
