"""The emulated chip's pins, while its firmware or its host goes wrong."""

from itertools import pairwise

import pytest

from flocboard.comms import frames
from tools import chip_plant
from tools.chip_plant import HEALTHY, HEARTBEAT, PUMP

pytestmark = pytest.mark.chip

EXCEPTION, HANG = 2, 8
SABOTAGE = f"""
import time, machine
from flocboard.chip.usb import Usb
wait = Usb.wait
def sabotage(usb, timeout_ms):
    if machine.Pin({EXCEPTION}, machine.Pin.IN)():
        1 / 0
    if machine.Pin({HANG}, machine.Pin.IN)():
        time.sleep(100)
    wait(usb, timeout_ms)
Usb.wait = sabotage
"""
# A clock that jumps by a day closes the day's record, and saves the state.
FLOOD = (b'time {"time":%(time)d}', b"status", b'hello {"time":%(time)d}', b"status")


def beats_s(chip, seconds, meanwhile):
    """The times between the heartbeat's edges."""
    edges, level, end_s = [chip.time_s], chip.level(HEARTBEAT), chip.time_s + seconds
    while chip.time_s < end_s:
        meanwhile()
        chip.run(0.05)
        if chip.level(HEARTBEAT) != level:
            level = not level
            edges.append(chip.time_s)
    return [after - before for before, after in pairwise([*edges, chip.time_s])]


def test_nothing_leaves_the_pump_running_uncontrolled(image_flash):
    site, table = chip_plant.three_probes(), chip_plant.small_table()
    with chip_plant.commissioned(image_flash, site, table, SABOTAGE) as chip:
        resets = chip.resets
        chip.usb.to_chip += b"\x03\x03\x04"
        assert max(beats_s(chip, 2, bool)) < 1.2
        assert chip.duty(PUMP) and chip.resets == resets

        unix_s = chip.connect().hello["time"]
        chip.usb.reading, sequences = False, iter(range(1000))

        def ask_and_never_read():
            if not chip.usb.to_chip:
                number = next(sequences)
                body = FLOOD[number % len(FLOOD)] % {b"time": unix_s + 86400 * number}
                chip.usb.to_chip += frames.encode(frames.REQUEST, number, body)

        assert max(beats_s(chip, 3.5, ask_and_never_read)) < 2
        assert chip.duty(PUMP) and chip.resets == resets
        chip.usb.reading = True
        chip.usb.to_chip.clear()
        assert chip.connect().hello["time"] > unix_s + 86400

        for fault, within_s in ((EXCEPTION, 1.6), (HANG, 6.2)):
            resets = chip.resets
            chip.set_pin(fault, True)
            assert chip.run_until(lambda: not chip.duty(PUMP)) < within_s
            chip.run(0.1)
            assert not chip.level(HEALTHY)
            chip.set_pin(fault, False)
            chip.run_until(lambda resets=resets: chip.resets > resets)
            chip.pour()
            chip.run_until(lambda: chip.duty(PUMP) and chip.level(HEALTHY))
        assert b'"error ZeroDivisionError' in chip.flash and b'"watchdog; ' in chip.flash
