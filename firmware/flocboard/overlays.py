"""Keep rarely used modules out of the heap, of which a plain ESP32 has too little for them all.

They are imported inside the functions that need them, and forgotten afterwards. None may hold
viper or native code, which an ESP32 never frees.
"""

import sys

from flocboard.compat import ON_MICROPYTHON

RARE = (
    "calibration consistency matching operations outlook points rehearsal schema settings "
    "standards transfer unpack updates"
)


def forget() -> None:
    """A module that is still running, or that an object needs, lasts until that is over."""
    if ON_MICROPYTHON:
        package = sys.modules["flocboard"]
        for name in RARE.split():
            if sys.modules.pop("flocboard." + name, None):
                delattr(package, name)
