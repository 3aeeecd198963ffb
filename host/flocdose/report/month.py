"""A month of the plant's days, as a page to print and as CSV."""

from collections import Counter
from functools import partial
from typing import Any

from babel.dates import format_date, format_datetime

from flocboard.quantities import COAGULANT, SETTLED
from flocdose.language import translate
from flocdose.ledger.amounts import Amounts, Mark
from flocdose.ledger.calendar import Calendar
from flocdose.ledger.month import Day, Month
from flocdose.logbook.exports import csv_text
from flocdose.report import page
from flocdose.units import Units
from flocdose.words import advice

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
    chemicals = month.chemicals
    return csv_text([_csv_row(day, month, chemicals) for day in month.days])


def _csv_row(day: Day, month: Month, chemicals: list[str]) -> dict[str, Any]:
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
    for name in _TURBIDITIES:
        reading = amounts.readings.get(name)
        for end, part in (("min", "least"), ("mean", "mean"), ("max", "most")):
            figures[f"{name}_{end}"] = getattr(reading, part, None)
    figures |= {"jar_tests": amounts.jar_tests, "calls": amounts.calls}
    return {
        "date": day.date.isoformat(),
        "origin": "simulated" if month.simulated else "board",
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
        turbidities=[n for n in _TURBIDITIES if n in {*month.settings["inputs"], *total.readings}],
        bases={} if month.rebased else _bases(month, language),
        marks_of=partial(_marks, language=language),
        alarms=_alarms(month, language),
        jar_tests=[test for day in month.days for test in day.jar_tests],
    )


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
