"""Fill a board's logs, then run it for some days. It runs under MicroPython.

Its arguments are a folder that holds the board's files, the flash's blocks and the days. It prints
the free blocks, the files of each log, and the erases of those days, as JSON.
"""

import json
import os
import sys

from littlefs_board import Board  # type: ignore[import-not-found]
from littlefs_flash import MOUNT, flash_holding  # type: ignore[import-not-found]

from flocboard.storage.journal import LOGS


def run_a_day(board: Board, step_s: int) -> None:
    """With three jar tests, on water that keeps changing."""
    for dose_mg_l in (20, 21, 22):
        for n in range(8):
            board.volts = 1.1 + n / 70
            board.run(3600 // step_s, 1000 * step_s)
        board.request("jar", dose_mg_l=dose_mg_l, readings={}, sure=True)


def last_row(board: Board, log: str) -> list[tuple]:
    """Without the three columns that date it."""
    lines = board.files.read(board.files.names(log + "-")[-1]).split(b"\n")
    header = [line for line in lines if line.startswith(b"{")][-1]
    return list(zip(json.loads(header)["columns"], json.loads(lines[-2])))[3:]  # noqa: B905


def fill_logs(board: Board) -> None:
    """Each is given its own last row, until its oldest file has gone."""
    for log in ("history", "events", "jars", "days"):
        row, (rows, files) = last_row(board, log), LOGS[log]
        for _ in range(rows * (files + 1) - 4):
            board.station.journal.record(log, row)


def main(folder: str, blocks: int, days: int) -> None:
    flash = flash_holding(folder, blocks)
    board = Board(flash)
    board.request("hello", time=1_800_000_000)
    run_a_day(board, 1800)
    fill_logs(board)
    before = flash.erases
    for _ in range(days):
        run_a_day(board, 30)
    found = {"free": os.statvfs(MOUNT)[3], "erases": flash.erases - before}
    print(json.dumps(dict(found, files={log: len(board.files.names(log + "-")) for log in LOGS})))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), int(sys.argv[3]))
