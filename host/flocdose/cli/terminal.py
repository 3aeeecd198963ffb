"""Typed numbers, and progress bars and questions that behave when there is no terminal."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import typer

from flocdose.errors import InputError


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the fraction done and draws it on standard error."""
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True)) as bar:
        task = bar.add_task(label, total=1.0)
        yield lambda done: bar.update(task, completed=done)
        bar.update(task, completed=1.0)


def confirm(warning: str, yes: bool) -> None:
    """Return only if the user agrees, by --yes or at a prompt."""
    if yes:
        return
    if not sys.stdin.isatty():
        raise InputError(f"{warning} Nothing was changed. Add --yes to go ahead.")
    typer.confirm(f"{warning} Go ahead?", abort=True)


def number(name: str, text: str) -> float:
    with suppress(ValueError):
        if math.isfinite(value := float(text)):
            return value
    raise InputError(f"{name} needs a number with a point for decimals, not {text!r}.")
