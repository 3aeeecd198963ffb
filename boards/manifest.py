"""Freezes the firmware into MicroPython. Give this file to a port's build as FROZEN_MANIFEST.

MicroPython runs a frozen main.py in place of one in flash, so an earlier install lies unused.
For an ARM chip build with `flocdose image`, which also aligns the frozen machine code.
"""
# ruff: noqa: F821

from pathlib import Path

firmware = Path("../firmware")
# A module that imports `typing` at its top is only for the type checker.
modules = [
    path.relative_to(firmware).as_posix()
    for path in sorted(firmware.glob("flocboard/**/*.py"))
    if b"\nfrom typing " not in path.read_bytes()
]

include("$(PORT_DIR)/boards/manifest.py")
freeze(str(firmware), ["main.py", *modules], opt=3)
