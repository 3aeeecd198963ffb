"""Guided calibration: a probe against standards, a pump by drawdown, and its drive by a meter."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui

from flocdose.console.console import Console
from flocdose.console.pages import swap
from flocdose.console.pages.forms import (
    Form,
    Values,
    board_button,
    close_dialog,
    finish,
    open_dialog,
)
from flocdose.console.pages.parts import (
    _,
    box,
    each_tick,
    formats,
    hint,
    name_of,
    note,
    redrawn,
    table,
    worded,
)
from flocdose.console.words import later
from flocdose.errors import InputError
from flocdose.jobs import calibrating
from flocdose.jobs.confirming import Confirm
from flocdose.typed import number
from flocdose.words.describing import unit_of

_RUN_S, _METER_S = 60, 300


def subjects(console: Console) -> None:
    def draw(seen: tuple[dict | None, dict]) -> None:
        settings, kept = seen
        if not settings:
            hint(_("The board needs its settings first."))
            return
        for name in calibrating.probes(settings):
            described = calibrating.describe(name, kept.get(name), formats(console).units)
            row(_title(name), worded(described), partial(_probe, console, name))
        for name, spec in calibrating.pumps(settings).items():
            if name in calibrating.loops(settings):
                ends = f"4 mA = {spec['duty_4ma']:g}, 20 mA = {spec['duty_20ma']:g}"
                row(_drive_title(name), ends, partial(_drive, console, name, spec))
            described = calibrating.describe(name, kept.get(name), formats(console).units)
            row(_title(name), worded(described), partial(_pump, console, name, spec))

    def row(title: str, state: str, guide: Callable[[], None]) -> None:
        with box("pair middle"):
            with box("stack tight grow"):
                ui.label(title)
                hint(state)
            made = board_button(console, _("Calibrate"), guide)
            made.props["aria-label"] = _("Calibrate: {name}", name=title)

    archive = console.archive
    redrawn(
        lambda: (archive.settings, archive.backup.state["calibrations"] if archive.backup else {}),
        draw,
        "",
    )


def _title(name: str) -> str:
    pump, standby, _rest = name.partition(".standby")
    return _("{pump}: standby pump", pump=name_of(pump)) if standby else name_of(name)


def _drive_title(name: str) -> str:
    return _("{pump}: 4-20 mA output", pump=_title(name))


def _probe(console: Console, name: str) -> None:
    shown, unit, board = formats(console), unit_of(name), console.board
    points: list[list] = []
    settling: list[float] = []

    def begin() -> None:
        form = Form(console)
        with open_dialog(_("Calibrate: {name}", name=_title(name))):
            ui.label(_("The board holds its dose while the probe is out of the water."))
            with form.buttons():
                form.action(
                    _("Take the probe out of service"),
                    lambda *_form: calibrating.hold(board.client(), name),
                    lambda _seconds: standards(),
                )

    def read(values: Values, _confirm: Any) -> list:
        if len(points) == calibrating.MOST_STANDARDS:
            raise InputError(later("That is enough standards."))
        try:
            return calibrating.read_standard(
                board.client(), name, values["standard"], settling.append
            )
        finally:
            settling.clear()

    def keep(_values: Values, confirm: Confirm) -> str:
        if not points:
            raise InputError(later("Read at least one standard first."))
        return calibrating.keep(board.client(), name, points, confirm)

    def add(point: list) -> None:
        points.append(point)
        standards()

    def standards() -> None:
        def reading() -> str:
            now = shown.amount(settling[-1], unit, 4) if settling else ""
            return now and _("Waiting for it to settle: {reading}", reading=now)

        form = Form(console)
        with open_dialog(_("Calibrate: {name}", name=_title(name))):
            ui.label(_("Use {standards}.", standards=worded(calibrating.standards_for(name))))
            ui.label(_("Rinse the probe, put it in a standard, and give the standard's value."))
            if points:
                rows = [[shown.amount(each, unit, 4) for each in point[1::-1]] for point in points]
                table([_("Standard"), _("Read, uncalibrated")], rows)
            form.number("standard", _("Standard"), shown.unit(unit))
            state = hint("")
            each_tick(lambda: state.set_text(reading()))
            with form.buttons(cancel=False):
                form.action(_("Read it"), read, add)
                form.action(_("Keep the calibration"), keep, put_back, f"calibrate {name}", False)
                form.action(_("Give up"), lambda *_form: "", put_back, main=False)

    def put_back(kept: str) -> None:
        form = Form(console)
        with open_dialog(_("Calibrate: {name}", name=_title(name))):
            if kept:
                note(_("Kept: {calibration}", calibration=worded(kept)), "good")
            ui.label(_("Rinse the probe and put it back in the water."))
            with form.buttons(cancel=False):
                form.action(
                    _("It is back in the water"),
                    lambda *_form: calibrating.release(board.client(), name),
                    lambda s: finish(_("It is trusted again in {time}.", time=shown.duration(s))),
                )

    if f"{name}.calibrating" in board.status["alarms"]:  # as after a reload
        standards()
    else:
        begin()


def _pump(console: Console, name: str, spec: dict) -> None:
    board, duties = console.board, calibrating.drawdown_duties(spec)
    points: list[list] = []
    title = _("Calibrate: {name}", name=_title(name))

    def step(at: int, seconds: str) -> None:
        def run_pump(values: Values, _confirm: Any) -> int:
            run_s = round(number(values["seconds"], "The length of a run", "seconds"))
            calibrating.run_pump(board.client(), name, duties[at], run_s)
            return run_s

        def stop(*_form: Any) -> None:
            calibrating.stop_pump(board.client())

        form, stopping = Form(console), Form(console)
        with open_dialog(title):
            ui.label(
                _(
                    "Feed the pump from a measuring cylinder, against its usual back pressure, and "
                    "lead what it gives to waste. Fill the cylinder and note its level."
                )
            )
            ui.label(
                _("Run {at} of {runs}: duty {duty}", at=at + 1, runs=len(duties), duty=duties[at])
            )
            form.number("seconds", _("Length of the run"), "s", seconds)
            with form.buttons():
                form.action(_("Run the pump"), run_pump, lambda s: measure(at, s))
            with box("stack") as running, stopping.buttons(cancel=False):
                stopping.action(_("Stop"), stop, lambda _none: None, main=False)
            each_tick(
                lambda: running.set_visibility("drawdown" in " ".join(board.status["alarms"]))
            )

    def measure(at: int, run_s: int) -> None:
        def work(values: Values, confirm: Confirm) -> tuple[list, str]:
            drawn = values["drawn_ml"]
            point = [calibrating.drawdown_point(duties[at], drawn, run_s)] if drawn else []
            last = at + 1 == len(duties)
            return point, calibrating.keep(
                board.client(), name, points + point, confirm
            ) if last else ""

        def done(result: tuple[list, str]) -> None:
            points.extend(result[0])
            if result[1]:
                finish(_("Kept: {calibration}", calibration=worded(result[1])))
            else:
                step(at + 1, str(run_s))

        form = Form(console)
        with open_dialog(title):
            help = _("Leave it empty if the pump stalled.")
            form.number("drawn_ml", _("How much did it draw?"), "mL", help=help).props("autofocus")
            with form.buttons():
                form.action(_("Save"), work, done, f"calibrate {name}")

    step(0, str(_RUN_S))


def _drive(console: Console, name: str, spec: dict) -> None:
    board, duties = console.board, calibrating.loop_duties(spec)
    points: list[list[float]] = []
    title = _("Calibrate: {name}", name=_drive_title(name))

    def begin() -> None:
        def start(*_form: Any) -> None:
            calibrating.start_pump(board.client(), name, duties[len(points)], _METER_S, raw=True)

        form = Form(console)
        with open_dialog(title):
            ui.label(_("Disconnect the pump, and put a milliammeter in its place."))
            with form.buttons():
                label = _("Drive point {at} of 2", at=len(points) + 1)
                form.action(label, start, lambda _none: measure())

    def measure() -> None:
        def read(values: Values, _confirm: Any) -> float:
            milliamps = number(values["points"], "The current", "points")
            if not calibrating.stop_pump(board.client()):
                raise InputError(later("The output had stopped by then. Give up, and start again."))
            return milliamps

        def stop(*_form: Any) -> None:
            calibrating.stop_pump(board.client())

        form = Form(console)
        with open_dialog(title):
            form.number("points", _("What does the meter read?"), "mA").props("autofocus")
            with form.buttons(cancel=False):
                form.action(_("Save"), read, add)
                form.action(_("Give up"), stop, lambda _none: close_dialog(), main=False)

    async def add(milliamps: float) -> None:
        points.append([duties[len(points)], milliamps])
        if len(points) < len(duties):
            begin()
        else:
            await swap.offer(
                console, title, lambda client, _done: calibrating.loop_change(client, name, points)
            )

    begin()
