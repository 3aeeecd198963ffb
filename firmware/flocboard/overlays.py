"""Keep rarely used modules out of the heap, of which a plain ESP32 has too little for them all.

They are imported inside the functions that need them, and forgotten afterwards. None may hold
viper or native code, which an ESP32 never frees.
"""

import sys

from flocboard.compat import ON_MICROPYTHON

# fmt: off
RARE = (
    "ages", "calibration", "consistency", "grade", "matching", "operations", "outlook", "points",
    "registers", "rehearsal", "schema", "settings", "standards", "telemetry", "transfer", "unpack",
    "updates",
)
# fmt: on


def forget() -> None:
    """A module that is still running, or that an object needs, lasts until that is over."""
    if ON_MICROPYTHON:
        package = sys.modules["flocboard"]
        for name in RARE:
            if hasattr(package, name):
                delattr(package, name)
                del sys.modules["flocboard." + name]
