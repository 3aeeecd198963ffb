"""The programs that build an image, and what to say when one is missing or fails."""

import shutil
import subprocess
from pathlib import Path

from flocdose.errors import InputError

# Each program, and each file that the ARM compiler must find, with the Debian package that has it.
_PROGRAMS = {
    "make": "build-essential",
    "cc": "build-essential",
    "cmake": "cmake",
    "arm-none-eabi-gcc": "gcc-arm-none-eabi",
}
_LIBRARIES = {"libc.a": "libnewlib-arm-none-eabi", "libstdc++.a": "libstdc++-arm-none-eabi-newlib"}
_FOR_DEBIAN_SOURCES = {"apt-get": "apt", "dpkg-source": "dpkg-dev"}
PACKAGES = sorted({*(_PROGRAMS | _LIBRARIES | _FOR_DEBIAN_SOURCES).values()})


class Missing(InputError):
    """A part of the toolchain is not installed."""


def require(debian_sources: bool) -> None:
    """Name all that is missing at once."""
    programs = _PROGRAMS | (_FOR_DEBIAN_SOURCES if debian_sources else {})
    missing = {name: package for name, package in programs.items() if not shutil.which(name)}
    for name, package in _LIBRARIES.items():
        if "arm-none-eabi-gcc" in missing or not _has_library(name):
            missing[f"the ARM {name}"] = package
    if missing:
        elsewhere = " Elsewhere, name a MicroPython checkout with --micropython." * debian_sources
        raise Missing(
            f"To build an image, this computer needs {', '.join(missing)}. On Debian: apt-get "
            f"install {' '.join(sorted(set(missing.values())))}.{elsewhere}"
        )


def _has_library(name: str) -> bool:
    """The compiler prints the bare name of a file that it cannot find."""
    return run("arm-none-eabi-gcc", f"-print-file-name={name}").strip() != name


def run(*command: str | Path, cwd: Path | None = None) -> str:
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        said = f"{done.stdout[-1500:]}{done.stderr[-3000:]}".strip()
        raise InputError(f"No image was built. `{' '.join(map(str, command))}` said:\n{said}")
    return done.stdout
