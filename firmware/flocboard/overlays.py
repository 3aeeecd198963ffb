"""Keep rarely used modules out of the heap, of which a plain ESP32 has too little for them all.

They are imported inside the functions that need them, and forgotten afterwards. None may hold
viper or native code, which an ESP32 never frees.
"""

import gc
import sys

from flocboard.compat import ON_MICROPYTHON

# fmt: off
RARE = (
    "ages", "assembly", "calibration", "consistency", "grade", "layout", "matching", "operations",
    "outlook", "points", "registers", "rehearsal", "schema", "settings", "standards", "swapping",
    "telemetry", "transfer", "unpack", "updates",
)
# fmt: on


def forget() -> None:
    """A module that is still running, or that an object needs, lasts until that is over."""
    if ON_MICROPYTHON:
        package = sys.modules["flocboard"]
        loaded = [name for name in RARE if hasattr(package, name)]
        for name in loaded:
            delattr(package, name)
            del sys.modules["flocboard." + name]
        if loaded:
            gc.collect()  # so that what comes next takes their place, and the heap stays packed
