"""Time the reader and the writer beside plain pandas: python tools/bench_records.py [ROWS]

Each case runs in a new process. Times are CPU seconds without imports; memory is the peak of the
whole process, imports included. Pandas is told each file's layout; the reader works it out.
"""

import argparse
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from flocdose.records import read, write_csv

NAMES = ("turbidity", "ph", "conductivity", "flow")
# For each file: how pandas writes it, and its time format.
FILES: dict[str, tuple[dict[str, Any], str]] = {
    "plain.csv": ({}, "%Y-%m-%d %H:%M:%S"),
    "european.csv": ({"sep": ";", "decimal": ","}, "%d.%m.%Y %H:%M:%S"),
    "quoted-am-pm.csv": ({"quoting": 2}, "%m/%d/%y %I:%M:%S %p"),
    "log.jsonl": ({}, "%Y-%m-%dT%H:%M:%S"),
}


def trace(rows: int) -> pd.DataFrame:
    """Simulated one-second readings, with a few blanks."""
    noise = np.random.default_rng(0)
    frame = pd.DataFrame({"time": pd.date_range("2024-03-13", periods=rows, freq="s")})
    for name, middle in zip(NAMES, (30, 7, 400, 50), strict=True):
        frame[name] = (middle * noise.lognormal(0, 0.2, rows)).round(2)
    frame.loc[::5000, "ph"] = np.nan
    return frame


def plant_log(rows: int) -> pd.DataFrame:
    """Simulated one-minute rows of three noisy probes on a wandering river, and a noisy dose."""
    noise = np.random.default_rng(0).normal

    def wandering(minutes: int) -> np.ndarray:
        steps = pd.Series(np.append(0, noise(size=rows - 1)))
        return steps.ewm(alpha=1 / minutes, adjust=False).mean().to_numpy() * (2 * minutes) ** 0.5

    turbidity = np.exp(2.7 + 0.7 * wandering(3000) + noise(0, 0.03, rows))
    ph = 7 + 0.3 * wandering(5000) + noise(0, 0.02, rows)
    conductivity = 300 * np.exp(0.2 * wandering(8000)) + noise(0, 2, rows)
    dose = 4 + 3.2 * turbidity**0.5 * (1 + (ph - 7) / 4) + conductivity / 100 + noise(0, 1, rows)
    frame = pd.DataFrame({"turbidity": turbidity, "ph": ph, "conductivity": conductivity})
    frame.insert(0, "time", pd.date_range("2024-01-01", periods=rows, freq="min"))
    return frame.assign(dose=dose).round(dict.fromkeys([*frame.columns[1:], "dose"], 2))


def save(frame: pd.DataFrame, path: Path) -> None:
    layout, time_format = FILES[path.name]
    frame = frame.assign(time=frame["time"].dt.strftime(time_format))
    if path.suffix == ".jsonl":
        frame.to_json(path, orient="records", lines=True)
    else:
        frame.to_csv(path, index=False, **layout)


def read_with_pandas(path: Path) -> None:
    layout, time_format = FILES[path.name]
    if path.suffix == ".jsonl":
        frame = pd.read_json(path, lines=True, dtype=False)
    else:
        frame = pd.read_csv(path, sep=layout.get("sep", ","), decimal=layout.get("decimal", "."))
    pd.to_datetime(frame["time"], format=time_format)


def run_case(who: str, path: Path, rows: int) -> None:
    frame = pd.DataFrame() if path.name in FILES else trace(rows).eval("dose = turbidity ** 0.7")
    jobs: dict[tuple[str, bool], Callable[[], object]] = {
        ("flocdose", True): lambda: read([path], {name: name for name in NAMES}, time=["time"]),
        ("pandas", True): lambda: read_with_pandas(path),
        ("flocdose", False): lambda: write_csv(frame, path),
        ("pandas", False): lambda: frame.to_csv(path, index=False),
    }
    start = time.process_time()
    jobs[who, path.name in FILES]()
    print(f"{time.process_time() - start:6.2f} s {peak_mb():>5} MB", end="")


def peak_mb() -> str:
    """From Linux's own count, which unlike getrusage does not inherit the parent's peak."""
    status = Path("/proc/self/status")
    if not status.exists():
        return "?"
    return str(int(status.read_text(encoding="ascii").split("VmHWM:")[1].split()[0]) // 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", type=int, nargs="?", default=1_000_000)
    parser.add_argument("--case", nargs=2, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.case:
        run_case(args.case[0], Path(args.case[1]), args.rows)
        return
    print(f"{f'{args.rows:,} simulated rows':26}{'flocdose':>17}{'pandas':>20}")
    with tempfile.TemporaryDirectory() as folder:
        for name in (*FILES, "out.csv"):
            path = Path(folder, name)
            if name in FILES:
                save(trace(args.rows), path)
            command = [sys.executable, __file__, str(args.rows), "--case"]
            results = [
                subprocess.check_output([*command, who, path], text=True)
                for who in ("flocdose", "pandas")
            ]
            print(f"{'read' if name in FILES else 'write':6}{name:20}{'   '.join(results)}")


if __name__ == "__main__":
    main()
