"""Change a simulated plant's water, to see what the board does about it."""

from nicegui import ui

from flocboard.control.signals import plausible_range
from flocboard.quantities import DOSED_PH, SETTLED
from flocdose.console.attempt import Attempt
from flocdose.console.console import Console
from flocdose.console.pages.dialogs import dialog, finish
from flocdose.console.pages.forms import Values, board_button
from flocdose.console.pages.parts import _, card, formats, hint, name_of
from flocdose.message import Message
from flocdose.words.describing import unit_of

_MOST_M3_H = 100_000


def controls(console: Console) -> None:
    with card(_("Simulator")):
        hint(_("Bring a storm or break a probe, and see what the board does."))
        board_button(console, _("Change the water"), lambda: _water(console), "thunderstorm")


def _water(console: Console) -> None:
    def work(values: Values, attempt: Attempt) -> None:
        name, value = values["name"], None
        if not values["dead"]:
            low, high = plausible_range(name, inputs[name]) if name in inputs else (0, _MOST_M3_H)
            what = Message("The value")
            value = shown.units.read_within(
                values["value"], unit_of(name), low, high, what, "value"
            )
        attempt.client.request("water", **{name: value})

    settings = console.archive.settings
    inputs = settings["inputs"] if settings else {}
    treated = (SETTLED, DOSED_PH) if console.demo else ()  # the demo's plant works those out
    probes = [
        name for name, spec in inputs.items() if spec["kind"] != "lab" and name not in treated
    ]
    names, shown = [*probes, "flow"], formats(console)
    options = {name: f"{name_of(name)} {shown.unit(unit_of(name))}" for name in names}
    with dialog(console, _("Change the water")) as form:
        form.choice("name", _("Measurement"), options, names[0])
        form.number("value", _("Value"), "")
        form.add("dead", ui.checkbox(_("The instrument is dead, until you give it a value")))
        with form.buttons():
            done = _("Changed. The board takes a minute or two to believe it.")
            form.action(_("Save"), work, lambda _none: finish(done))
