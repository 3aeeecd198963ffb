"""The panel's words in each language, from which flocboard.panel.texts is written."""

import re

from flocboard.panel.words import ALARM, NAME, REFUSAL
from flocdose.language import LANGUAGES, translate
from flocdose.paths import FIRMWARE_PACKAGE
from flocdose.refusals import ON_PANEL
from flocdose.site.panel import letters
from flocdose.words.advice import ADVICE, REASONS
from flocdose.words.alarm_texts import CASES

SOURCE = FIRMWARE_PACKAGE / "panel" / "texts.py"
_OPENING = '''"""The panel's words, written by `python -m tools.write_docs texts`.

It is one constant, so that it takes no heap where the firmware is frozen. A line has a key, and
then its text in each language, or none where that is the key. Bytes 1 to 7 are drawn letters.
"""
'''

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


def english() -> dict[str, str]:
    """Each text, by its key."""
    return (
        {phrase: phrase for phrase in sorted(phrases())}
        | {NAME + name: text for name, text in NAMES.items()}
        | {ALARM + kind: ADVICE[kind][0] for kind in REASONS}
        | {f"{ALARM}limit:{side}": CASES["limit", side][0] for side in ("high", "low")}
        | {REFUSAL + code: text for code, text in ON_PANEL.items()}
    )


def source() -> str:
    """The module, as it should be."""
    lines = []
    for key, text in english().items():
        texts = (letters(translate(text, language)) for language in LANGUAGES)
        row = "|".join([key, *("" if each == key else each for each in texts)])
        escaped = row.encode("unicode_escape").decode()
        lines.append(f'    b"{escaped}\\n"\n')
    languages = ", ".join(f'"{each}"' for each in LANGUAGES)
    return f'{_OPENING}\nLANGUAGES = ({languages})\nTEXTS = (\n    b"\\n"\n{"".join(lines)})\n'
