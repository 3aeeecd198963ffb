"""Compile the firmware for a board's processor with mpy-cross."""

import subprocess
import tempfile
from pathlib import Path

import mpy_cross

from flocdose.errors import InputError
from flocdose.installer.shrinking import shrunk
from flocdose.message import Message
from flocdose.paths import FIRMWARE_PACKAGE

LEAST_RELEASE = (1, 24, 1)  # before it, an RP2 frees the RS-485 bus while the last byte is leaving
# By their number in bits 10 to 13 of sys.implementation._mpy.
_ARCHITECTURES = {
    **{4: "armv6m", 5: "armv7m", 6: "armv7em", 7: "armv7emsp", 8: "armv7emdp"},
    **{10: "xtensawin", 11: "rv32imc"},
}


def sources() -> list[Path]:
    """The modules that go on a board. One that imports `typing` is only for the type checker."""
    every = sorted(FIRMWARE_PACKAGE.rglob("*.py"))
    return [path for path in every if b"\nfrom typing " not in path.read_bytes()]


def compile_module(source: Path, architecture: str, text: str | None = None) -> bytes:
    """One module as a .mpy file, without line numbers, which would take 4 KB of the heap."""
    with tempfile.TemporaryDirectory() as folder:
        given, output = Path(folder) / "module.py", Path(folder) / "module.mpy"
        given.write_bytes(source.read_bytes() if text is None else text.encode())
        compiler = mpy_cross.run(
            *(f"-march={architecture}", "-O3", "-s", source.name, "-o", output, given),
            stderr=subprocess.PIPE,
            text=True,
        )
        complaint = compiler.communicate()[1]
        if compiler.returncode:
            raise RuntimeError(f"mpy-cross cannot compile {source}:\n{complaint}")
        return output.read_bytes()


def compile_firmware(architecture: str) -> dict[str, bytes]:
    """The firmware's modules, by each file's path."""
    files = {}
    texts = {source: source.read_text(encoding="utf-8") for source in sources()}
    for source, text in shrunk(texts).items():
        path = source.relative_to(FIRMWARE_PACKAGE.parent).with_suffix(".mpy")
        files[path.as_posix()] = compile_module(source, architecture, text)
    return files


def release_name(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version[:3]))


def architecture_for(mpy: int, version: tuple[int, ...]) -> str:
    """The architecture that a board's `_mpy` names, if that board can run what we compile."""
    release = release_name(version)
    # Only a file with machine code, as the kernel has, records the format's minor version.
    header = compile_module(FIRMWARE_PACKAGE / "model" / "kernel.py", "armv6m")
    ours, theirs = (header[1], header[2] & 3), (mpy & 0xFF, mpy >> 8 & 3)
    if theirs > ours:
        raise InputError(
            Message(
                "The board has MicroPython {0}, which is newer than this computer's compiler. "
                "Run `pip install --upgrade mpy-cross`, then install again.",
                release,
            )
        )
    if version[:3] < LEAST_RELEASE or theirs < ours or mpy >> 10 & 15 not in _ARCHITECTURES:
        raise InputError(
            Message(
                "The board has MicroPython {0}, which cannot run the firmware. Put the latest "
                "release from micropython.org/download on it ({1} at "
                "least), then install again. The board keeps its settings and totals.",
                release,
                release_name(LEAST_RELEASE),
            )
        )
    return _ARCHITECTURES[mpy >> 10 & 15]
