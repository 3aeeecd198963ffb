"""All that reading, training and compiling can say on the console has its Spanish."""

import ast
from pathlib import Path

import flocdose
from flocdose.language import catalogue
from flocdose.message import msgids, worded

HOST = Path(flocdose.__file__).parent
LEARN = ("cleaning", "fitting", "outcome", "outputs", "passage", "samples", "sources", "training")
MODULES = [
    *(HOST / "records").rglob("*.py"),
    *(HOST / "learn" / f"{name}.py" for name in (*LEARN, "options")),
    *(HOST / "compiler" / f"{name}.py" for name in ("build", "checks", "files")),
    HOST / "model" / "files.py",
]
COUNTED = ("row", "line", "column", "cell", "reading", "sample", "test", "place", "other tag")


def templates():
    for node in (node for path in MODULES for node in ast.walk(ast.parse(path.read_bytes()))):
        called = isinstance(node, ast.Call) and getattr(node.func, "id", "")
        if called in ("Message", "InputError") and isinstance(node.args[0], ast.Constant):
            yield node.args[0].value
    yield from (each for noun in COUNTED for each in (f"1 {noun}", f"{{0}} {noun}s"))
    yield from (word + each for word in COUNTED[:3] for each in (" {0}", "s {0} and {1}"))


def missing():
    needed = dict.fromkeys(each for text in templates() for each in msgids(text))
    return [each for each in needed if each not in catalogue("es")]


def test_nothing_is_left_in_english():
    assert missing() == []


def test_notes_are_translated_and_the_users_own_words_are_not(load):
    records = load("date,rows\n2024-05-13,7\n2024-05-14,wet\n2024-05-15,8\n", "ph=rows")
    assert [worded(note, "es") for note in records.notes[1:]] == [
        "  ph de 'rows'.",
        "  'rows': 1 celda como 'wet': en blanco, por no ser un número (línea 3).",
    ]
