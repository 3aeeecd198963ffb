"""Whether a site and a table fit a board's heap. docs/figures/board.md has the measurements.

Firmware that `flocdose install` copied is loaded into the heap. In an image it runs from flash.
"""

import math

from flocboard import features
from flocboard.contract.settings import Settings
from flocdose.errors import InputError
from flocdose.message import Message, command
from flocdose.site import boards

CHANGE_KB = 35  # free between steps, for a change of model or settings
_INPUT_KB, _PUMP_KB, _SMALL_TABLE_KB = 2.5, 4, 1
# Each is (from files, from an image). The core has one pump, and all the jar tests that it keeps.
_CORE_KB = (227, 106)
_FEATURE_KB = {
    "clock": (4, 2),
    "learning": (0, 0),  # it is counted in the core
    "loop_proof": (4, 2),
    "modbus": (13, 4),
    "panel": (24, 8),
    "ph": (8, 5),
    "probe_bus": (8, 4),
    "standby": (3, 3),
    "tank": (4, 3),
    "trim": (17, 8),
}


def needed_kb(settings: Settings, table: bytes | None, in_image: bool = False) -> int:
    """The heap in which a board runs this site, and can still take a new model and settings."""
    parts = [_CORE_KB, *(_FEATURE_KB[name] for name in features.wanted(settings))]
    own_kb = _INPUT_KB * len(settings["inputs"]) + _PUMP_KB * (len(settings["pumps"]) - 1)
    tables_kb = 2 * (len(table) / 1000 if table else _SMALL_TABLE_KB)  # a swap holds two
    return math.ceil(sum(part[in_image] for part in parts) + own_kb + tables_kb)


def check(
    settings: Settings, table: bytes | None, board: boards.BoardType, in_image: bool | None = None
) -> Message:
    """Say which way of installing suits them, and raise InputError if none does.

    With `in_image`, the board's way is already chosen, and they must fit that.
    """
    files_kb, image_kb = (needed_kb(settings, table, frozen) for frozen in (False, True))
    said = Message(
        "The site and its model need about {0} KB of heap, or {1} from an image."
        if table
        else "With a small model, the site needs about {0} KB of heap, or {1} from an image.",
        *(files_kb, image_kb),
    ) + Message(" The {0} has {1}. ", board.title, board.heap_kb)
    if files_kb <= board.heap_kb:
        return said + Message("Stock MicroPython and {0} will do.", command("install"))
    if image_kb > board.heap_kb:
        raise InputError(said + _what_else(files_kb))
    if board.image:
        said += Message("It needs an image, from {0}.", command("image", f"--board {board.name}"))
    else:
        said += Message("It needs an image that you build, as docs/engineer/install.md says.")
    if in_image is False:
        raise InputError(said + " " + _what_else(files_kb))
    return said


def _what_else(files_kb: int) -> Message:
    larger = [name for name in boards.names() if boards.load(name).heap_kb >= files_kb]
    return Message(
        "You could leave out an optional section, use a smaller model, or use another board: {0}.",
        ", ".join(larger),
    )
