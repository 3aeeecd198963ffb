"""All that a board stores, as one file. docs/reference/board-state.md has the format."""

import io
import json
import re
import time
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from flocboard.contract.settings import Settings
from flocboard.storage import formats, store
from flocdose.errors import InputError, LinkError
from flocdose.jobs.confirming import Confirm, unconfirmed
from flocdose.link.client import Client, crc_of, id_of, reconnect
from flocdose.link.updating import check_board, is_dosing, read_settings
from flocdose.message import Message, command, joined
from flocdose.progress import Progress, silent
from flocdose.saving import replacing
from flocdose.wording import printable

FORMAT = "flocdose-backup"
VERSION = 1
LARGEST_BYTES = 4 << 20  # unpacked; more than any board's flash holds
_COMPARED_BYTES = 200
_VERIFIED = ("settings", "table", "previous", "calibrations")
_MANIFEST = "backup.json"
DAMAGED = Message(
    "A model or the jar tests are missing or damaged in the backup. The rest is whole."
)


@dataclass(frozen=True)
class Backup:
    state: Mapping[str, Any]  # of the firmware's own format, which may be an earlier one
    files: dict[str, bytes]
    firmware: str
    simulated: bool

    @property
    def settings(self) -> Settings | None:
        data = self.files.get(store.settings_file(self.state["settings"]))
        return json.loads(data) if data else None

    @property
    def jars(self) -> list:
        """The tests that stand. They are in the state where they were never saved to a file."""
        name = store.tests_file(self.state.get("tests"))
        stored = json.loads(self.files[name]) if self.is_whole(name) else []
        return self.state.get("jars", stored)

    def is_whole(self, name: str) -> bool:
        """Each file is named by its content, but for a log, which checks each of its own lines."""
        if (data := self.files.get(name)) is None:
            return False
        crc = crc_of(data)
        by_content = store.settings_file(crc), store.tests_file(crc), store.table_file(id_of(data))
        return name.endswith(".log") or name in by_content

    def damaged(self) -> list[str]:
        """The files that the state names, and that are missing or not whole."""
        return [name for name in store.referenced(self.state) if not self.is_whole(name)]


def take(
    client: Client,
    progress: Progress = silent,
    prefixes: tuple[str, ...] = ("",),
    known: Backup | None = None,
) -> Backup:
    """Download the state, and the files whose names start with any of `prefixes`.

    A file only ever grows, so of one that is `known` already, only the end is fetched.
    """
    listing = client.request("list")
    sizes = {name: size for name, size in listing["files"].items() if name.startswith(prefixes)}
    files = dict.fromkeys(sorted(sizes), b"")
    if known and _logs_continue(client, known, sizes):
        files |= {name: data for name, data in known.files.items() if name in sizes}
    done, total = 0, sum(sizes[name] - len(data) for name, data in files.items()) or 1
    for name, data in files.items():
        files[name] = data + client.download(name, sizes[name], start=len(data))
        progress((done := done + sizes[name] - len(data)) / total)
    return Backup(listing["state"], files, client.hello["firmware"], client.hello["simulated"])


def _logs_continue(client: Client, known: Backup, sizes: dict[str, int]) -> bool:
    """Whether each log's newest known file still ends as it did, which another board's cannot."""
    shared = [name for name in sorted(known.files) if name in sizes]
    if any(sizes[name] < len(known.files[name]) for name in shared):
        return False
    newest = {name.partition("-")[0]: name for name in shared if name.endswith(".log")}
    for name in newest.values():
        data = known.files[name]
        start = max(0, len(data) - _COMPARED_BYTES)
        if client.download(name, len(data), start=start) != data[start:]:
            return False
    return bool(newest)


def default_name(backup: Backup, unix_s: float) -> str:
    """The plant and the time, in letters that any system allows in a file's name."""
    plant = backup.settings["site"]["name"] if backup.settings else ""
    parts = ["flocdose", *re.findall(r"[^\W_]+", plant[:40].lower())]
    return "-".join([*parts, time.strftime("%Y-%m-%d-%H%M%S.zip", time.localtime(unix_s))])


def save(backup: Backup, path: Path) -> None:
    manifest = {"format": FORMAT, "version": VERSION, "firmware": backup.firmware}
    manifest |= {"simulated": backup.simulated, "state": backup.state}
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(_MANIFEST, json.dumps(manifest, indent=1))
        for name, data in backup.files.items():
            archive.writestr(name, data)


def load(path: Path) -> Backup:
    unusable = InputError(
        Message("{0} is not a whole backup. Give a file that {1} wrote.", path, command("backup"))
    )
    with path.open("rb") as file:
        data = file.read(LARGEST_BYTES)
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            if sum(member.file_size for member in archive.infolist()) > LARGEST_BYTES:
                raise unusable
            files = {name: archive.read(name) for name in archive.namelist()}
        manifest = json.loads(files.pop(_MANIFEST))
        if manifest["format"] != FORMAT:
            raise unusable
        if manifest["version"] > VERSION or manifest["state"]["format"] > formats.FORMAT:
            raise InputError(Message("{0} is from a newer flocdose. Upgrade flocdose.", path))
        state = formats.upgraded(manifest["state"])
        backup = Backup(state, files, manifest["firmware"], manifest["simulated"])
        if state["settings"] and not backup.is_whole(store.settings_file(state["settings"])):
            raise unusable
        return backup
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, ValueError, LookupError, TypeError, RuntimeError):
        raise unusable from None


def restore(
    client: Client, backup: Backup, confirm: Confirm = unconfirmed, progress: Progress = silent
) -> None:
    """Put a backup on a board, which restarts in Off, and verify it. This closes the client."""
    seen = client.revision_seen()
    if backup.simulated and not client.hello["simulated"]:
        raise InputError(
            "That backup is of a simulated board, whose calibrations and logs are not real. "
            "Send the site file and the model instead."
        )
    if is_dosing(client.status()):
        raise InputError("The board is dosing. Set its mode to Off first.")
    if backup.settings and not client.hello["simulated"]:
        table = backup.files.get(store.table_file(backup.state["table"]))
        check_board(client, backup.settings, table)
    warnings = []
    if present := read_settings(client):
        own, other = (
            printable(each["site"]["name"]) for each in (present, backup.settings or present)
        )
        theirs = (
            Message(", which are of {0}, with those of {1}", own, other) if own != other else ""
        )
        replaces = "This replaces the board's own settings, calibrations, totals and logs{0}."
        warnings.append(Message(replaces, theirs))
    if backup.damaged():
        warnings.append(DAMAGED)
    if warnings:
        confirm(joined(warnings))
    with client.as_seen(seen):
        send(client, backup, progress)
    client.close()
    with reconnect(client.name) as restarted:
        verify(restarted, backup)


def send(client: Client, backup: Backup, progress: Progress = silent) -> None:
    """Send everything, then have the board adopt it in one step and restart."""
    whole = {name: data for name, data in backup.files.items() if backup.is_whole(name)}
    sent, total = 0, sum(map(len, whole.values())) or 1
    for name, data in whole.items():
        client.request("keep", name=name, crc=client.upload("file", data))
        progress((sent := sent + len(data)) / total)
    client.change("restore", crc=client.upload("file", store.seal(backup.state)))


def verify(client: Client, backup: Backup) -> None:
    """Read back what decides the dose, and the end of each log."""
    held = take(client, prefixes=store.NAMED_BY_CONTENT)
    sizes = client.request("list")["files"]
    has_logs = any(name.endswith(".log") for name in backup.files)
    if (
        any(held.state[key] != backup.state[key] for key in _VERIFIED)
        or [jar["dose"] for jar in held.jars] != [jar["dose"] for jar in backup.jars]
        or set(held.damaged()) - set(backup.damaged())
        or (has_logs and not _logs_continue(client, backup, sizes))
    ):
        raise LinkError("The board does not hold the backup after its restart. Restore it again.")
