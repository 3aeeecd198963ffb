"""How long jobs tell their caller how far they have got."""

from collections.abc import Callable

Progress = Callable[[float], None]  # takes the fraction done


def silent(done: float) -> None:
    """The progress function of a caller that shows none."""


def part(progress: Progress, start: float, end: float) -> Progress:
    """The progress function of a stage that takes the whole from `start` to `end`."""
    return lambda done: progress(start + (end - start) * done)
