"""A site's wiring, as one page to print: terminals, circuits, parts and checks."""

from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from flocboard import VERSION
from flocboard.contract.settings import Settings
from flocdose.message import Message, command, worded
from flocdose.site import boards, terminals
from flocdose.wiring_sheet import plan

Words = Callable[[str], str]


def html(settings: Settings, language: str | None = None) -> str:
    """In the site's language, unless another is given. It needs no network and runs no script."""
    from jinja2 import Environment, PackageLoader, StrictUndefined

    language = language or settings["site"].get("language", "en")
    words: Words = partial(worded, language=language)
    board = boards.load(settings["site"]["board"])
    wired = plan.connections(settings, board)
    used = plan.terminals_by_circuit(wired, board)
    circuits = [(plan.circuit(name), names) for name, names in used.items()]
    environment = Environment(
        loader=PackageLoader(__name__, "."), autoescape=True, undefined=StrictUndefined
    )
    return environment.get_template("sheet.html").render(
        _=words,
        Message=Message,
        language=language,
        version=VERSION,
        plant=settings["site"]["name"],
        board=board,
        wired=wired,
        overview=_overview(board, wired, words),
        circuits=[(each, names, list(_drawn(each, names, words))) for each, names in circuits],
        parts=plan.parts(settings, board, wired),
        checks=_checks([each for each, _ in circuits], settings, board),
    )


def _overview(board: boards.BoardType, wired: list[plan.Connection], words: Words) -> str:
    from flocdose.wiring_sheet import drawings

    inputs, outputs = (
        [(each.terminal, words(each.what)) for each in wired if each.is_output == side]
        for side in (False, True)
    )
    return _image(drawings.controller(board.title, inputs, outputs))


def _drawn(circuit: plan.Circuit, terminal_names: list[str], words: Words) -> Iterator[str]:
    from flocdose.wiring_sheet import drawings

    def steps(texts: Sequence[str]) -> list[drawings.Step]:
        parts = (text.rpartition(": ") for text in texts)
        return [(symbol, words(label).format(*terminal_names)) for symbol, _, label in parts]

    yield from (_image(drawings.line(steps(each))) for each in circuit.lines)
    if circuit.bus:
        yield _image(drawings.bus(steps(circuit.bus)))


def _image(svg: bytes) -> str:
    return f"data:image/svg+xml;base64,{b64encode(svg).decode()}"


def _checks(circuits: list[plan.Circuit], settings: Settings, board: boards.BoardType) -> list[str]:
    checks = [Message("{0} passes.", command("selftest"))]
    checks += [Message(check) for circuit in circuits for check in circuit.checks]
    if doubtful := terminals.needing_proof(settings, board):
        template = "Each of {0} is proved with a known current, by {1}."
        checks.append(Message(template, ", ".join(doubtful), command("prove")))
    return list(dict.fromkeys(checks))
