"""Import modules from one file, since the flash gives every file a whole block of 4 KB.

`flocdose install` puts this at the top of main.py. The archive begins with sorted lines of one
length, each with a module's path and its offset. They are searched in flash, to spare the heap.
"""

import sys

import vfs

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Archive:
    """As much of a file system as `import` uses."""

    def __init__(self, path: str, modules: int, line_bytes: int) -> None:
        self._path, self._modules, self._line_bytes = path, modules, line_bytes
        self._index = open(path, "rb")  # noqa: SIM115

    def mount(self, readonly: bool, mkfs: bool) -> None:
        """It is ready as it is built."""

    def _line_of(self, start: str) -> bytes | None:
        """A line that starts so."""
        wanted, low, high = start.encode(), 0, self._modules
        while low < high:
            middle = (low + high) // 2
            self._index.seek(middle * self._line_bytes)
            line = self._index.read(self._line_bytes)
            if line.startswith(wanted):
                return line
            low, high = (middle + 1, high) if line < wanted else (low, middle)
        return None

    def stat(self, path: str) -> tuple:
        if "." not in path and self._line_of(path.rstrip("/") + "/"):
            return (0x4000,) + (0,) * 9
        if path.endswith(".mpy") and self._line_of(path + " "):
            return (0x8000,) + (0,) * 9
        raise OSError(2)

    def open(self, path: str, mode: str) -> "Any":
        """The archive itself, at the module's first byte. A .mpy file says where it ends."""
        file = open(self._path, "rb")  # noqa: SIM115
        file.seek(int((self._line_of(path + " ") or b"").split()[1]))
        return file


def mount(path: str, modules: int, line_bytes: int) -> None:
    vfs.mount(Archive(path, modules, line_bytes), "/fw/flocboard")  # each module keeps its path
    sys.path.insert(0, "/fw")
