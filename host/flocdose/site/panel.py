"""What the panel shows of a site, put into the display's own letters and the site's units."""

import unicodedata

from flocboard.contract.settings import Settings
from flocboard.drivers.hd44780 import COLUMNS
from flocdose.units import Units

DRAWN = "áéíóúñ¿"  # the display's letters 1 to 7, which flocboard.drivers.hd44780 draws
_CODES = str.maketrans(
    {letter: chr(code) for code, letter in enumerate(DRAWN, 1)}
    | {"\\": "/", "~": "-"}  # the commonest ROM has a yen sign and an arrow for these
    | {"\u00b5": "u", "\u00b0": ""}
)


def letters(text: str) -> str:
    """As the display can show it. Other accents are dropped, and other letters become ?."""
    printable = "".join(filter(str.isprintable, unicodedata.normalize("NFC", text)))
    parts = unicodedata.normalize("NFKD", printable.translate(_CODES))
    bare = "".join(part for part in parts if not unicodedata.combining(part))
    return bare.encode("ascii", "replace").decode()


def add_derived(settings: Settings) -> None:
    """The plant's name, and each unit that is shown as another: (label, size, zero)."""
    if "panel" not in settings:
        return
    units, shown = Units.of(settings), {}
    own = [spec.get("unit") or "" for spec in settings["inputs"].values()]
    for unit in ("L", "L/h", "m3/h", "C", *own):
        if (label := letters(units.label(unit))) != unit:
            zero = units.read(0, unit, unit)
            shown[unit] = [label, round(units.read(1, unit, unit) - zero, 7), round(zero, 7)]
    name = letters(settings["site"]["name"])[:COLUMNS]
    settings.setdefault("derived", {})["panel"] = {"name": name, "units": shown}
