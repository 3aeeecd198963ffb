"""Read settings and tables from the flash."""

import json

from flocboard.compat import const
from flocboard.control.flow import ENTERED_KINDS
from flocboard.errors import Refused, bounded
from flocboard.model.suitability import check_table
from flocboard.model.table import CAPACITY, Table, TableError
from flocboard.model.unpack import unpack
from flocboard.quantities import COAGULANT, MOST_MG_L
from flocboard.storage.formats import complete_settings
from flocboard.storage.store import table_file

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from flocboard.contract.settings import Settings
    from flocboard.contract.state import State
    from flocboard.storage.folder import Folder

_MOST_SETTINGS_BYTES = const(12288)


def read_settings(files: "Folder", name: str, crc: str) -> "Settings":
    """The host has checked these. The board holds only to what no dose is safe without."""
    if files.size(name) > _MOST_SETTINGS_BYTES or files.crc(name) != crc:
        raise Refused("settings_damaged")
    with files.open(name) as file:
        settings: Settings = json.load(file)
    complete_settings(settings)
    for key, seconds in settings["timing"].items():
        bounded(seconds, 0, 86400, "timing." + key, "s")
    contacts = settings["contacts"]
    if settings["flow"]["kind"] in ENTERED_KINDS and "run_permissive_pin" not in contacts:
        raise Refused("unsafe_settings", "contacts.run_permissive_pin")
    if "healthy_pin" not in contacts:
        raise Refused("unsafe_settings", "contacts.healthy_pin")
    if not settings["pumps"][COAGULANT]["min_mg_l"] > 0:
        raise Refused("unsafe_settings", "pumps.coagulant.min_mg_l")
    for pump, spec in settings["pumps"].items():
        bounded(spec["max_mg_l"], spec["min_mg_l"], MOST_MG_L, f"pumps.{pump}.max_mg_l", "mg/L")
    return settings


def read_table(files: "Folder", name: str) -> Table:
    try:
        buffer = bytearray(min(files.size(name), CAPACITY + 1))
    except MemoryError:
        raise TableError("it is too large for this board's memory")
    with files.open(name) as file:
        file.readinto(buffer)
    return unpack(buffer)


def best_table(
    files: "Folder", state: "State", settings: "Settings | None", event: "Callable[..., None]"
) -> Table:
    """The table that the state names, or else the one before it, or else an empty one."""
    for table_id in (state["table"], state["previous"]):
        try:
            if table_id:
                table = read_table(files, table_file(table_id))
                if settings:
                    check_table(settings, table)
                return table
        except (OSError, ValueError) as error:
            event("table unusable", f"{table_id}: {error}")
    return Table()
