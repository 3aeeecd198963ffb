"""Files to and from the browser."""

import shutil
from collections.abc import Callable
from inspect import iscoroutine
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from nicegui import context, ui
from nicegui.events import UploadEventArguments

from flocboard.contract.settings import Settings
from flocdose.console import models
from flocdose.console.console import Console
from flocdose.console.guard import UPLOAD_BYTES
from flocdose.console.pages.forms import Form
from flocdose.console.pages.parts import _, box, button, language, link_button, note, redrawn
from flocdose.progress import silent


def upload_button(
    console: Console, label: str, kind: str, then: Callable[[Path], Any], main: bool = False
) -> None:
    """The file is kept under its own name, until the next one of its `kind`."""
    client = context.client

    async def arrived(event: UploadEventArguments) -> None:
        folder = console.uploads / kind
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True, exist_ok=True)
        name = "".join(c for c in event.file.name if c.isalnum() or c in " ._-()")[-60:]
        await event.file.save(path := Path(mkdtemp(dir=folder)) / (name.strip(" .") or kind))
        ended()
        with client:
            if iscoroutine(result := then(path)):
                await result

    def ended(problem: str = "") -> None:
        upload.reset()
        choose.props(remove="loading")
        with problems.clear():
            if problem:
                note(problem, "alarm")

    too_large = _("That file is over the limit of {size} MB.", size=UPLOAD_BYTES // 1_000_000)
    failed = _("The file did not arrive. Try again.")
    upload = ui.upload(on_upload=arrived, max_file_size=UPLOAD_BYTES, auto_upload=True)
    upload.on_rejected(lambda: ended(too_large)).on("failed", lambda: ended(failed), [])
    upload.on("uploading", lambda: choose.props("loading"), [])
    choose: ui.button = button(label, icon="upload_file", main=main)
    # A browser opens its file chooser only from the tap itself, not at the server's word.
    choose.on("click", js_handler=f"() => getElement({upload.id}).$refs.qRef.pickFiles()")
    problems: ui.element = box("stack whole")


def download(content: str | bytes, name: str, simulated: bool = False) -> None:
    ui.download.content(content, f"SIMULATED-{name}" if simulated else name)


def report_buttons(console: Console, html: str, name: str, simulated: bool = False) -> None:
    _document_buttons(
        console, html, _("Open the report"), _("Download the report"), name, simulated
    )


def _document_buttons(
    console: Console, html: str, opens: str, saves: str, name: str, simulated: bool = False
) -> None:
    link_button(opens, console.publish(html), "open_in_new").props("target=_blank")
    button(saves, lambda: download(html, name, simulated), "download")


def wiring_sheet_button(console: Console) -> None:
    def draw(settings: Settings | None) -> None:
        def make(*_form: Any) -> str:
            return console.worker.run(models.wiring_sheet, settings, tongue, progress=silent)

        def offer(html: str) -> None:
            with made.clear():
                _document_buttons(
                    console, html, _("Open the wiring sheet"), _("Download it"), "wiring.html"
                )

        if settings:
            form, tongue = Form(console), language()
            with box("inline-row") as made, form.buttons():
                form.action(_("Make the wiring sheet"), make, offer, main=False)

    redrawn(lambda: console.archive.settings, draw)
