"""Type-check the firmware against MicroPython's own modules, for each port that it runs on.

The ports' stubs have the same module names, so pip puts each set in its own cache folder.
"""

from pathlib import Path

PORTS = ("rp2", "esp32")
STUBS_RELEASE = "1.29.0"
_FIRMWARE = Path(__file__).parents[1] / "firmware"


def main() -> None:
    pass
