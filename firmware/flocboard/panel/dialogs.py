"""The ways in which the panel asks a person something.

Each is a generator: it yields the lines to show, is sent the next button (or None once a second),
and returns the answer. Back raises Cancelled.
"""

from flocboard.drivers.buttons import BACK, DOWN, ENTER, UP, YES
from flocboard.drivers.hd44780 import ROWS

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Generator
    from typing import Any, TypeAlias

    from flocboard.panel.screen import Screen

    Dialog: TypeAlias = Generator[list[str], str | None, Any]

_DIGITS = "0123456789"


class Cancelled(Exception):
    pass


def moved(button: str | None, at: int, count: int) -> int:
    """The place in a ring of so many, after a button."""
    if button == BACK:
        raise Cancelled
    return (at + (button == DOWN) - (button == UP)) % count


def choose(heading: list[str], labels: list[str], at: int = 0) -> "Dialog":
    rows = ROWS - len(heading)
    while True:
        top = max(at - rows + 1, 0)
        marked = [(">" if n == at else " ") + label for n, label in enumerate(labels)]
        button = yield heading + marked[top : top + rows]
        if button == ENTER:
            return at
        at = moved(button, at, len(labels))


def agree(screen: "Screen", lines: list[str]) -> "Dialog":
    """Only two buttons that are held together say yes, so wet buttons can change nothing."""
    button = None
    while button != YES:
        button = yield (lines + ["", ""])[: ROWS - 1] + [screen.how_to_agree()]
        if button == BACK:
            raise Cancelled


def notice(lines: list[str], seconds: int | None = None) -> "Dialog":
    while not (yield lines) and seconds != 0:
        seconds = seconds and seconds - 1


def digits(heading: str, text: str, unit: str = "", hint: str = "") -> "Dialog":
    """Up and Down turn one digit or the sign, Enter goes to the next and Back to the last."""
    letters = list(text)
    places, at = [n for n, letter in enumerate(text) if letter != "."], 0
    while at < len(places):
        place = places[at]
        button = yield [heading, "".join(letters) + " " + unit, " " * place + "^", hint]
        if button == ENTER or (button == BACK and at):
            at += 1 if button == ENTER else -1
        else:
            ring = "+-" if letters[place] in "+-" else _DIGITS
            turn = moved(button, 0, len(ring))
            letters[place] = ring[ring.index(letters[place]) - turn]
    return "".join(letters)


def number(
    screen: "Screen", heading: str, value: float, limits: tuple, unit: str, decimals: int = -1
) -> "Dialog":
    """Typed in the site's unit, and returned in the standard one. Four digits, if not told."""
    label, size, zero = screen.unit(unit)
    low, high, value = ((each - zero) / size for each in limits + (value,))
    whole = len(f"{max(abs(low), abs(high)):.0f}")
    decimals = max(4 - whole, 0) if decimals < 0 else decimals
    width, sign = whole + decimals + bool(decimals), "+" if low < 0 else ""
    form = "{:" + f"{sign}0{width + len(sign)}.{decimals}f" + "}"
    low, high = float(form.format(low)), float(form.format(high))
    hint = f"{low:g} - {high:g}" if low >= 0 else f"{low:g} ... {high:g}"
    text = form.format(min(max(value, low), high))
    while True:
        text = yield from digits(heading, text, label, hint)
        if low <= float(text) <= high:  # a limit, as it is rounded here, passes
            return min(max(float(text) * size + zero, limits[0]), limits[1])
        yield from notice([screen.words.say("Out of range"), text + " " + label, "", hint])
