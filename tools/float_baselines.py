"""The float versions that the kernel is measured against. This file runs on the board.

Each takes a Gaussian model as `tools.bench_kernel.plain_data` gives it, and returns a function
from readings to the output. All clamp and transform their inputs, as the kernel does.
"""

from math import exp, log

from flocboard.compat import micropython

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    Evaluate = Callable[[Sequence[float]], float]


@micropython.native
def _scale(ranges: "Any", readings: "Sequence[float]", x: "list[float]") -> None:
    i = 0
    for low, high, logged in ranges:
        value = readings[i]
        value = low if value < low else high if value > high else value
        x[i] = log(1.0 + value) if logged else value
        i += 1  # noqa: SIM113 (enumerate allocates)


def plain_loop(ranges: "Any", sets: "Any", rules: "Any") -> "Evaluate":
    """The textbook loop: one exp for each rule and input."""
    x = [0.0] * len(ranges)

    def evaluate(readings: "Sequence[float]") -> float:
        _scale(ranges, readings, x)
        weights = weighted = 0.0
        for y, terms in rules:
            weight = 1.0
            for i, k, slope in terms:
                _, centre, gain = sets[k]
                distance = x[i] - centre
                weight *= exp(gain * distance * distance)
                y += slope * x[i]
            weights += weight
            weighted += weight * y
        return weighted / weights

    return evaluate


def shared_sets(ranges: "Any", sets: "Any", rules: "Any") -> "Evaluate":
    """One exp for each set, in native code. Suits a grid."""
    x = [0.0] * len(ranges)
    model = (ranges, sets, [(y, terms[0], terms[1:]) for y, terms in rules], x, [0.0] * len(sets))
    return lambda readings: _shared_sets(model, readings)


@micropython.native
def _shared_sets(model: "Any", readings: "Sequence[float]") -> float:
    ranges, sets, rules, x, grades = model
    _scale(ranges, readings, x)
    k = 0
    for i, centre, gain in sets:
        distance = x[i] - centre
        grades[k] = exp(gain * distance * distance)
        k += 1  # noqa: SIM113
    weights = weighted = 0.0
    for y, (i, k, slope), rest in rules:
        weight = grades[k]
        y += slope * x[i]
        for i, k, slope in rest:
            weight *= grades[k]
            y += slope * x[i]
        weights += weight
        weighted += weight * y
    return weighted / weights


def one_exp(ranges: "Any", sets: "Any", rules: "Any") -> "Evaluate":
    """One exp for each rule, in native code. Suits rules that share no sets."""
    flat = [(y, [sets[k] + (slope,) for _, k, slope in terms]) for y, terms in rules]
    model = (ranges, flat, [0.0] * len(ranges))
    return lambda readings: _one_exp(model, readings)


@micropython.native
def _one_exp(model: "Any", readings: "Sequence[float]") -> float:
    ranges, rules, x = model
    _scale(ranges, readings, x)
    weights = weighted = 0.0
    for y, terms in rules:
        exponent = 0.0
        for i, centre, gain, slope in terms:
            value = x[i]
            y += slope * value
            value -= centre
            exponent += gain * value * value
        weight = exp(exponent)
        weights += weight
        weighted += weight * y
    return weighted / weights
