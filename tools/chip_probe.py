"""Measure the firmware on the emulated chip. A prelude is code that runs before the firmware."""

import re
from collections.abc import Callable

from tools.chip_plant import WiredChip

_ASK_PIN = 22
_HEAP = re.compile(rb"heap (\d+)\s")
_WATCHDOG_LOAD = 4  # the register's offset

# A pass is all that the main loop does from one sleep to the next.
TIMER = f"""
import gc, machine, time
from flocboard.chip.usb import Usb
wait, woke, ask = Usb.wait, [time.ticks_us()], machine.Pin({_ASK_PIN}, machine.Pin.IN)
def timed(usb, timeout_ms):
    took_us = time.ticks_diff(time.ticks_us(), woke[0])
    if took_us > 5000:
        print("pass", took_us)
    if ask():
        gc.collect()
        print("heap", gc.mem_alloc())
    wait(usb, timeout_ms)
    woke[0] = time.ticks_us()
Usb.wait = timed
"""


def heap_limit(kilobytes: int) -> str:
    """A prelude that takes away all of the heap but so much."""
    return f"import gc\nballast = bytearray(gc.mem_free() + gc.mem_alloc() - {1000 * kilobytes})"


def longest_pass_ms(chip: WiredChip, meanwhile: Callable[[], object] | None = None) -> float:
    """During that call, or else over three steps on water that changes at each. It needs TIMER."""
    start = len(chip.usb.transcript)
    if meanwhile:
        meanwhile()
        chip.run(0.05)
    for n in () if meanwhile else range(3):
        chip.pour(turbidity=41 + n, temperature=18 + n / 10)
        chip.run(1)
    return max(map(int, re.findall(rb"pass (\d+)\s", chip.usb.transcript[start:]))) / 1000


def watch_watchdog(chip: WiredChip) -> list[float]:
    """A list that gathers the seconds between one feeding of the watchdog and the next."""
    watchdog, waits_s, fed_s = chip.mcu.watchdog, [], chip.time_s
    write = watchdog.write_uint32

    def noting(offset: int, value: int) -> None:
        nonlocal fed_s
        if offset == _WATCHDOG_LOAD:
            waits_s.append(chip.time_s - fed_s)
            fed_s = chip.time_s
        write(offset, value)

    watchdog.write_uint32 = noting
    return waits_s


def heap_in_use(chip: WiredChip) -> int:
    """After a collection. It needs TIMER."""
    start = len(chip.usb.transcript)
    chip.set_pin(_ASK_PIN, True)
    chip.run_until(lambda: _HEAP.search(chip.usb.transcript, start))
    chip.set_pin(_ASK_PIN, False)
    return int(_HEAP.findall(chip.usb.transcript, start)[0])
