"""Put the firmware's files on a board so that it holds the old release or the new, never a mix.

Each build has a folder of its own, and main.py names the one that runs. Renaming main.py into
place is therefore the single moment at which the board changes over.
"""

from hashlib import sha256
from itertools import accumulate

from flocdose.errors import LinkError
from flocdose.installer.repl import Repl
from flocdose.message import Message
from flocdose.paths import FIRMWARE_MAIN, FIRMWARE_PACKAGE
from flocdose.progress import Progress

BUILDS = "/flocdose"
MAIN = "/main.py"
_PART = f"{BUILDS}/part"
_LINE_BYTES = 48
_ARCHIVE = "modules"
_TRIAL = "import gc\ngc.threshold(8000)\nimport flocboard.chip.loop"  # collecting as a boot does
_HEADING = "# Written by `flocdose install`.\n"


def layout(package: dict[str, bytes]) -> tuple[str, dict[str, bytes]]:
    """The build's folder, and every file by its path on the board, with main.py last."""
    build = sha256(repr(package).encode()).hexdigest()[:8]
    folder = f"{BUILDS}/{build}"
    modules = {name.removeprefix(FIRMWARE_PACKAGE.name): data for name, data in package.items()}
    main = _HEADING + _mounting(folder, len(modules)) + FIRMWARE_MAIN.read_text(encoding="utf-8")
    return folder, {f"{folder}/{_ARCHIVE}": _archive(modules), MAIN: main.encode()}


def _archive(modules: dict[str, bytes]) -> bytes:
    """In the form that firmware/archive.py reads."""
    offsets = accumulate(map(len, modules.values()), initial=_LINE_BYTES * len(modules))
    lines = (
        f"{name:{_LINE_BYTES - 8}}{offset:7}\n"
        for name, offset in zip(modules, offsets, strict=False)
    )
    return "".join(sorted(lines)).encode() + b"".join(modules.values())


def _mounting(folder: str, count: int) -> str:
    """The code that lets the board import that build."""
    code = FIRMWARE_MAIN.with_name("archive.py").read_text(encoding="utf-8")
    return f"{code}mount('{folder}/{_ARCHIVE}', {count}, {_LINE_BYTES})\n"


def copy(repl: Repl, package: dict[str, bytes], progress: Progress) -> str | None:
    """Returns where the board's own main.py was kept, if it had one that was not ours."""
    folder, files = layout(package)
    total, done = sum(map(len, files.values())), 0
    kept = None
    if _PART in _paths_in(repl, BUILDS):  # it would keep its blocks while it was written over
        repl.run(f"remove({_PART!r})")
    repl.run(f"folder({folder!r})")
    for path, data in files.items():
        digest = sha256(data).hexdigest()
        if repl.digest(path) != digest:  # else an interrupted install got this far
            for written in repl.write(_PART, data):
                progress((done + written) / total)
            if repl.digest(_PART) != digest:
                raise LinkError(
                    Message("{0} was damaged on its way. Run `flocdose install` again.", path)
                )
            if path == MAIN:
                # A build that this MicroPython cannot load shows up while the old one still stands.
                repl.run(_mounting(folder, len(package)) + _TRIAL)
                kept = _keep_other_main(repl)
            repl.run(f"os.rename({_PART!r}, {path!r})")
        done += len(data)
    for path in _paths_in(repl, BUILDS):
        if path != folder:
            repl.run(f"remove({path!r})")
    return kept


def _paths_in(repl: Repl, folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in repl.ask(f"folder({folder!r})")]


def _keep_other_main(repl: Repl) -> str | None:
    digest = repl.digest(MAIN)
    if not digest or repl.ask(f"open({MAIN!r}, 'rb').readline(99)") == _HEADING.encode():
        return None
    kept = f"/main-{digest[:8]}.py"
    repl.run(f"os.rename({MAIN!r}, {kept!r})")
    return kept
