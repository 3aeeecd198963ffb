"""The panel's words in each language, as the files that are installed beside the firmware.

flocboard.panel.words reads them, and has the format.
"""

import re
from functools import cache

from flocboard.drivers.hd44780 import COLUMNS
from flocboard.panel.words import ALARM, KEY_BYTES, NAME
from flocdose.language import LANGUAGES, translate
from flocdose.paths import FIRMWARE_PACKAGE
from flocdose.site.panel import letters
from flocdose.words import advice

# Short enough to share a line with a reading.
NAMES = {
    "ph": "pH",
    "turbidity": "Turbidity",
    "conductivity": "Conduct.",
    "temperature": "Temp.",
    "flow": "Flow",
    "colour": "Colour",
    "alkalinity": "Alkalinity",
    "do": "Oxygen",
    "uv254": "UV254",
    "settled_turbidity": "Settled",
    "dosed_ph": "Dosed pH",
    "coagulant": "Coagulant",
    "flocculant": "Flocculant",
    "ph_correction": "pH chem.",
}


def phrases() -> set[str]:
    """The English that the panel's code asks for."""
    sources = (path.read_text(encoding="utf-8") for path in FIRMWARE_PACKAGE.glob("panel/*.py"))
    return {phrase for source in sources for phrase in re.findall(r'\bsay\("([^"]+)"', source)}


def words(language: str) -> dict[str, str]:
    found = {phrase: translate(phrase, language) for phrase in phrases()}
    found |= {NAME + name: translate(text, language) for name, text in NAMES.items()}
    return found | {ALARM + kind: advice.words(kind, language).title for kind in advice.ADVICE}


@cache
def file(language: str) -> bytes:
    records = (
        f"{key:{KEY_BYTES}.{KEY_BYTES}}{letters(text):{COLUMNS}.{COLUMNS}}\n"
        for key, text in words(language).items()
    )
    return "".join(sorted(records)).encode("ascii")


def files() -> dict[str, bytes]:
    return {f"{FIRMWARE_PACKAGE.name}/words-{each}.txt": file(each) for each in LANGUAGES}
