"""The two UF2s that the emulated chip runs. `python -m tools.chip_images` builds both."""

import os
from hashlib import sha256
from pathlib import Path

from filelock import FileLock

from flocdose.installer import build, debian, image
from flocdose.paths import BOARDS, FIRMWARE_MAIN

_TARGET = "RPI_PICO"


def stock() -> Path:
    """MicroPython alone: the UF2 that FLOCDOSE_UF2 names, else one from Debian's sources."""
    if named := os.environ.get("FLOCDOSE_UF2"):
        return Path(named)
    return _cached(debian.SUITE, frozen=False)


def frozen() -> Path:
    """What `flocdose image --board pico` makes of the firmware as it is now."""
    sources = [*build.sources(), FIRMWARE_MAIN, BOARDS / "manifest.py", Path(image.__file__)]
    return _cached(sha256(b"".join(map(Path.read_bytes, sources))).hexdigest()[:12], frozen=True)


def _cached(name: str, frozen: bool) -> Path:
    path = image.CACHE.parent / f"{_TARGET}-{name}.uf2"
    path.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(path.with_name("uf2.lock")):
        if not path.is_file():
            path.write_bytes(image.make(_TARGET, frozen=frozen))
    return path


if __name__ == "__main__":
    print(stock(), frozen(), sep="\n")
