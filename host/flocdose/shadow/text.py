"""The Shadow verdict as lines of text, with underdosing first and the conclusion last."""

from collections.abc import Iterator

from flocboard.contract.settings import Settings
from flocdose.language import translate
from flocdose.learn.scoring.verdict import Verdict
from flocdose.ledger.calendar import Calendar
from flocdose.shadow.readiness import HEADINGS, Readiness

_WORST = 5


def lines(found: Readiness, settings: Settings, language: str | None = None) -> Iterator[str]:
    """In the site's language, unless another is given."""
    language = language or settings["site"].get("language", "en")
    yield from (line.text(language) for line in found.about)
    if found.underdosing:
        yield from ("", translate(HEADINGS["short"], language))
        yield from (f"  {line.text(language)}" for line in found.underdosing)
    if found.shortfalls:
        yield from _table(shortfall_rows(found, settings, language)[: _WORST + 1])
    for key, judged in (("jars", found.jars), ("record", found.record)):
        if judged:
            yield from ("", translate(HEADINGS[key], language), *_judgement(judged, language))
    yield from ("", found.conclusion.text(language))
    yield from (f"  - {line.text(language)}" for line in found.missing)


def shortfall_rows(found: Readiness, settings: Settings, language: str) -> list[list[str]]:
    """The jar tests that were underdosed, under a row of headings."""
    calendar = Calendar.of(settings)
    sampled, jar, board = (translate(each, language) for each in ("Sampled", "Jar test", "Board"))
    return [[sampled, "NTU", f"{jar} (mg/L)", f"{board} (mg/L)"]] + [
        [
            f"{calendar.moment(each.unix_s):%Y-%m-%d %H:%M}",
            "-" if each.turbidity is None else f"{each.turbidity:.4g}",
            f"{each.jar_mg_l:.3g}",
            f"{each.board_mg_l:.3g}",
        ]
        for each in found.shortfalls
    ]


def _judgement(judged: Verdict, language: str) -> Iterator[str]:
    yield from _table([[translate(cell, language) for cell in row] for row in judged.table()])
    yield from (f"  {sentence.text(language)}" for sentence in judged.sentences)


def _table(rows: list[list[str]]) -> list[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        f"  {name.ljust(widths[0])}  " + "  ".join(map(str.rjust, cells, widths[1:]))
        for name, *cells in rows
    ]
