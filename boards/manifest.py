"""Freezes the firmware into MicroPython. Give this file to a port's build as FROZEN_MANIFEST.

MicroPython runs a frozen main.py in place of one in flash, so an earlier install lies unused.
For an ARM chip build with `flocdose image`, which also aligns the frozen machine code.
"""
# ruff: noqa: F821

include("$(PORT_DIR)/boards/manifest.py")
package("flocboard", base_path="../firmware", opt=3)
module("main.py", base_path="../firmware", opt=3)
