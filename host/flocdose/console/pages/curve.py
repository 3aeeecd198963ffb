"""The dose curve as a picture, and the jar tests that it was learned from."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from nicegui import ui

from flocboard.quantities import COAGULANT, DOSE_UNIT
from flocdose.console.attempt import Attempt
from flocdose.console.console import Console
from flocdose.console.pages import entries
from flocdose.console.pages.dialogs import dialog, finish
from flocdose.console.pages.forms import board_button
from flocdose.console.pages.parts import (
    _,
    box,
    fetched,
    fold,
    formats,
    hint,
    name_of,
    redrawn,
    shape,
    worded,
)
from flocdose.jobs import jars
from flocdose.words import dose

_WIDTH, _HEIGHT = 360, 250
_LEFT, _RIGHT, _TOP, _BOTTOM = 30, 352, 20, 216  # of the plot inside it
_NTU_TICKS = (1, 3, 10, 30, 100, 300, 1000, 3000)
_REDRAWN_S = 600  # the curve moves slowly, as tests age and the other readings change
_LISTED = 3


def show(console: Console) -> None:
    def look() -> tuple:
        board, status = console.board, console.board.status
        age = status.get("uptime_s", 0) // _REDRAWN_S
        return board.connections, status.get("revision"), age, console.archive.settings

    def draw(curve: jars.Curve) -> None:
        if not (settings := console.archive.settings):
            return
        mend = partial(entries.earlier_test, console, settings)
        if curve.ntu:
            _picture(console, curve, mend)
        redrawn(lambda: worded(dose.learning_text(console.board.status)), ui.label)
        with box("alarms"):
            for test in curve.tests[:_LISTED]:
                _line(console, test, mend)
            if older := curve.tests[_LISTED:]:
                with fold(_("{count} more", count=len(older))).props("dense"):
                    for test in older:
                        _line(console, test, mend)
        with box("inline-row"):
            add = partial(entries.jar_test, console, settings)
            board_button(console, _("Jar test"), add, "science", main=True)
            if curve.tests:
                board_button(console, _("Forget them all"), lambda: _forget(console)).props("flat")

    fetched(look, lambda: jars.curve(console.board.client()), draw)


class _Axes:
    """Turbidity runs across, on a logarithmic scale, to well beyond any water yet seen."""

    def __init__(
        self, curve: jars.Curve, seen_ntu: Sequence[float], doses: Sequence[float]
    ) -> None:
        beyond = 3 * max([*seen_ntu, 30])
        self.count = next(
            (at + 1 for at, ntu in enumerate(curve.ntu) if ntu >= beyond), len(curve.ntu)
        )
        self.ntu = curve.ntu[: self.count]
        most = max(*curve.high[: self.count], *curve.base[: self.count], *doses, 1)
        size = 10 ** math.floor(math.log10(most / 5))
        self.step = next(each * size for each in (1, 2, 5, 10) if 5 * each * size >= most)
        self.steps = math.ceil(most / self.step)

    def x(self, ntu: float) -> float:
        low, high = self.ntu[0], self.ntu[-1]
        share = math.log((min(max(ntu, low), high) + 1) / (low + 1)) / math.log(
            (high + 1) / (low + 1)
        )
        return round(_LEFT + share * (_RIGHT - _LEFT), 1)

    def y(self, mg_l: float) -> float:
        return round(_BOTTOM - min(mg_l / (self.step * self.steps), 1) * (_BOTTOM - _TOP), 1)

    def points(self, doses: Sequence[float]) -> list[str]:
        return [f"{self.x(ntu)},{self.y(mg_l)}" for ntu, mg_l in zip(self.ntu, doses, strict=False)]


def _picture(console: Console, curve: jars.Curve, mend: Callable[[dict], Any]) -> None:
    def present() -> tuple[float, float] | None:
        status = console.board.status
        ntu, pump = status["readings"].get("turbidity"), status["pumps"].get(COAGULANT)
        if ntu is None or not (pump and pump["target_mg_l"]):
            return None
        return axes.x(ntu), axes.y(pump["target_mg_l"])

    def draw_present(at: tuple[float, float] | None) -> None:
        if at:
            x, y = at
            shape("path", "now", d=f"M{x} {_TOP}V{_BOTTOM}M{x} {y - 6}l6 6-6 6-6-6z")
            shape("text", "middle strong", _("Now"), x=x, y=_TOP - 5)

    tests = [test for test in curve.tests if "turbidity" in test["readings"]]
    seen_ntu = [test["readings"]["turbidity"] for test in tests]
    seen_ntu.append(console.board.status["readings"].get("turbidity") or 0)
    axes = _Axes(curve, seen_ntu, [test["dose_mg_l"] for test in tests])
    with shape("svg", "curve", viewBox=f"0 0 {_WIDTH} {_HEIGHT}"):
        _grid(axes)
        edge = [*axes.points(curve.low), *reversed(axes.points(curve.high))]
        shape("polygon", "band", points=" ".join(edge))
        shape("polyline", "base", points=" ".join(axes.points(curve.base)))
        shape("polyline", "trace", points=" ".join(axes.points(curve.learned)))
        redrawn(present, draw_present, "", "g")
        for test in reversed(tests):  # the newest on top
            x, y = axes.x(test["readings"]["turbidity"]), axes.y(test["dose_mg_l"])
            dot = shape("circle", "test newest" if test is tests[0] else "test", cx=x, cy=y, r=4)
            dot.on("click", partial(mend, test))
    learning = console.board.status["learning"]
    from_model = learning and learning["base"] == "model"
    with box("inline-row legend soft"):
        for key, text in (
            ("trace", _("Learned")),
            ("band", _("Likely range")),
            ("base", _("The model") if from_model else _("The starting chart")),
            ("test", _("Jar test: tap to correct")),
        ):
            ui.label(text).classes(f"key-{key}")


def _grid(axes: _Axes) -> None:
    for step in range(axes.steps + 1):
        y = axes.y(step * axes.step)
        shape("path", "rule", d=f"M{_LEFT} {y}H{_RIGHT}")
        shape("text", "end", f"{step * axes.step:g}", x=_LEFT - 4, y=y + 4)
    for ntu in _NTU_TICKS:
        if axes.ntu[0] <= ntu <= axes.ntu[-1]:
            shape("path", "rule", d=f"M{axes.x(ntu)} {_TOP}V{_BOTTOM}")
            shape("text", "middle", str(ntu), x=axes.x(ntu), y=_BOTTOM + 14)
    shape("text", "", DOSE_UNIT, x=0, y=_TOP - 10)
    shape("text", "middle", f"{name_of('turbidity')} (NTU)", x=(_LEFT + _RIGHT) / 2, y=_HEIGHT - 3)


def _line(console: Console, test: dict, mend: Callable[[dict], Any]) -> None:
    shown = formats(console)
    with box("line", "button").on("click", partial(mend, test)):
        ui.label(shown.amount(test["dose_mg_l"], DOSE_UNIT)).classes("value")
        ui.label(shown.amount(test["readings"].get("turbidity"), "NTU")).classes("grow")
        hint(entries.sampled(console, test))
        ui.icon("edit")


def _forget(console: Console) -> None:
    def work(_values: Any, attempt: Attempt) -> None:
        jars.clear(attempt.client, attempt.confirm)

    with dialog(console, _("Forget them all")) as form:
        ui.label(_("All that the board has learned from jar tests is lost. They stay in the log."))
        with form.buttons():
            form.action(_("Forget them"), work, lambda _none: finish(_("Done.")))
