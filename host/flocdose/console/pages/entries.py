"""What an operator enters: a jar test, a lab value, the mode and a refill. Each is one tap away."""

from typing import Any

from nicegui import ui

from flocboard.quantities import AUTO, COAGULANT, DOSE_UNIT, HAND, OFF, SHADOW
from flocdose.console.console import Console
from flocdose.console.pages.forms import (
    Form,
    Values,
    board_button,
    close_dialog,
    finish,
    open_dialog,
)
from flocdose.console.pages.parts import _, box, button, formats, hint, name_of, redrawn
from flocdose.console.words import later
from flocdose.jobs import operating
from flocdose.jobs.confirming import Confirm
from flocdose.words.describing import unit_of

MODES = {AUTO: later("Auto"), HAND: later("Hand"), SHADOW: later("Shadow"), OFF: later("Off")}
_FOR_HAND = ("dose", "minutes")
_MODE_MEANINGS = {
    AUTO: later("Doses by the model."),
    HAND: later("Feeds a dose that you give, for a limited time."),
    SHADOW: later("Works out and logs the dose, and feeds nothing. Other equipment must dose."),
    OFF: later("Stops the pumps."),
}


def buttons(console: Console) -> None:
    def draw(settings: dict | None) -> None:
        if settings:
            for text, icon, dialog in (
                (_("Jar test"), "science", _jar),
                (_("Lab value"), "edit_note", _lab_value),
                (_("Mode"), "toggle_on", _mode),
                (_("Refill"), "propane_tank", _refill),
            ):
                board_button(console, text, lambda opens=dialog: opens(console, settings), icon)

    redrawn(lambda: console.archive.settings, draw, "actions")


def _jar(console: Console, settings: dict) -> None:
    def work(values: Values, confirm: Confirm) -> dict:
        readings = {name: values[f"reading {name}"] for name in settings["inputs"]}
        given = {name: text for name, text in readings.items() if text}
        client, ago = console.board.client(), values["minutes_ago"] or 0
        return operating.enter_jar(client, values["dose"], ago, given, confirm)

    def done(kept: dict) -> None:
        text = _("Jar test kept: {dose}.", dose=shown.amount(kept["dose_mg_l"], DOSE_UNIT, 4))
        again = _("It replaces the earlier test of the same sample.")
        finish(f"{text} {again}" if kept["replaced"] else text)

    form, shown = Form(console), formats(console)
    with open_dialog(_("Jar test")):
        form.number("dose", _("Best dose"), DOSE_UNIT).props("autofocus")
        form.number("minutes_ago", _("Minutes since the water was sampled"), "", "0")
        with ui.expansion(_("Measurements of the sample (optional)")):
            for name in settings["inputs"]:
                form.number(f"reading {name}", name_of(name), shown.unit(unit_of(name)))
        with form.buttons():
            form.action(_("Save"), work, done, "jar")
        if console.board.status["jar"]:
            button(_("Forget the earlier tests"), lambda: _forget_jars(console)).props("flat")


def _forget_jars(console: Console) -> None:
    def work(_values: Values, confirm: Confirm) -> None:
        operating.clear_jars(console.board.client(), confirm)

    form = Form(console)
    with open_dialog(_("Forget the earlier tests")):
        ui.label(_("They will no longer correct the model's dose. They stay in the log."))
        with form.buttons():
            form.action(_("Forget them"), work, lambda _none: finish(_("Done.")), "jar")


def _lab_value(console: Console, settings: dict) -> None:
    def work(values: Values, confirm: Confirm) -> tuple[str, float]:
        client, name = console.board.client(), values["name"]
        if name == "flow":
            return name, operating.enter_flow(client, values["flow"], confirm)
        return name, operating.enter_value(client, name, values["value"], confirm)

    def done(entered: tuple[str, float]) -> None:
        name, value = entered
        amount = shown.amount(value, unit_of(name), 5)
        finish(_("{name} is now {value}.", name=name_of(name), value=amount))

    def value_field(name: str) -> None:
        key = "flow" if name == "flow" else "value"
        form.number(key, _("Value"), shown.unit(unit_of(name))).props("autofocus")

    names = [name for name, spec in settings["inputs"].items() if spec["kind"] == "lab"]
    names += ["flow"] if settings["flow"]["kind"] in ("fixed", "entered") else []
    form, shown = Form(console), formats(console)
    with open_dialog(_("Lab value")):
        if not names:
            _not_set_up(_("This site has no lab values: a probe gives each of its readings."))
            return
        chosen = form.choice("name", _("Measurement"), {n: name_of(n) for n in names}, names[0])
        area = box("stack")

        def redraw() -> None:
            with area.clear():
                value_field(chosen.value)

        redraw()
        chosen.on_value_change(redraw)
        with form.buttons():
            form.action(_("Save"), work, done, lambda values: f"value {values['name']}")


def _mode(console: Console, settings: dict) -> None:
    def work(values: Values, confirm: Confirm) -> str:
        mode = values["mode"]
        dose, minutes = (values[key] or None if mode == HAND else None for key in _FOR_HAND)
        operating.set_mode(console.board.client(), mode, dose, minutes, confirm)
        return mode

    def chosen() -> None:
        meaning.set_text(_(_MODE_MEANINGS[mode.value]))
        for_hand.set_visibility(mode.value == HAND)

    def subject(values: Values) -> str:
        return "" if values["mode"] == OFF else "mode"  # nothing may stand in the way of a stop

    status, form = console.board.status, Form(console)
    present = status["pumps"][COAGULANT]["target_mg_l"]
    usual_minutes = min(30, settings["timing"]["hand_max_s"] // 60)
    with open_dialog(_("Mode")):
        options = {name: _(text) for name, text in MODES.items()}
        mode = form.add("mode", ui.toggle(options, value=status["mode"]).props("unelevated"))
        meaning = hint("")
        with box("stack") as for_hand:
            form.number("dose", _("Dose"), DOSE_UNIT, f"{present:.3g}" if present else "")
            form.number("minutes", _("For how many minutes"), "", str(usual_minutes))
        chosen()
        mode.on_value_change(chosen)
        with form.buttons():
            form.action(
                _("Set the mode"),
                work,
                lambda name: finish(_("The mode is {mode}.", mode=options[name])),
                subject,
            )


def _refill(console: Console, settings: dict) -> None:
    def work(values: Values, _confirm: Any) -> float:
        client = console.board.client()
        name = operating.refill(client, values["pump"], values["amount"] or None)
        return client.status()["stock"][name]["litres"]

    def done(litres: float) -> None:
        finish(_("The tank holds {amount}.", amount=shown.amount(litres, "L", 4)))

    tanks = {name: name_of(name) for name, spec in settings["pumps"].items() if "tank" in spec}
    form, shown = Form(console), formats(console)
    with open_dialog(_("Refill")):
        if not tanks:
            _not_set_up(_("This site keeps no count of its stock: no pump has a tank section."))
            return
        form.choice("pump", _("Tank"), tanks, next(iter(tanks)))
        help = _("Leave it empty if the tank is full.")
        form.number("amount", _("What the tank now holds"), shown.unit("L"), help=help)
        with form.buttons():
            form.action(_("Save"), work, done, lambda values: f"refill {values['pump']}")


def _not_set_up(text: str) -> None:
    ui.label(text)
    ui.link(_("Change the site's settings"), "/commissioning/site")
    button(_("Close"), close_dialog)
