"""From models to a table: quantise, prove, pack, then measure through the firmware's kernel."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from flocboard.model import table, unpack
from flocboard.quantities import DOSE, DOSE_UNIT
from flocdose.compiler import checks, pack
from flocdose.compiler.proof import Bounds, prove
from flocdose.compiler.quantise import quantise
from flocdose.errors import InputError
from flocdose.message import Message, command
from flocdose.model.sugeno import Floats, Model
from flocdose.model.tolerance import TOLERANCE, error_bound


@dataclass(frozen=True)
class Proof:
    """What the compiler established about one output. Errors are in `unit`, before any steps."""

    name: str
    unit: str
    inputs: int
    rules: int
    size_bytes: int
    steps: dict[str, int]  # the largest magnitude that each step of the kernel can reach
    error: float
    bound: float
    points: int
    safety: tuple[str, ...]

    def __str__(self) -> str:
        share = 100 * TOLERANCE * self.error / self.bound
        error = f"{self.error:.2g} {self.unit}".strip()
        lines = [
            f"{self.name}: {self.rules} rule{'s' * (self.rules != 1)} on {self.inputs} "
            f"input{'s' * (self.inputs != 1)}, {self.size_bytes:,} bytes",
            "No step overflows 32 bits, for any readings.",
            f"Worst error found at {self.points:,} points: {error}, {share:.4f}% of the "
            f"output's range (limit {100 * TOLERANCE:g}%).",
            *self.safety,
        ]
        return "\n  ".join(lines)


@dataclass(frozen=True)
class Compiled:
    """A table. One that was read from a file has no proofs: those were shown when it was made."""

    data: bytes
    id: str
    proofs: tuple[Proof, ...] = ()


def compile_models(models: Sequence[Model]) -> Compiled:
    if not 1 <= len(models) <= unpack.MAX_OUTPUTS:
        raise InputError(
            Message("A table holds 1 to {0} models, not {1}.", unpack.MAX_OUTPUTS, len(models))
        )
    names = [model.output.name for model in models]
    for name in names:
        if names.count(name) > 1:
            raise InputError(
                Message(
                    "{0} models have an output named {1}, and the board tells outputs apart by "
                    "name. Rename one by writing NAME=MODEL.json in its place.",
                    names.count(name),
                    name,
                )
            )
    blocks, proofs = [], []
    for model in models:
        with _naming(model.output.name):
            block, proof = _compile(model)
        blocks.append(block)
        proofs.append(proof)
    with _naming(", ".join(names)):
        data = pack.assemble(blocks)
        return Compiled(data, pack.open_table(data).id, tuple(proofs))


def predict(model: Model, readings: ArrayLike) -> Floats:
    """What the board would give for rows of readings, or NaN for a row with a NaN.

    The table must meet its error bound. It need not be safe to dose from: looking at an unsafe
    model is how one finds out what is wrong with it.
    """
    with _naming(model.output.name):
        block, _ = _encode(model)
        _measure(model, _surface(block))
        output = pack.open_table(pack.assemble([block])).outputs[0]
    # Probes read in steps, so a long record has the same water many times.
    rows = np.ascontiguousarray(readings, float).reshape(-1, len(model.inputs))
    distinct, places = np.unique(rows.view(f"V{8 * rows.shape[1]}")[:, 0], return_inverse=True)
    return checks.run(output, distinct.view(float))[places]


@contextmanager
def _naming(outputs: str) -> Iterator[None]:
    try:
        yield
    except (InputError, table.TableError) as error:
        raise InputError(Message("Cannot compile {0}: {1}", outputs, error)) from None


def _compile(model: Model) -> tuple[pack.Block, Proof]:
    output = model.output
    safety = []
    if output.name == DOSE or (output.unit == DOSE_UNIT and (output.basis or output.rises_with)):
        if output.floor is None or output.floor < 0:
            checks.check_never_negative(model)
            model = replace(model, output=replace(output, floor=0.0))  # a search is not a proof
        safety.append("Never negative.")
    block, bounds = _encode(model)
    surface = _surface(block)
    error, points = _measure(model, surface)
    for name in model.input_names:
        if name in output.rises_with:
            fall = f"{checks.check_rises(model, surface, name):.2g} {output.unit}".strip()
            safety.append(f"Rises with {name}: the largest fall found is {fall}.")
    if output.name == DOSE and "turbidity" not in model.input_names:
        safety.append("NOT checked against turbidity: no input has that name.")
    elif output.name == DOSE and "turbidity" not in output.rises_with:
        safety.append("MAY FALL as turbidity rises: that check was lifted.")
    return block, Proof(
        name=output.name,
        unit=output.unit,
        inputs=len(model.inputs),
        rules=len(model.rules.weights),
        size_bytes=len(block.data),
        steps=dict(bounds),
        error=error,
        bound=error_bound(output),
        points=points,
        safety=tuple(safety),
    )


def _encode(model: Model) -> tuple[pack.Block, Bounds]:
    """The finest table that cannot overflow."""
    if not 1 <= len(model.inputs) <= unpack.MAX_INPUTS:
        raise InputError(
            Message(
                "it has {0} inputs and the board takes 1 to {1}. {2} shows which to leave out.",
                len(model.inputs),
                unpack.MAX_INPUTS,
                command("screen"),
            )
        )
    rules = model.rules
    sets = [(item.centre, item.width, item.slope) for sets in rules.sets for item in sets]
    numbers = np.concatenate([np.ravel(sets), rules.consequents.ravel(), rules.weights])
    if not (np.abs(numbers) < 1e29).all() or not (rules.weights > 0).all():
        raise InputError("a set, weight or consequent is not a usable number. Train it again.")
    if any(abs(width) < 1e-29 for _, width, _ in sets):
        raise InputError("one of its sets has no width. Train it again.")
    for coarse in range(0, unpack.MAX_COARSE + 1, 2):
        integers = quantise(model, coarse)
        bounds = prove(integers)
        if not bounds.overflow:
            return pack.block(model, integers), bounds
    raise InputError(
        Message(
            "{0} would overflow the board's 32 bits. A set is too narrow or steep for its input's "
            "range, or lies far outside it. Use wider sets or a narrower range.",
            bounds.overflow,
        )
    )


def _surface(block: pack.Block) -> table.Output:
    """The block as the firmware runs it, less the rounding to steps."""
    smooth = replace(block, about={**block.about, "steps": []})
    return pack.open_table(pack.assemble([smooth])).outputs[0]


def _measure(model: Model, surface: table.Output) -> tuple[float, int]:
    error, where, points = checks.worst_error(model, surface)
    bound = error_bound(model.output)
    if not error <= bound:
        raise InputError(
            Message(
                "the board would be {0:.3g} away from the model at {1}, and the limit is {2:.3g}, "
                "{3:g}% of the output's range. That comes of huge consequents that cancel, or of "
                "very narrow sets. Train it with fewer rules or more regularisation.",
                error,
                checks.place(model, where),
                bound,
                100 * TOLERANCE,
            )
        )
    return error, points
