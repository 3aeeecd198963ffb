"""Under MicroPython: boot on stored files, and press the buttons of each walk that is given.

After each walk it prints what the display has been sent since the last, in hexadecimal.
"""

import sys

import littlefs_board
from littlefs_flash import flash_holding

PINS = {"up": 2, "down": 3, "enter": 8, "back": 21}
root = sys.argv[1]
pressed, sent = set(), bytearray(1)


class Bus:
    """A port that reads as it was left, and a clock that stands at 2090-01-01."""

    def writeto(self, address, data):
        sent.extend(data)

    def readfrom_into(self, address, into):
        into[0] = sent[-1]

    def readfrom_mem_into(self, address, register, into):
        into[:] = b"\x1c\x00" if register else b"\x00\x00\x00\x07\x01\x01\x90"


class Contact(littlefs_board.Device):
    def read(self, channel):
        return self._key[1] in pressed


class Board(littlefs_board.Board):
    def open(self, key):
        if key[0] == "contact" and key[1] in PINS.values():
            return Contact(self, key)
        return Bus() if key[0] == "i2c" else super().open(key)


board = Board(flash_holding(root))
board.run(60)
board.run(50, 23)
with open(root + "/walks") as file:
    lines = file.readlines()
for walk in lines:
    for button in walk.split():
        pressed.update(PINS[each] for each in (("up", "down") if button == "yes" else (button,)))
        board.run(52 if button == "yes" else 4, 23)
        pressed.clear()
        board.run(16, 23)
    print(sent.hex())
    sent[:] = sent[-1:]
