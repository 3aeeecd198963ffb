"""Write a result so that a failure leaves the previous file whole."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from flocdose.errors import InputError


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` if the block succeeds."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if path.exists() and not path.is_file():  # a pipe or a device has no contents to keep
        yield path
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{os.getpid()}-{path.name}")
    try:
        yield scratch
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def save(path: Path, content: str | bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content.encode() if isinstance(content, str) else content)


def refuse_overwrite(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Stop a command from writing a result over a file that it reads, or over another result."""
    read = [path for path in inputs if path and path.exists()]
    taken: set[Path] = set()
    for output in filter(None, outputs):
        if output.exists() and any(map(output.samefile, read)):
            raise InputError(f"{output} is also an input and would be lost. Give -o another name.")
        if output.resolve() in taken:
            raise InputError(f"Two results would go to the same file, {output}. Name them apart.")
        taken.add(output.resolve())
