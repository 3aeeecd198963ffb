"""Read and write a model's JSON file. docs/reference/model-format.md describes it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from flocdose import saving
from flocdose.errors import InputError
from flocdose.message import Message, command
from flocdose.model.sugeno import ANY, FuzzySet, Input, Model, Output, Rules

FORMAT = "flocdose-model"
VERSION = 1
MAX_BYTES = 16 << 20


def save(model: Model, path: Path) -> None:
    saving.save(Path(path), dumps(model))


def dumps(model: Model) -> str:
    """The file's text, with one input or rule to a line so that two models can be compared."""
    rules = model.rules
    document = {
        "format": FORMAT,
        "version": VERSION,
        "output": asdict(model.output),
        "inputs": [
            asdict(item) | {"sets": [asdict(fuzzy_set) for fuzzy_set in sets]}
            for item, sets in zip(model.inputs, rules.sets, strict=True)
        ],
        "rules": [
            {"if": [None if k == ANY else k for k in premise], "then": then, "weight": weight}
            for premise, then, weight in zip(
                rules.premises.tolist(), rules.consequents, rules.weights, strict=True
            )
        ],
        "jar": dict(model.jar),
        "row_interval_s": model.row_interval_s,
        "made": dict(model.made),
        "scores": dict(model.scores),
    }
    lines = []
    for key, value in document.items():
        if isinstance(value, list):
            lines.append(f' "{key}": [\n  ' + ",\n  ".join(map(_json, value)) + "\n ]")
        else:
            lines.append(f' "{key}": {_json(value)}')
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _json(value: Any) -> str:
    return json.dumps(value, allow_nan=False, default=lambda array: array.tolist())


def load(path: Path) -> Model:
    """The model in a file. Anything that is not exactly a model raises InputError."""
    from flocdose.model.schema import validate  # pydantic is slow to import, and saving needs none

    path = Path(path)
    with path.open("rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise InputError(
            Message("{0} is over {1} MB, which is too large to be a model.", path, MAX_BYTES >> 20)
        )
    remedy = Message("Give a file that {0} or {1} wrote.", command("train"), command("import"))
    try:
        document = json.loads(content)
    except json.JSONDecodeError as error:
        place = Message("line {0}, column {1}", error.lineno, error.colno)
        raise InputError(
            Message("{0} is not a model: its JSON breaks at {1}. {2}", path, place, remedy)
        ) from None
    except (ValueError, RecursionError):
        raise InputError(
            Message("{0} is not a model: it is not JSON text. {1}", path, remedy)
        ) from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise InputError(Message("{0} is not a flocdose model. {1}", path, remedy))
    version = document.get("version")
    if isinstance(version, int) and version > VERSION:
        raise InputError(
            Message(
                "{0} is in model format {1}, and this flocdose reads up to {2}. Upgrade flocdose.",
                path,
                version,
                VERSION,
            )
        )
    try:
        return _model(validate(document))
    except ValueError as error:
        raise InputError(
            Message("{0} is damaged: {1}. Restore it or train it again.", path, error)
        ) from None


def _model(document: dict[str, Any]) -> Model:
    sets = tuple(tuple(FuzzySet(**s) for s in item.pop("sets")) for item in document["inputs"])
    output, rules = document["output"], document["rules"]
    return Model(
        inputs=tuple(Input(**item) for item in document["inputs"]),
        output=Output(**output | {key: tuple(output[key]) for key in ("steps", "rises_with")}),
        rules=Rules(
            sets=sets,
            premises=np.array([[ANY if k is None else k for k in r["premise"]] for r in rules]),
            consequents=np.array([rule["then"] for rule in rules], dtype=float),
            weights=np.array([rule["weight"] for rule in rules], dtype=float),
        ),
        **{key: document[key] for key in ("jar", "row_interval_s", "made", "scores")},
    )
