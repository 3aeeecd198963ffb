"""One flat folder of files, on littlefs, FAT or the host."""

import os
from binascii import crc32

from flocboard.compat import ON_MICROPYTHON

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Folder:
    def __init__(self, path: str) -> None:
        self._path = path + "/"
        try:
            os.mkdir(path)
        except OSError:
            os.stat(path)  # raises unless it is there already

    def open(self, name: str, mode: str = "rb") -> "Any":
        return open(self._path + name, mode)

    def names(self, prefix: str = "") -> list[str]:
        return sorted(name for name in os.listdir(self._path[:-1]) if name.startswith(prefix))

    def size(self, name: str) -> int:
        return os.stat(self._path + name)[6]

    def has_room(self, size: int) -> bool:
        """It is slow on littlefs, which counts its blocks. A simulated board always has."""
        if not ON_MICROPYTHON:
            return True
        found = os.statvfs(self._path[:-1])
        return found[1] * found[3] >= size

    def read(self, name: str) -> bytes:
        with self.open(name) as file:
            return file.read()

    def crc(self, name: str, leave_out: int = 0) -> str:
        """Of the file, less so many bytes at its end."""
        crc, left = 0, self.size(name) - leave_out
        with self.open(name) as file:
            while left > 0 and (block := file.read(min(left, 512))):
                crc, left = crc32(block, crc), left - len(block)
        return f"{crc:08x}"

    def remove(self, name: str) -> None:
        os.remove(self._path + name)

    def rename(self, name: str, to: str) -> None:
        getattr(os, "replace", os.rename)(self._path + name, self._path + to)
