"""The site as a form, made from the settings' one definition."""

import zoneinfo
from functools import partial
from pathlib import Path
from typing import Any

from nicegui import run, ui

from flocdose.console.console import Console
from flocdose.console.draft import PAIRS, Draft, Setting
from flocdose.console.pages import swap
from flocdose.console.pages.files import download, upload_button
from flocdose.console.pages.forms import Form, Values, board_button, close_dialog, open_dialog
from flocdose.console.pages.parts import (
    _,
    box,
    button,
    card,
    hint,
    language,
    name_of,
    note,
    redrawn,
    worded,
)
from flocdose.console.words import later
from flocdose.errors import InputError
from flocdose.jobs import changes
from flocdose.language import LANGUAGES
from flocdose.site import boards, files, meanings, schema

TITLES = {
    "site": later("Plant"),
    "flow": later("Flow"),
    "contacts": later("Contacts"),
    "timing": later("Timing"),
    "ads1115": later("Analog converters"),
    "modbus": later("Modbus"),
    "inputs": later("Input"),
    "limits": later("Alarm limits"),
    "pumps": later("Pump"),
    "standby": later("Standby pump"),
    "tank": later("Tank"),
    "trim": later("Feedback trim"),
    "clock": later("Battery clock"),
    "panel": later("Panel"),
}


def page(console: Console) -> None:
    with card(_("The site's settings")):
        redrawn(lambda: console.archive.settings, lambda present: _Editor(console, present))


class _Editor:
    """Unsent changes stay with the console, so a reload or a lost connection loses no typing."""

    def __init__(self, console: Console, present: dict | None) -> None:
        self._console, self._present = console, present
        self._unchanged = Draft(present).sections if present else None
        self._area = box("stack")
        base, kept = console.draft or (None, None)
        self._show(kept.copy() if kept and base == present else Draft(present) if present else None)

    def _show(self, draft: Draft | None) -> None:
        self._form = Form(self._console)
        self._folds: dict[str, ui.expansion] = {}
        with self._area.clear():
            if draft:
                self._draft = draft
                self._editing()
            else:
                self._starting()

    def _replace(self, draft: Draft | None) -> None:
        self._console.draft = (self._present, draft.copy()) if draft else None
        self._show(draft or (Draft(self._present) if self._present else None))

    def _starting(self) -> None:
        def start() -> None:
            self._replace(Draft.new(board.value, language(), units.value))

        ui.label(_("There are no settings yet. Choose the board to start a new site."))
        board = self._form.choice("board", _("Board"), _boards(), "pico")
        units = self._form.choice("units", _("Units"), _units(), "metric")
        with self._form.buttons(cancel=False):
            button(_("Start a new site"), start, main=True)
            upload_button(self._console, _("Open a site file"), "site", self._open)

    def _editing(self) -> None:
        order = list(schema.SECTIONS)
        for path in sorted(self._draft.sections, key=lambda p: (order.index(p.split(".")[0]), p)):
            self._folds[path] = ui.expansion(_title(path)).props("duration=0")
            self._section(path)
        with box(""):
            button(_("Add a section"), self._add, "add")
        redrawn(lambda: self._draft.sections != self._unchanged, self._unsent)
        with self._form.buttons(cancel=False):
            board_button(self._console, _("Check and send"), self._send, main=True)
            button(_("Download the site file"), self._download, "download")
            upload_button(self._console, _("Open a site file"), "site", self._open)

    def _unsent(self, changed: bool) -> None:
        if changed:
            with note(_("These changes are not on the board yet."), "caution"):
                button(_("Discard them"), lambda: self._replace(None))

    def _section(self, path: str) -> None:
        def remove() -> None:
            self._draft.remove(path)
            self._replace(self._draft)

        with self._folds[path].clear():
            hint(worded(meanings.SECTIONS[schema.title_of(path)]))
            with box("fields"):
                for setting in self._draft.applying(path):
                    self._field(path, setting)
            if self._draft.removable(path):
                with box(""):
                    button(_("Remove this section"), remove, "delete")

    def _field(self, path: str, setting: Setting) -> None:
        def changed() -> None:
            self._draft.sections[path][setting.key] = (
                scale.kept(field.value) if scale else field.value
            )
            self._console.draft = (self._present, self._draft.copy())
            if place == "site.units":
                for other in set(self._folds) - {path}:
                    self._section(other)
            elif self._draft.applying(path) != shown:
                self._section(path)

        place, value = f"{path}.{setting.key}", self._draft.sections[path][setting.key]
        label, shown = setting.key, self._draft.applying(path)
        meaning = worded(meanings.KEYS[schema.title_of(path)][setting.key])
        if place == "site.board":
            meaning = ""  # which says where to find the list that this field shows
        if scale := self._draft.scale(path, setting.key):
            label, value = scale.label, scale.shown(value)
            meaning = meaning.replace("mL/min", "gph")
        if setting.kind == "points":
            meaning += f". {_(PAIRS)}"
        label += " *" * (setting.default == schema.REQUIRED)
        field: Any
        if options := _options(place, setting, value):
            field = self._form.choice(place, label, options, value, meaning, len(options) > 20)
            field.props.set_bool("clearable", setting.default is None)
        else:
            field = self._form.text(place, label, value, meaning)
        field.props["data-setting"] = place
        field.on_value_change(changed)

    def _add(self) -> None:
        def work(values: Values, _confirm: Any) -> str:
            path = f"inputs.{values['own'].lower()}" if values["own"] else values["path"]
            if not path or path in self._draft.sections or "." in values["own"]:
                raise InputError(later("Choose a section that the site does not have yet."), "path")
            return path

        def add(path: str) -> None:
            close_dialog()
            self._draft.add(path)
            self._replace(self._draft)
            self._folds[path].open()

        form = Form(self._console)
        with open_dialog(_("Add a section")):
            form.choice(
                "path", _("Section"), {path: _title(path) for path in self._draft.addable()}
            )
            form.text("own", _("Or an input with a name of your own"))
            with form.buttons():
                form.action(_("Add"), work, add)

    async def _open(self, path: Path) -> None:
        try:
            self._replace(Draft(await run.io_bound(files.load, path)))
        except InputError as error:
            self._form.refused(error)

    def _checked(self) -> tuple[dict, list[str]] | None:
        self._form.forget_problems()
        try:
            return self._draft.review()
        except InputError as error:
            if error.field in self._folds:
                self._folds[error.field].open()
            self._form.refused(error)
            return None

    async def _send(self) -> None:
        if checked := self._checked():
            send, remarks = partial(_configure, checked[0]), list(map(worded, checked[1]))
            await swap.offer(self._console, _("The site's settings"), send, remarks=remarks)

    def _download(self) -> None:
        if checked := self._checked():
            download(files.to_toml(checked[0]), "site.toml")


def _configure(settings: dict, client: Any, progress: Any) -> changes.Change:
    return changes.configure(client, settings, (), progress)


def _title(path: str) -> str:
    title, names = _(TITLES[schema.title_of(path)]), path.split(".")[1:]
    return f"{title}: {name_of(names[0])}" if names else title


def _boards() -> dict[str, str]:
    return {name: boards.load(name).title for name in boards.names()}


def _units() -> dict[str, str]:
    return {"metric": _("Metric"), "us": _("US")}


def _options(place: str, setting: Setting, value: Any) -> dict | None:
    if place == "site.board":
        return _boards()
    if place == "site.units":
        return _units()
    if place == "site.language":
        return LANGUAGES
    if place == "site.timezone":
        return {zone: zone for zone in sorted({*zoneinfo.available_timezones(), value or "UTC"})}
    if setting.kind == "flag":
        return {True: _("yes"), False: _("no")}
    return {each: str(each) for each in setting.bounds} if setting.kind == "choice" else None
