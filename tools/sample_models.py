"""Seeded models of every kind that the compiler has to take, for tests and the benchmark."""

from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from flocdose.model.sugeno import ANY, Floats, FuzzySet, Input, Model, Output, Rules

INPUTS = (
    Input("turbidity", "NTU", 0.05, 5000.0, "log1p"),
    Input("ph", "pH", 6.1, 8.4),
    Input("conductivity", "uS/cm", 40.0, 1900.0),
    Input("temperature", "C", -1.0, 31.0),
    Input("uv254", "1/cm", 0.002, 0.31),
    Input("colour", "PCU", 0.0, 400.0, "log1p"),
    Input("redox", "", -420.0, -35.0),
    Input("pressure", "", 98000.0, 104000.0),
)


def build(
    inputs: Sequence[Input],
    sets: Any,
    premises: Any,
    random: np.random.Generator,
    *,
    linear: bool = True,
    weights: Floats | None = None,
    name: str = "y",
    **output: Any,
) -> Model:
    """`sets` are (shape, centre, width, slope) in shares of each range. Results span about 5-45."""
    low, high = np.array([item.ends for item in inputs]).T
    span = np.where(high > low, high - low, 1.0)
    placed = tuple(
        tuple(FuzzySet(shape, low[i] + c * span[i], w * span[i], b) for shape, c, w, b in own)
        for i, own in enumerate(sets)
    )
    rules = len(premises)
    slopes = linear * random.normal(0, 12, (rules, len(inputs))) / span
    constants = random.uniform(5, 45, rules) - slopes @ (low + span / 2)
    weights = np.ones(rules) if weights is None else weights
    base = Rules(placed, np.array(premises), np.column_stack([slopes, constants]), weights)
    return Model(tuple(inputs), Output(name, "mg/L", 5.0, 45.0, **output), base)


def grid(inputs: int, sets: int = 3, shape: str = "gauss", seed: int = 0, **options: Any) -> Model:
    width = (0.5 if shape == "bell" else 0.425) / (sets - 1)
    row = [(shape, centre, width, 2.0 * (shape == "bell")) for centre in np.linspace(0, 1, sets)]
    premises = list(product(range(sets), repeat=inputs))
    return build(INPUTS[:inputs], [row] * inputs, premises, np.random.default_rng(seed), **options)


def clusters(inputs: int, rules: int, width: float = 0.25, seed: int = 0, **options: Any) -> Model:
    """Each rule has its own Gaussian sets."""
    random = np.random.default_rng(seed)
    sets = [[("gauss", c, width, 0.0) for c in random.random(rules)] for _ in range(inputs)]
    return build(INPUTS[:inputs], sets, [[r] * inputs for r in range(rules)], random, **options)


def anything(seed: int) -> Model:
    """Mixed shapes, shared sets, "any" premises, rule weights and sometimes a constant input."""
    random = np.random.default_rng(seed)
    inputs = [INPUTS[i] for i in random.permutation(8)[: 1 + seed % 8]]
    if seed % 5 == 4:
        inputs[0] = Input("fixed", "", 7.0, 7.0)
    narrowest = 0.008 if seed % 7 == 3 else 0.08
    sets = [
        [
            (
                str(random.choice(["gauss", "bell"])),
                random.uniform(-0.2, 1.2),
                narrowest * (0.8 / narrowest) ** random.random(),
                random.uniform(0.8, 5),
            )
            for _ in range(random.integers(1, 6))
        ]
        for _ in inputs
    ]
    rules = random.integers(1, 20)
    premises = np.column_stack([random.integers(ANY, len(own), rules) for own in sets])
    return build(inputs, sets, premises, random, weights=random.uniform(0.05, 1, rules))


def plane(slope: float, constant: float, name: str = "dose", **output: Any) -> Model:
    """One rule: slope * turbidity + constant, for 0 to 100 NTU."""
    output = {"rises_with": ("turbidity",), **output}
    return Model(
        (Input("turbidity", "NTU", 0.0, 100.0),),
        Output(name, "mg/L", 5.0, 45.0, **output),
        Rules(((),), np.array([[ANY]]), np.array([[slope, constant]], dtype=float), np.ones(1)),
    )


def readings(model: Model, count: int, seed: int = 0) -> Floats:
    """Rows over the trained range and a little beyond it."""
    random = np.random.default_rng(seed)
    columns = []
    for item in model.inputs:
        low, high = item.ends
        columns.append(item.unscale(low + random.uniform(-0.05, 1.05, count) * (high - low or 1)))
    return np.column_stack(columns)
