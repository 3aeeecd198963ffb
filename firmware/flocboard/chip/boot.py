"""The first code to run. It needs nothing else of the firmware, so it works when the rest fails."""

import gc
import json
import sys
import time
from binascii import crc32

import machine

STATE = "/state"
_COLLECT_SHARE = 20  # collecting at each twentieth of the heap keeps what lasts together
_RESCUE_MS = 3000  # after a failure, Ctrl-C reaches the REPL for this long


def start() -> None:
    """Idle the outputs and run the controller. This returns only to give an installer the REPL."""
    try:
        _idle_outputs()
        gc.threshold(gc.mem_free() // _COLLECT_SHARE)  # before the imports, which would scatter
        from flocboard.chip import loop

        main = loop.load(STATE)
        if main.enters_maintenance():
            return
    except BaseException as error:  # one Ctrl-C may be noise, but an installer sends more
        sys.print_exception(error)
        time.sleep_ms(_RESCUE_MS)
        machine.reset()
    if main.crashed:
        time.sleep_ms(_RESCUE_MS)
    loop.run(main)


def _idle_outputs() -> None:
    """An ESP32's watchdog restarts only its processor: PWM runs on, and relays stay closed."""
    for slot in range(2):
        try:
            with open(f"{STATE}/state-{slot}.json", "rb") as file:
                crc, text = file.read(9), file.read()
        except OSError:
            continue
        if crc == f"{crc32(text):08x} ".encode():
            for number in json.loads(text)["outputs"]:
                machine.Pin(number, machine.Pin.OUT, value=0)
