"""Numbers in the plant's units, and times in its zone."""

from datetime import datetime
from zoneinfo import ZoneInfo

from babel.dates import format_datetime

from flocdose.console.words import words_in
from flocdose.units import Units, figure
from flocdose.wording import duration
from flocdose.words import advice

NONE = "\u2014"
_SIGNS = {"m3": "m\u00b3", "uS": "\u00b5S"}


class Formats:
    def __init__(self, language: str, settings: dict | None) -> None:
        self.language, self.units = language, Units.of(settings)
        self.zone = ZoneInfo(settings["site"].get("timezone", "UTC") if settings else "UTC")

    def unit(self, standard: str) -> str:
        label = self.units.label(standard)
        for plain, sign in _SIGNS.items():
            label = label.replace(plain, sign)
        return {"pH": "", "C": "\u00b0C", "F": "\u00b0F"}.get(label, label)

    def amount(self, value: float | None, unit: str = "", digits: int = 3) -> str:
        if value is None:
            return NONE
        return f"{figure(self.units.shown(value, unit), digits)} {self.unit(unit)}".strip()

    def moment(self, unix_s: float | None, pattern: str = "d MMM y, HH:mm") -> str:
        if unix_s is None:
            return NONE
        when = datetime.fromtimestamp(unix_s, self.zone)
        return format_datetime(when, pattern, self.zone, self.language)

    def duration(self, seconds: float) -> str:
        count, unit = duration(round(seconds)).split()
        _ = words_in(self.language)
        return f"{count} {_('days') if unit == 'days' else unit}"

    def alarm(self, name: str) -> str:
        """Its title, with the input or the pump that it is about."""
        words = advice.words(name, self.language)
        return f"{words.title} ({words.subject})" if words.subject else words.title
