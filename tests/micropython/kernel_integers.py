"""Runs under MicroPython: the kernel's integers for each table and its rows, heap locked."""

import struct
from array import array

import micropython

from flocboard.model.unpack import unpack


def run(count):
    for n in range(count):
        with open(f"{n}.bin", "rb") as file:
            output = unpack(bytearray(file.read())).outputs[0]
        size, results = 4 * len(output.inputs), array("i")
        with open(f"{n}.rows", "rb") as file:
            while row := file.read(size):
                output.readings[:] = array("f", struct.unpack(f"<{size // 4}f", row))
                micropython.heap_lock()
                counts = output.counts()
                micropython.heap_unlock()
                results.append(counts)
        print(list(results))
