"""Runs under MicroPython: make one change, then boot from the flash as it was at every write."""

import json
import sys
from binascii import b2a_base64, crc32

from littlefs_board import Board
from littlefs_flash import flash_holding

from flocboard.storage.recorder import SAVE_S

PUMP = 16
folder, change, path = sys.argv[1:4]
flash = flash_holding(folder)


def seen(board):
    """What a boot found, and what it then does at the pump's pin."""
    total_ml = board.station.state["totals"]["coagulant"]["ml"]
    board.run(2)
    most_mg_l = board.station.settings["pumps"]["coagulant"]["max_mg_l"]
    return [board.station.table.id, most_mg_l, total_ml, board.pins[PUMP]]


def run(seconds):
    for _ in range(seconds):
        duties.append(board.pins.get(PUMP, 0))
        board.run(1)


board, duties = Board(flash), []
run(SAVE_S * 3 // 2)
before, flash.writes = bytes(flash.data), []
if change == "totals":
    run(SAVE_S)
else:
    with open(path, "rb") as file:
        data = file.read()
    for at in range(0, len(data), 96):
        board.request("put", name=change, at=at, data=b2a_base64(data[at : at + 96]).decode()[:-1])
    name = crc32(data[:-4] if change == "table" else data)
    board.request("apply", sure=True, **{change: f"{name:08x}"})
writes, flash.writes = flash.writes, None

image, found = bytearray(before), []
for at, data in [(0, b"")] + writes:  # noqa: RUF005
    for length in (len(data) // 2, len(data)):  # torn, then whole
        image[at : at + length] = data[:length]
        flash.data[:] = image
        found.append(seen(Board(flash)))
print(json.dumps({"found": found, "duties": duties}))
