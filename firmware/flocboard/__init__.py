"""The flocdose firmware. Runs under MicroPython on the board and under CPython on the bench."""

VERSION = "0.3.0"
