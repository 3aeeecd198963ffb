import sys

sys.path.insert(0, ".frozen")  # in an image, no file in flash may stand in for a frozen module

from flocboard.chip.boot import start

start()
