"""A reading at a glance: its value and direction, and its last day against what is usual."""

from functools import lru_cache
from statistics import fmean

from nicegui import ui

from flocboard.quantities import SETTLED
from flocdose.console.archive import Archive
from flocdose.console.console import Console
from flocdose.console.pages.parts import _, box, formats, hint, redrawn, shape
from flocdose.console.words import later
from flocdose.logbook.logs import Row
from flocdose.words.describing import unit_of

_HOUR_S, _DAY_S = 3600, 86400
_MOVED = 0.1  # the share of a reading by which it must change in an hour to be rising or falling
_WIDTH, _HEIGHT = 150, 36
TITLES = {"turbidity": later("Raw water"), SETTLED: later("Settled water"), "flow": later("Flow")}
_DIRECTIONS = {
    1: ("north_east", later("Rising")),
    0: ("drag_handle", later("Steady")),
    -1: ("south_east", later("Falling")),
}


def gauge(console: Console, name: str) -> None:
    def reading() -> tuple[str, int | None]:
        status = console.board.status
        value = status["flow_m3_h"] if name == "flow" else status["readings"].get(name)
        if value is None:
            return _("No reading"), None
        going = _direction(_day(archive, *kept()), name, status["time"] or 0, value)
        return formats(console).amount(value, unit_of(name)), going

    def kept() -> tuple[float, int]:
        return archive.sampled_s or 0, archive.version

    def draw_reading(seen: tuple[str, int | None]) -> None:
        ui.label(seen[0]).classes("value")
        if seen[1] is not None:
            icon, text = _DIRECTIONS[seen[1]]
            ui.icon(icon).props.update(
                {"aria-label": _(text), "aria-hidden": "false", "role": "img"}
            )

    def draw_day(seen: tuple[float, int]) -> None:
        _line(_day(archive, *seen), name, seen[0], band := archive.usual(name))
        if band:
            shown, unit = formats(console), unit_of(name)
            low, high = (shown.figure(each, unit, 2) for each in band)
            hint(_("Usual: {low} to {high}", low=low, high=high))
        else:
            hint(_("The last 24 hours"))

    archive = console.archive
    with box("card gauge live"):
        hint(_(TITLES[name]))
        redrawn(reading, draw_reading, "reading")
        redrawn(kept, draw_day, "")


@lru_cache(maxsize=1)
def _day(archive: Archive, end_s: float, _version: int) -> list[Row]:
    return archive.trend(end_s - _DAY_S, end_s)


def _direction(rows: list[Row], name: str, now_s: float, value: float) -> int | None:
    """1 if it has risen since about an hour ago, -1 if it has fallen, and 0 if it is steady."""
    an_hour_ago = (row for row in rows if abs(now_s - _HOUR_S - row["time"]) <= _HOUR_S / 2)
    if not (earlier := [row[name] for row in an_hour_ago if row.get(name) is not None]):
        return None
    change = value - (before := fmean(earlier))
    return 0 if abs(change) <= _MOVED * abs(before) else 1 if change > 0 else -1


def _line(rows: list[Row], name: str, end_s: float, band: tuple[float, float] | None) -> None:
    def y_of(value: float) -> float:
        return round(_HEIGHT * (1 - value / top), 1)

    values = [row[name] for row in rows if row.get(name) is not None]
    top = 1.1 * max([*values, *(band or ()), 0]) or 1
    path, pen = [], "M"
    for row in rows:
        if (value := row.get(name)) is not None:
            path.append(f"{pen}{_WIDTH * (1 - (end_s - row['time']) / _DAY_S):.1f} {y_of(value)}")
        pen = "M" if value is None else "L"
    with shape("svg", viewBox=f"0 0 {_WIDTH} {_HEIGHT}", preserveAspectRatio="none"):
        if band:
            low, high = map(y_of, band)
            shape("rect", "band", y=high, width=_WIDTH, height=max(low - high, 1))
        shape("path", "trace", d="".join(path))
