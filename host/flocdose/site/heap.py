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
_DATA_KB = 80  # with one pump, and neither inputs nor a table
_INPUT_KB, _PUMP_KB, _FEATURE_DATA_KB = 2.5, 4, 3
_CORE_CODE_KB = 65
_FEATURE_CODE_KB = {"clock": 0, "modbus": 3, "panel": 10, "standby": 1, "tank": 0, "trim": 3}


def needed_kb(settings: Settings, table: bytes | None, in_image: bool = False) -> int:
    """The heap in which a board runs this site, and can still take a new model and settings."""
    wanted = features.wanted(settings)
    data_kb = _DATA_KB + _FEATURE_DATA_KB * len(wanted) + len(table or b"") / 1000
    data_kb += _INPUT_KB * len(settings["inputs"]) + _PUMP_KB * (len(settings["pumps"]) - 1)
    code_kb = _CORE_CODE_KB + sum(_FEATURE_CODE_KB.get(name, 5) for name in wanted)
    return math.ceil(data_kb if in_image else data_kb + code_kb)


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
