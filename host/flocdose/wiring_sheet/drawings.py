"""The sheet's drawings, as SVG. Every label is already in the reader's language."""

import textwrap
from collections.abc import Sequence
from typing import Any

import schemdraw
from schemdraw import elements
from schemdraw.util import Point

Step = tuple[str, str]  # a symbol, which is "" for an end, and its label
_IN_SERIES = {
    "fuse": elements.FuseIEC,
    "switch": elements.Switch,
    "resistor": elements.ResistorIEC,
    "diode": elements.Schottky,
}
_TO_GROUND = {"resistor_down": elements.ResistorIEC, "capacitor_down": elements.Capacitor}
_BOX = Point((2.8, 1.2))
_WIDTH = 22  # of every drawing, so that all are to one scale
_ROW = 0.85  # between the controller's terminals


def controller(title: str, left: Sequence[Step], right: Sequence[Step]) -> bytes:
    """Each terminal, with what lands on it."""
    drawing, width = _new(-8.5), 5
    bottom = -_ROW * (max(len(left), len(right)) + 1)
    drawing.add(elements.Rect((0, 0), (width, bottom), fill="#f2f2f2").at((0, 0)))
    drawing.add(elements.Label().at((width / 2, 0.4)).label(title))
    for wires, x, outward, near, far in (
        (left, 0, -1, "left", "right"),
        (right, width, 1, "right", "left"),
    ):
        for row, (terminal, what) in enumerate(wires, 1):
            y = -row * _ROW
            drawing.add(elements.Line().endpoints((x, y), (x + outward, y)))
            drawing.add(elements.Dot(open=True).at((x, y)).theta(0).label(terminal, loc=far))
            drawing.add(
                elements.Dot().at((x + outward, y)).theta(0).label(_wrapped(what, 34), loc=near)
            )
    return _svg(drawing)


def line(steps: Sequence[Step]) -> bytes:
    """Parts in series, between the two ends."""
    (_, first), *parts, (_, last) = steps
    drawing, at = _new(-3.4), Point((0, 0))
    drawing.add(elements.Dot(open=True).at(at).label(_wrapped(first, 18), loc="left"))
    for symbol, label in [*parts, ("", "")]:
        at = _rightward(drawing, elements.Line(), at, 0.5)
        if symbol in _IN_SERIES:
            at = _rightward(drawing, _IN_SERIES[symbol]().label(label), at, 1.6)
        elif symbol in _TO_GROUND:
            drawing.add(elements.Dot().at(at))
            drawing.add(_TO_GROUND[symbol]().at(at).down(1.9).label(label, loc="bottom"))
            drawing.add(elements.Ground(lead=False))
            at = _rightward(drawing, elements.Line(), at, 1)
        elif symbol:
            _box(drawing, at + Point((_BOX.x / 2, 0)), label)
            if symbol == "coil":
                _flyback(drawing, at)
            at += Point((_BOX.x, 0))
    drawing.add(elements.Dot(open=True).at(at).theta(0).label(_wrapped(last, 18), loc="right"))
    return _svg(drawing)


def bus(steps: Sequence[Step]) -> bytes:
    """Parts that stand across the pair A and B."""
    drawing, apart, height = _new(-3.4), 3.1, 2.4
    stub = (height - _BOX.y) / 2
    for name, y in (("A", height), ("B", 0)):
        drawing.add(elements.Line().endpoints((0, y), (apart * (len(steps) - 1), y)))
        drawing.add(elements.Label().at((-0.4, y)).label(name))
    for number, (symbol, label) in enumerate(steps):
        top, bottom = (number * apart, height), (number * apart, 0)
        if symbol == "box":
            for rail, inward in ((top, -1), (bottom, 1)):
                drawing.add(
                    elements.Line().endpoints(rail, Point(rail) + Point((0, inward * stub))).idot()
                )
            _box(drawing, Point((number * apart, height / 2)), label)
        else:
            side = "bottom" if number else "top"
            drawing.add(_IN_SERIES[symbol]().endpoints(top, bottom).label(label, loc=side))
    return _svg(drawing)


def _new(left: float) -> schemdraw.Drawing:
    """An unseen line sets its width, as labels would be cut off by a guess at the reader's font."""
    drawing = schemdraw.Drawing(canvas="svg", fontsize=9, lw=1.2, inches_per_unit=0.36, margin=0.25)
    drawing.add(elements.Line().endpoints((left, 0), (left + _WIDTH, 0)).color("white"))
    return drawing


def _rightward(drawing: schemdraw.Drawing, part: Any, start: Point, length: float) -> Point:
    """Add a part that has two ends, and give the far one."""
    return drawing.add(part.at(start).right(length)).end


def _svg(drawing: schemdraw.Drawing) -> bytes:
    return drawing.get_imagedata("svg")


def _wrapped(label: str, letters: int) -> str:
    return textwrap.fill(label, letters, break_on_hyphens=False, break_long_words=False)


def _box(drawing: schemdraw.Drawing, centre: Point, label: str) -> None:
    corners = _BOX / -2, _BOX / 2
    drawing.add(elements.Rect(*corners).at(centre).theta(0))
    drawing.add(elements.Label().at(centre).theta(0).label(_wrapped(label, 13), ofst=0))


def _flyback(drawing: schemdraw.Drawing, left: Point) -> None:
    """A diode across the box that starts there, with its cathode on the positive side."""
    ends, rise = (left - Point((0.25, 0)), left + Point((_BOX.x + 0.25, 0))), Point((0, 1.1))
    for end in ends:
        drawing.add(elements.Line().endpoints(end, end + rise).idot())
    drawing.add(elements.Diode().endpoints(ends[1] + rise, ends[0] + rise))
