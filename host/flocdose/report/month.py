"""A month of the plant's days, as a page to print and as CSV."""

import math
from collections import Counter
from functools import partial
from typing import Any

from babel.dates import format_date, format_datetime

from flocboard.quantities import COAGULANT, SETTLED
from flocdose.language import translate
from flocdose.ledger.amounts import Amounts, Mark
from flocdose.ledger.calendar import Calendar
from flocdose.ledger.month import Day, Month
from flocdose.ledger.spot_readings import HOURS
from flocdose.logbook.exports import csv_text
from flocdose.report import page
from flocdose.units import Units
from flocdose.words import advice
from flocdose.words.describing import unit_of

_TURBIDITIES = ("turbidity", SETTLED)
# Each mark's word in the table, and what it means.
MARKS = {
    Mark.NO_RECORD: ("no record", "The board was off all day, or that day's record is lost."),
    Mark.GAP: ("gap", "The board recorded only part of the day. The rest is not in the figures."),
    Mark.OPEN: ("so far", "The day was not over when these records were read."),
    Mark.ESTIMATED_DATE: (
        "date estimated",
        "The board's clock was not set after a restart. The amounts were counted, but some may "
        "belong to another day.",
    ),
    Mark.FROM_HISTORY: (
        "estimated",
        "Firmware 0.1.0 counted chemical, but not water. Water, hours and turbidity come from a "
        "reading every 15 minutes, and mass from the product's present strength.",
    ),
    Mark.SHADOW: (
        "Shadow",
        "In Shadow the board's pumps are off. What other equipment fed is not in the figures.",
    ),
}
BASES = {"product": "as product", "dry": "as dry chemical", "metal": "as metal"}


def month_csv(month: Month) -> str:
    """A row for each day, and none of totals. US units add columns and replace none."""
    named = month.chemicals, list(dict.fromkeys([*_TURBIDITIES, *month.inputs])), month.limits
    return csv_text([_csv_row(day, month, *named) for day in month.days])


def readings_csv(month: Month) -> str:
    """A row for every fourth hour. A reading is blank if the plant stood, or none was logged."""
    units, calendar = Units.of(month.settings), Calendar.of(month.settings)
    inputs, rows = _spot_inputs(month), []
    for spot in month.spot_readings:
        row = {"time": calendar.moment(spot["time"]).isoformat(" "), "origin": _origin(month)}
        row["plant"] = spot["plant"]
        for name in inputs:
            row |= _reading_cells(name, name, spot["readings"].get(name), units)
        rows.append(row)
    return csv_text(rows)


def _spot_inputs(month: Month) -> list[str]:
    logged = {name for spot in month.spot_readings for name in spot["readings"]}
    return [name for name in month.inputs if name in logged]


def _origin(month: Month) -> str:
    return "simulated" if month.simulated else "board"


def _reading_cells(name: str, column: str, value: float | None, units: Units) -> dict[str, Any]:
    cells, unit = {column: value}, unit_of(name)
    if units.label(unit) != unit:
        shown = None if value is None else round(units.shown(value, unit), 4)
        cells[f"{column}_{units.label(unit).lower()}"] = shown
    return cells


def _csv_row(
    day: Day, month: Month, chemicals: list[str], inputs: list[str], limits: list[str]
) -> dict[str, Any]:
    amounts, units = day.amounts, Units.of(month.settings)
    known = Mark.NO_RECORD not in amounts.marks
    figures: dict[str, float | None] = {
        "hours_recorded": amounts.recorded_s / 3600,
        "hours_running": amounts.running_s / 3600,
    }

    def add(name: str, value: float | None, unit: str) -> None:
        figures[f"{name}_{unit.lower()}"] = value
        if units.label(unit) != unit:
            figures[f"{name}_{units.label(unit)}"] = value and units.shown(value, unit)

    add("water", amounts.water_m3, "m3")
    for name in chemicals:
        add(name, amounts.litres.get(name), "L")
        add(name, amounts.kg.get(name), "kg")
        figures["dose_mg_l" if name == COAGULANT else f"{name}_mg_l"] = amounts.dose_mg_l(name)
    for name in inputs:
        reading = amounts.readings.get(name)
        for end, part in (("min", "least"), ("mean", "mean"), ("max", "most")):
            figures |= _reading_cells(name, f"{name}_{end}", getattr(reading, part, None), units)
    for name in limits:
        beyond_s = amounts.beyond_s.get(name)
        figures[f"{name}_hours_beyond"] = beyond_s and beyond_s / 3600
    figures |= {"jar_tests": amounts.jar_tests, "calls": amounts.calls}
    return {
        "date": day.date.isoformat(),
        "origin": _origin(month),
        **{name: round(x, 4) if known and x is not None else None for name, x in figures.items()},
        "alarms": None if day.alarms is None or not known else len(day.alarms),
        "alarm_names": " ".join(dict.fromkeys(row["detail"] for row in day.alarms or ())),
        "marks": " ".join(mark for mark in Mark if mark in amounts.marks),
    }


def month_page(month: Month, language: str | None = None) -> str:
    """In the site's language, unless another is given."""
    site, units = month.settings["site"], Units.of(month.settings)
    language = language or site.get("language", "en")
    calendar, total = Calendar.of(month.settings), month.total

    def words(text: str, **values: Any) -> str:
        return translate(text, language).format(**values)

    def moment(unix_s: float) -> str:
        return format_datetime(calendar.moment(unix_s), "d MMM, HH:mm", locale=language)

    def grouped(figure: str) -> str:
        """Outside English, many readers would take a comma for the decimal mark."""
        return figure if language == "en" else figure.replace(",", "\u202f")

    def amount(value: float | None, unit: str, decimals: int) -> str:
        return grouped(page.fixed(value and units.shown(value, unit), decimals))

    def reading(name: str, value: float | None) -> str:
        return grouped(page.number(None if value is None else units.shown(value, unit_of(name))))

    def titled(name: str) -> str:
        unit = units.label(unit_of(name)) or month.settings["inputs"].get(name, {}).get("unit")
        return ", ".join(filter(None, [advice.name_of(name, language), unit]))

    return page.render(
        "month.html",
        _=words,
        language=language,
        month=month,
        total=total,
        calendar=calendar,
        units=units,
        amount=amount,
        figure=lambda value: grouped(page.number(value)),
        moment=moment,
        dated=partial(format_date, locale=language),
        name_of=partial(advice.name_of, language=language),
        reading=reading,
        titled=titled,
        percent=_percent,
        turbidities=[name for name in month.inputs if name in _TURBIDITIES],
        others=_in_fives([name for name in month.inputs if name not in _TURBIDITIES]),
        spot_inputs=_spot_inputs(month),
        spot_hours=[f"{(calendar.start_hour + hours) % 24:02}:00" for hours in HOURS],
        bases={} if month.rebased else _bases(month, language),
        marks_of=partial(_marks, language=language),
        alarms=_alarms(month, language),
        jar_tests=[test for day in month.days for test in day.jar_tests],
    )


def _in_fives(names: list[str]) -> list[list[str]]:
    """As many as fit across a sheet."""
    return [names[at : at + 5] for at in range(0, len(names), 5)]


def _percent(share: float | None) -> str:
    """Rounded down, so that 100 means all of the time."""
    return page.fixed(share and math.floor(1000 * share + 1e-9) / 10, 1)


def _bases(month: Month, language: str) -> dict[str, str]:
    stated = {name: pump.get("basis") for name, pump in month.settings["pumps"].items()}
    return {name: translate(BASES[basis], language) for name, basis in stated.items() if basis}


def _marks(amounts: Amounts, language: str) -> dict[str, str]:
    return {
        translate(word, language): translate(meaning, language)
        for mark, (word, meaning) in MARKS.items()
        if mark in amounts.marks
    }


def _alarms(month: Month, language: str) -> list[tuple[Day, dict[str, int]]]:
    """Each day that had alarms, with how often each was raised."""
    return [
        (day, Counter(advice.title_of(row["detail"], language) for row in day.alarms))
        for day in month.days
        if day.alarms
    ]
