"""Run a table through the firmware's kernel: measure its error, and check that a dose is safe."""

import numpy as np
from numpy.typing import ArrayLike

from flocboard.model import table
from flocdose.errors import InputError
from flocdose.message import Message, command, flag
from flocdose.model import probes
from flocdose.model.sugeno import Floats, Model
from flocdose.model.tolerance import error_bound


def run(output: table.Output, readings: ArrayLike) -> Floats:
    with np.errstate(over="ignore"):  # a huge reading becomes infinite, and is clamped as any other
        rows = np.asarray(readings, dtype=np.float32).reshape(-1, len(output.inputs))
    given, evaluate = np.frombuffer(output.readings, dtype=np.float32), output.evaluate
    results = np.empty(len(rows))
    for i, row in enumerate(rows):
        given[:] = row
        results[i] = evaluate()
    return results


def worst_error(model: Model, output: table.Output) -> tuple[float, Floats, int]:
    """The largest difference found from the float model, its readings, and the points tried."""
    tried = 0

    def error(shares: Floats) -> Floats:
        nonlocal tried
        tried += len(shares)
        readings = probes.to_readings(model, shares)
        return np.abs(run(output, readings) - model.surface(readings))

    candidates = probes.scatter(model, 8000)
    fragile = candidates[np.argsort(-_fragility(model, candidates))]
    starts = np.vstack([probes.scatter(model, 300), fragile[:400]])
    worst, where = probes.climb(error, starts, 6)
    if 0.4 < worst / error_bound(model.output) <= 1:  # too close to trust so short a search
        worst, where = probes.climb(error, np.vstack([where, fragile[400:4000]]), 100)
    return worst, probes.to_readings(model, where[None])[0], tried


def _fragility(model: Model, shares: Floats) -> Floats:
    """How far the rules that fire disagree, which is what magnifies an error in their weights."""
    scaled = model.scale(probes.to_readings(model, shares))
    spreads = []
    for x in np.array_split(scaled, -(-len(scaled) // 1000)):
        firing = model.rules.firing(x)
        results = x @ model.rules.consequents[:, :-1].T + model.rules.consequents[:, -1]
        mean = (firing * results).sum(axis=1, keepdims=True)
        spreads.append((firing * np.abs(results - mean)).sum(axis=1))
    return np.concatenate(spreads)


def check_never_negative(model: Model) -> None:
    lowest, where = probes.extreme(model, -1)
    if lowest < -error_bound(model.output):
        raise InputError(
            Message(
                "the dose is negative, {0:.4g} {1}, at {2}. Correct the model or narrow its input "
                "ranges. To dose nothing there, import it with {3} 0.",
                lowest,
                model.output.unit,
                place(model, where),
                flag("--floor"),
            )
        )


def check_rises(model: Model, output: table.Output, name: str) -> float:
    """The largest fall along this input, in the model or its table, if it is within the bound."""
    fall = probes.largest_fall(model, name)
    size = max(fall.size, -float(np.diff(run(output, [fall.start, fall.end]))[0]))
    if size > error_bound(model.output):
        i = model.input_names.index(name)
        held = (
            Message(", at {0}", place(model, fall.start, without=name))
            if len(model.inputs) > 1
            else ""
        )
        raise InputError(
            Message(
                "it falls by {0:.3g} {1} as {2} rises from {3:.4g} to {4:.4g}{5}, and must not. "
                "Correct the model or, if your plant really works so, give {6} to {7}, `train` or "
                "`import`.",
                size,
                model.output.unit,
                name,
                fall.start[i],
                fall.end[i],
                held,
                flag("--allow-falling"),
                command("compile"),
            )
        )
    return size


def place(model: Model, readings: Floats, without: str = "") -> str:
    pairs = zip(model.input_names, readings, strict=True)
    return ", ".join(f"{name} {value:.4g}" for name, value in pairs if name != without)
