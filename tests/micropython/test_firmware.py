"""The whole firmware under MicroPython's unix port, on real littlefs."""

import json
from bisect import bisect
from itertools import accumulate, groupby, pairwise
from pathlib import Path

import pytest
from pytest import approx

from flocboard.learning.keeping import MOST_TESTS
from flocboard.storage.journal import LOGS
from flocboard.storage.recorder import SAVE_S
from flocdose.compiler.pack import open_table
from tools import chip_plant
from tools.bench_board import FLASH_KIB
from tools.unix_port import folder_holding, with_full_logs

pytestmark = pytest.mark.micropython

PUMP_ML_S = 160 / 60  # at full duty
LONG_RUN = """
import gc, sys
from littlefs_board import Board
from littlefs_flash import flash_holding
board = Board(flash_holding(sys.argv[-1]))
board.request("hello", time=1_800_000_000)
for block in range(16):
    for n in range(10):
        board.volts = 0 if n % 10 == 3 else 1.1 + n / 500
        board.run(12)
        board.run(8, 540_000)
        if n % 10 in (0, 4):
            board.request("ack" if n % 10 else "status")
    board.request("jar", dose_mg_l=20 + block % 2, sure=True)
    board.run(1)
    gc.collect()
    print(gc.mem_alloc(), board.station.state["totals"]["coagulant"]["ml"])
"""


@pytest.mark.parametrize("change", ["table", "settings", "totals"])
def test_a_power_cut_at_any_write_leaves_the_old_state_or_the_new(micropython, change):
    settings, tables = chip_plant.three_probes(), [chip_plant.small_table(n) for n in (0, 1)]
    staged = chip_plant.staged_files(settings, tables[1]).get(f"/state/new-{change}", b"")
    script = Path(__file__).with_name("power_cuts.py")
    with folder_holding(chip_plant.stored(settings, tables[0]) | {"new": staged}) as root:
        seen = json.loads(micropython(script, root, change, root / "new", heap_kb=16384))
    found, duties = seen["found"], seen["duties"]

    old, new = (state for state, _ in groupby(found))  # it changes over exactly once
    assert len(found) >= 8
    assert old[:2] == [open_table(tables[0]).id, 60]
    assert new[:2] == [open_table(tables[change == "table"]).id, 70 if change == "settings" else 60]
    # Each total is what the pump's pin had delivered at a save: the last one, or the next.
    pumped_ml = list(accumulate(duty * PUMP_ML_S for duty in duties))
    old_s, new_s = (bisect(pumped_ml, state[2]) for state in (old, new))
    assert SAVE_S // 2 <= old_s <= SAVE_S * 3 // 2
    assert new_s == approx(old_s + SAVE_S if change == "totals" else len(duties), abs=2)
    assert new[2] <= pumped_ml[-1] + 1
    assert min(old[3], new[3]) > 0


def test_the_heap_is_flat_over_eight_days_with_everything_enabled(micropython):
    files = chip_plant.stored(chip_plant.complete(), chip_plant.small_table(), jar_tests=MOST_TESTS)
    with folder_holding(files) as root:
        rows = [line.split() for line in micropython(LONG_RUN, root, heap_kb=4096).splitlines()]
    sizes = [int(size) for size, _ in rows]
    assert all(int(before) < int(after) for (_, before), (_, after) in pairwise(rows)), rows

    assert min(sizes[-3:]) <= min(sizes[9:12]) + 256, sizes


def test_the_smallest_flash_with_full_logs_has_room_for_an_install(micropython):
    state = chip_plant.stored(chip_plant.three_probes(), chip_plant.small_table())
    found = with_full_logs(chip_plant.installed() | state, FLASH_KIB["Pico W"], days=0)
    assert found["files"]["days"] == LOGS["days"][1] and found["files"]["history"] >= 2
    assert found["free"] >= chip_plant.build_blocks()
