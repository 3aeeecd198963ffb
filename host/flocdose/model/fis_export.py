"""Write a model as a MATLAB .fis file, and say what a MATLAB user must do to get its results."""

import json
import re
import textwrap
from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

import numpy as np

from flocdose.model import probes
from flocdose.model.fis import LOG_PREFIX, NOTE, NOTE_VERSION
from flocdose.model.sugeno import ANY, FuzzySet, Model
from flocdose.model.tolerance import error_bound

_UNDERFLOW = 700  # the exponent at which a double's exp(-x) comes to nothing


def caveats(model: Model) -> list[str]:
    """Each way in which evalfis alone differs from the model."""
    notes = [
        f"Input {LOG_PREFIX}{word} takes log(1 + {word}), not the reading itself."
        for item, word in zip(model.inputs, _words(model), strict=True)
        if item.transform == "log1p"
    ]
    notes.append("flocdose holds each input within its Range. evalfis does not.")
    output = model.output
    if output.floor is not None:
        notes.append(f"flocdose raises any result below {output.floor:g} to that.")
    if output.ceiling is not None:
        notes.append(f"flocdose lowers any result above {output.ceiling:g} to that.")
    if output.steps:
        notes.append(f"flocdose rounds the result up to one of {_vector(output.steps)}.")
    if not model.is_estimate:
        notes.append("The correction from jar tests is not part of the fuzzy system.")
    if _has_gaps(model):
        notes.append(
            "Between its narrow sets no rule fires in MATLAB's arithmetic, and evalfis is then "
            "wrong. flocdose follows the nearest rule."
        )
    return notes


def matlab_code(model: Model) -> list[str]:
    """Statements that give the model's result y for readings x, a column for each input."""
    code = [
        f"x = min(max(x, {_vector(item.low for item in model.inputs)}), "
        f"{_vector(item.high for item in model.inputs)});"
    ]
    for i, item in enumerate(model.inputs, 1):
        if item.transform == "log1p":
            code.append(f"x(:, {i}) = log1p(x(:, {i}));")
    code.append("y = evalfis(fis, x);")
    output = model.output
    for function, limit in (("max", output.floor), ("min", output.ceiling)):
        if limit is not None:
            code.append(f"y = {function}(y, {_number(limit)});")
    if output.steps:
        code.append(f"s = {_vector(output.steps)};")
        code.append(f"k = 1 + sum(y - {_number(error_bound(output))} > s, 2);")
        code.append("y(k <= numel(s)) = s(k(k <= numel(s)));")
    return code


def dumps(model: Model) -> str:
    rules = model.rules
    name = _word(model.output.name)
    lines = [*_comments(model), "[System]", f"Name='{name}'", "Type='sugeno'", "Version=2.0"]
    lines += [f"NumInputs={len(model.inputs)}", "NumOutputs=1", f"NumRules={len(rules.weights)}"]
    lines += ["AndMethod='prod'", "OrMethod='probor'", "ImpMethod='prod'", "AggMethod='sum'"]
    lines += ["DefuzzMethod='wtaver'"]

    premises = np.where(rules.premises == ANY, 0, rules.premises + 1)
    for i, item in enumerate(model.inputs):
        low, high = item.ends
        sets = list(rules.sets[i])
        # A rule must name a set and an input must have one. This one is 1 to the last digit.
        unconditional = ~premises.any(axis=1)
        if unconditional.any() or not sets:
            sets.append(FuzzySet("gauss", low, 1e12 * (high - low or 1)))
            premises[unconditional, i] = len(sets)
        label = (LOG_PREFIX if item.transform == "log1p" else "") + _words(model)[i]
        lines += _variable(f"Input{i + 1}", label, low, high, map(_set, sets))

    planes = [
        f"'linear',{_vector(row)}" if rules.consequents[:, :-1].any() else f"'constant',[{last}]"
        for row, last in zip(rules.consequents, map(_number, rules.consequents[:, -1]), strict=True)
    ]
    lines += _variable("Output1", name, model.output.low, model.output.high, planes)
    lines += ["", "[Rules]"]
    weights = rules.weights / max(rules.weights.max(), 1)  # MATLAB takes none above 1
    for r, (premise, weight) in enumerate(zip(premises, weights, strict=True), 1):
        lines.append(f"{' '.join(map(str, premise))}, {r} ({_number(weight)}) : 1")
    return "\n".join(lines) + "\n"


def _comments(model: Model) -> list[str]:
    order = ", ".join(_words(model))
    advice = [
        "Exported by flocdose. evalfis alone does not give this model's results:",
        *(line for note in caveats(model) for line in textwrap.wrap(f"- {note}", 96)),
        f"For readings x, with the columns {order}:",
        *(f"  {statement}" for statement in matlab_code(model)),
        "The lines below let `flocdose import` restore the rest.",
    ]
    inputs: dict[str, dict[str, Any]] = {}
    for item, word in zip(model.inputs, _words(model), strict=True):
        inputs[word] = {"name": item.name, "unit": item.unit, "column": item.column}
        if item.low == item.high:  # its Range is widened for MATLAB
            inputs[word] |= {"low": item.low, "high": item.high}
    note = {
        "version": NOTE_VERSION,
        "inputs": inputs,
        "output": asdict(model.output),
        "jar": dict(model.jar),
        "row_interval_s": model.row_interval_s,
        "made": {key: model.made[key] for key in model.made.keys() & {"class_limits"}},
    }
    # Short lines, as some readers have a fixed buffer, and no spaces for an editor to trim.
    text = json.dumps(note, separators=(",", ":")).replace(" ", r"\u0020")
    packed = [NOTE + text[at : at + 88] for at in range(0, len(text), 88)]
    return [*(f"%% {line}" for line in advice), *packed, ""]


def _variable(
    title: str, name: str, low: float, high: float, functions: Iterable[str]
) -> list[str]:
    entries = [f"MF{k}='mf{k}':{function}" for k, function in enumerate(functions, 1)]
    span = _vector([low, high if high > low else low + 1])  # MATLAB takes no empty range
    return ["", f"[{title}]", f"Name='{name}'", f"Range={span}", f"NumMFs={len(entries)}", *entries]


def _set(item: FuzzySet) -> str:
    if item.shape == "gauss":
        return f"'gaussmf',{_vector([item.width, item.centre])}"
    return f"'gbellmf',{_vector([item.width, item.slope, item.centre])}"


def _has_gaps(model: Model) -> bool:
    x = model.scale(probes.to_readings(model, probes.scatter(model, 1000)))
    strongest = model.rules.premises[model.rules.firing(x).argmax(axis=1)]
    exponents = np.zeros(len(x))
    for i, sets in enumerate(model.rules.sets):
        for k, item in enumerate(sets):
            exponents += np.where(strongest[:, i] == k, item.exponent(x[:, i]), 0)
    return bool(exponents.max() > _UNDERFLOW)


def _words(model: Model) -> list[str]:
    words = [_word(name) for name in model.input_names]
    return words if len(set(words)) == len(words) else [f"{w}_{i}" for i, w in enumerate(words, 1)]


def _word(name: str) -> str:
    """readfis evaluates its lines, so a name keeps only letters, digits and underscores."""
    return re.sub(r"\W", "_", name, flags=re.ASCII).replace(LOG_PREFIX, "log1p")


def _number(value: float) -> str:
    return repr(float(value)).removesuffix(".0")


def _vector(values: Iterable[float]) -> str:
    return f"[{' '.join(map(_number, values))}]"
