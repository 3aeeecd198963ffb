"""The jobs' messages as a page shows them: in the reader's language, and with no command line.

A job words its message in English, with its figures filled in. So each sentence is matched to the
catalogue's templates, which have {0}, {1} and so on for those figures. One that fits none stays.
"""

import re
from functools import cache

from flocdose.console.words import later
from flocdose.language import catalogue, translate
from flocdose.words.advice import NAMES, name_of

# The label of the field, or of the button, that does what each flag or command does.
LABELS = {
    "--target": later("Coagulant dose (mg/L)"),
    "--basis": later("The mg/L are of"),
    "--time": later("Date"),
    "--date-order": later("Order of the dates"),
    "--decimal": later("Decimal mark"),
    "--unit": later("Units"),
    "--time-format": later("Format of the times"),
    "--time-zone": later("Time zone of the file"),
    "--encoding": later("Encoding"),
    "--zeros": later("Doses of zero"),
    "--settled": later("Settled turbidity of each jar"),
    "--settled-max": later("Settled turbidity that is good enough"),
    "--sample": later("Sample that each jar belongs to"),
    "--simulated": later("Learn from a simulator's rows too"),
    "--allow-falling": later("Let the dose fall as turbidity rises"),
    "flocdose install": later("Install the firmware"),
    "flocdose configure": later("Change the site's settings"),
    "flocdose backup": later("Download a backup"),
    "flocdose status": later("Now"),
    "flocdose mode off": later("Mode: Off"),
    "flocdose set": later("Lab value"),
    "calibrate": later("Calibrate"),
}
SENTENCE_BREAK = re.compile(r"((?<=[.?]) +(?=[A-Z`])|\s*\n\s*)")
_FLAG = re.compile(r"(?<![\w'-])--[a-z][a-z-]*")
_COMMAND = re.compile(f"`({'|'.join(LABELS)})[^`]*`")
_LONGEST = 300  # of a sentence that is matched


def for_page(message: str, language: str) -> str:
    def label(found: re.Match[str]) -> str:
        text = LABELS.get(found[found.lastindex or 0])
        return f"\u201c{translate(text, language)}\u201d" if text else found[0]

    if (text := translate(message, language)) == message:
        text = "".join(
            _translated(part, language) for part in SENTENCE_BREAK.split(message.strip())
        )
    return _FLAG.sub(label, _COMMAND.sub(label, text))


def flags_in(message: str) -> list[str]:
    return _FLAG.findall(message)


def _translated(text: str, language: str) -> str:
    whole = name_of(text, language) if text in NAMES else translate(text, language)
    if whole != text or len(text) > _LONGEST:
        return whole
    for pattern, template in _templates(language):
        if found := pattern.fullmatch(text):
            return template.format(*(_translated(part, language) for part in found.groups()))
    return text


@cache
def _templates(language: str) -> list[tuple[re.Pattern[str], str]]:
    """Those with the most words come first, since a short one may fit a part of a long one."""
    texts = catalogue(language)
    return [
        (re.compile("(.*?)".join(map(re.escape, re.split(r"\{\d\}", english)))), texts[english])
        for english in sorted((each for each in texts if "{0}" in each), key=len, reverse=True)
    ]
