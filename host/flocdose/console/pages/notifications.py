"""Who is told of calls, and whether the last message reached them."""

from typing import Any

from nicegui import ui

from flocdose.console.console import Console
from flocdose.console.pages.dialogs import dialog, finish
from flocdose.console.pages.forms import Form, Values
from flocdose.console.pages.parts import (
    _,
    box,
    button,
    card,
    formats,
    heading,
    hint,
    note,
    redrawn,
    worded,
)
from flocdose.console.recipients import Recipient
from flocdose.console.words import later
from flocdose.errors import InputError
from flocdose.message import Message

_EXAMPLES = {
    later("Email"): "mailtos://USER:PASSWORD@example.com?to=operator@example.com",
    "Telegram": "tgram://BOT_TOKEN/CHAT_ID",
    "SMS (Twilio)": "twilio://ACCOUNT_SID:AUTH_TOKEN@FROM_NUMBER/TO_NUMBER",
    "ntfy": "ntfys://SERVER/TOPIC",
}
_FAILED = Message("It could not be sent. Check the address, and this computer's network.")


def page(console: Console) -> None:
    with card(_("Who is called")):
        ui.label(
            _(
                "While the console runs, it sends each call, its clearing, and the loss of the "
                "board to everyone here. The board's call relay works without it."
            )
        )
        redrawn(lambda: console.notifier.recipients, lambda people: _list(console, people))
        button(_("Add someone"), lambda: _add(console), "add", main=True)
    if mqtt := console.mqtt:
        with card("MQTT"):
            redrawn(lambda: (mqtt.connected, mqtt.problem, mqtt.topic), lambda seen: _mqtt(*seen))


def _mqtt(connected: bool, problem: str, topic: str) -> None:
    if connected:
        note(_("The status is being published under {topic}.", topic=topic), "good")
    else:
        with note(_("The broker is not connected. The console keeps trying."), "caution"):
            hint(worded(problem))


def _list(console: Console, recipients: list[Recipient]) -> None:
    if not recipients:
        note(_("Nobody is on the list, so no alarm reaches a phone."), "caution")
    for recipient in recipients:
        _recipient(console, recipient)


def _recipient(console: Console, recipient: Recipient) -> None:
    def state(seen: tuple[bool, float | None]) -> None:
        failing, delivered_s = seen
        if failing:
            note(_("Messages are not getting through. The console keeps trying."), "alarm")
        elif delivered_s:
            hint(_("Last message sent: {when}", when=formats(console).moment(delivered_s)))
        else:
            hint(_("Nothing has been sent since the console started."))

    def test(*_form: Any) -> None:
        if not console.notifier.test(recipient):
            raise InputError(_FAILED)

    form = Form(console)
    with box("card stack"):
        heading(f"{recipient.name} ({recipient.service})", "h3")
        redrawn(lambda: (recipient.failures > 0, recipient.delivered_unix_s), state)
        with form.buttons():
            sent = _("The test was sent. Check that it arrived.")
            form.action(_("Send a test"), test, lambda _none: finish(sent), main=False)
            button(_("Remove"), lambda: _remove(console, recipient)).props("flat")


def _add(console: Console) -> None:
    def work(values: Values, _attempt: Any) -> None:
        if not values["name"]:
            raise InputError(Message("Give a name."), "name")
        console.notifier.add(values["name"][:60], values["address"])

    with dialog(console, _("Add someone")) as form:
        form.text("name", _("Name")).props("autofocus")
        secret = _("It holds a password, so it is never shown again.")
        form.text("address", _("Apprise address"), help=secret).props("spellcheck=false")
        with box("stack tight"):
            for service, example in _EXAMPLES.items():
                hint(f"{_(service)}: {example}")
        with form.buttons():
            added = _("Added. Send a test now.")
            form.action(_("Save"), work, lambda _none: finish(added))


def _remove(console: Console, recipient: Recipient) -> None:
    with dialog(console, _("Remove {name}?", name=recipient.name)) as form, form.buttons():
        form.action(
            _("Yes, go ahead"),
            lambda *_form: console.notifier.remove(recipient),
            lambda _none: finish(_("Removed.")),
        )
