"""Compile the firmware for a board's processor with mpy-cross."""

import subprocess
import tempfile
from pathlib import Path

import mpy_cross

from flocdose.paths import FIRMWARE_PACKAGE


def compile_module(source: Path, architecture: str) -> bytes:
    """One module as a .mpy file."""
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "module.mpy"
        compiler = mpy_cross.run(
            *(f"-march={architecture}", "-s", source.name, "-o", output, source),
            stderr=subprocess.PIPE,
            text=True,
        )
        complaint = compiler.communicate()[1]
        if compiler.returncode:
            raise RuntimeError(f"mpy-cross cannot compile {source}:\n{complaint}")
        return output.read_bytes()


def compile_firmware(architecture: str) -> dict[str, bytes]:
    """The firmware's package, by each file's path on the board."""
    return {
        f"flocboard/{source.stem}.mpy": compile_module(source, architecture)
        for source in sorted(FIRMWARE_PACKAGE.glob("*.py"))
    }
