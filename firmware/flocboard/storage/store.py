"""What the board keeps through a power cut. docs/reference/board-state.md has the formats.

One small record holds all that changes, and names the files of settings, tables and jar tests,
which never change once written. Saving that record is therefore the single moment at which
anything is kept. It alternates between two slots, so that a torn write loses only itself.
"""

import json
from binascii import crc32

from flocboard.errors import Refused
from flocboard.storage.formats import FORMAT, blank, upgraded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

    from flocboard.contract.state import JarTest
    from flocboard.storage.folder import Folder

SLOTS = ("state-0.json", "state-1.json")
_LARGEST = ("alarms", "inputs", "features", "meanings", "day")  # of the state's records
STAGED = "new-"
MAINTENANCE = "maintenance"  # as a reason for stopping
NAMED_BY_CONTENT = ("settings-", "table-", "tests-")


def settings_file(crc: str | None) -> str:
    return f"settings-{crc}.json"


def table_file(table_id: str | None) -> str:
    return f"table-{table_id}.bin"


def tests_file(crc: str | None) -> str:
    return f"tests-{crc}.json"


def checksum(files: "Folder", name: str, is_table: bool) -> str:
    """What names a file's content.

    A table ends in its own CRC, so the CRC of all of it is the same for every table. Its id is the
    CRC of the rest.
    """
    return files.crc(name, leave_out=4 if is_table else 0)


def referenced(state: "Mapping[str, Any]") -> list[str]:
    names = [table_file(state[key]) for key in ("table", "previous") if state[key]]
    names += [settings_file(state[k]) for k in ("settings", "previous_settings") if state.get(k)]
    return names + [tests_file(state["tests"])] if state.get("tests") else names


def seal(state: "Mapping[str, Any]") -> bytes:
    return b"".join(_sealed_pieces(state))


def _sealed_pieces(state: "Mapping[str, Any]") -> list[bytes]:
    """In pieces, since a small heap may have no room for the text in one."""
    pieces = [b""]
    _add_json(pieces, "", state)
    crc = 0
    for piece in pieces:
        crc = crc32(piece, crc)
    pieces[0] = f"{crc:08x} ".encode()
    return pieces


def _add_json(pieces: list[bytes], before: str, record: "Mapping[str, Any]") -> None:
    """A piece for each key of a record that is not empty. The largest are split in their turn."""
    mark = before + "{"
    for key, value in record.items():
        name, mark = f"{mark}{json.dumps(key)}:", ","
        if value and not before and key in _LARGEST:
            _add_json(pieces, name, value)
        else:
            pieces.append((name + json.dumps(value)).encode())
    pieces.append(b"}")


def unseal(data: bytes) -> dict:
    text = data[9:]
    if data[:8] != f"{crc32(text):08x}".encode():
        raise ValueError("damaged")
    return json.loads(text)


class Store:
    def __init__(self, files: "Folder") -> None:
        self.files = files
        self.state = blank()
        self._too_new = False
        for slot in SLOTS:
            try:
                found = unseal(files.read(slot))
            except (OSError, ValueError):
                continue
            if found["format"] > FORMAT:
                self._too_new = True
            elif found["serial"] > self.state["serial"]:
                self.state = upgraded(found)
        if self._too_new:
            self.state = blank()
        self.jars: list[JarTest] = []  # that stand, the oldest first
        self.jars_unsaved = False  # so the next save writes them
        self.jars_lost = False  # their file was damaged
        self._read_jars()

    def _read_jars(self) -> None:
        crc = self.state["tests"]
        if "jars" in self.state:
            self.set_jars(self.state.pop("jars"))
        elif crc:
            try:
                if self.files.crc(tests_file(crc)) != crc:
                    raise OSError("damaged")
                with self.files.open(tests_file(crc)) as file:
                    self.jars = json.load(file)
            except OSError:
                self.jars_lost = self.jars_unsaved = True

    def set_jars(self, jars: "list[JarTest]") -> None:
        self.jars, self.jars_unsaved = jars, True

    def _write_jars(self) -> str | None:
        if not self.jars:
            return None
        with self.files.open(STAGED + "tests", "wb") as file:
            for count, jar in enumerate(self.jars):
                file.write((("," if count else "[") + json.dumps(jar)).encode())
            file.write(b"]")
        crc = self.files.crc(STAGED + "tests")
        self.files.rename(STAGED + "tests", tests_file(crc))
        return crc

    def staged(self, name: str, crc: str) -> str:
        """The name of a file that the host has sent, once it is seen to be the one meant."""
        path = STAGED + name
        if (
            path not in self.files.names(STAGED)
            or checksum(self.files, path, name == "table") != crc
        ):
            raise Refused("not_staged", name, name=name)
        return path

    def save(self) -> None:
        if self._too_new:
            raise OSError("newer firmware wrote the stored state: install that again")
        state = self.state
        if self.jars_unsaved:
            state["tests"] = self._write_jars()
        state["serial"] += 1
        try:
            pieces = _sealed_pieces(state)
            with self.files.open(SLOTS[state["serial"] % 2], "wb") as file:
                for piece in pieces:
                    file.write(piece)
        except OSError:
            state["serial"] -= 1  # so that the next try spares the good slot too
            raise
        self.jars_unsaved = False

    def save_with(self, changes: "Any") -> None:
        """Make the changes and keep them, or raise OSError and make none."""
        state: Any = self.state
        before = {key: state[key] for key in changes}
        state.update(changes)
        try:
            self.save()
        except OSError:
            state.update(before)
            raise

    def settle(self) -> None:
        """Save to the other slot too, so that damage to one cannot undo a decision, and tidy up."""
        try:
            self.save()
            keep = referenced(self.state)
            for name in self.files.names():
                if name[: name.find("-") + 1] in NAMED_BY_CONTENT and name not in keep:
                    self.files.remove(name)
        except OSError:
            pass  # the first save stands, and the next one tidies up
