"""Time the commands that learn and apply a model beside another checkout, as users run them.

    python -m tools.bench_against OTHER_CHECKOUT FILE.csv... [--only COMMAND] [--busy] [--one]

A file has the columns dose and turbidity, perhaps time, and any other inputs. Each run is a new
process with no thread settings, so start-up counts. Both checkouts are compiled first, as an
installed package is. Each applies the model that it has trained, so `predict` and `replay` need
`train` too. This needs POSIX.
"""

import argparse
import compileall
import os
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

HERE = Path(__file__).parents[1]
FOLDERS = ("host", "firmware")
OUTPUTS = {
    "train": ["-o", "model.json"],
    "predict": ["--compiled", "-o", "out.csv"],
    "replay": ["-o", "out.csv"],
    "screen": ["-o", "report.html"],
    "compare": ["-o", "report.html"],
}


def columns(path: Path) -> list[str]:
    with path.open() as file:
        names = file.readline().strip().split(",")
    roles = {"time": "--time", "dose": "--target"}
    return [part for name in names for part in (roles.get(name, "--input"), name)]


def arguments_of(name: str, path: Path) -> list[str]:
    if name in ("predict", "replay"):
        return [name, "model.json", str(path.resolve()), *OUTPUTS[name]]
    return [name, str(path.resolve()), *columns(path), *OUTPUTS[name]]


def seconds(
    checkout: Path, arguments: list[str], folder: Path, one_thread: bool
) -> tuple[float, float]:
    """On the clock, and of CPU."""
    env = {k: v for k, v in os.environ.items() if not k.endswith("_NUM_THREADS")}
    env |= {"OMP_NUM_THREADS": "1"} if one_thread else {}
    env["PYTHONPATH"] = os.pathsep.join(str(checkout / each) for each in FOLDERS)
    folder.mkdir(exist_ok=True)
    start, before = time.perf_counter(), os.times()
    command = [sys.executable, "-m", "flocdose", *arguments]
    subprocess.run(command, env=env, cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - sum(before[2:4])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("other", type=Path)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--only", choices=OUTPUTS, action="append")
    parser.add_argument("--busy", action="store_true", help="keep every core busy meanwhile")
    parser.add_argument("--one", action="store_true", help="give the other one BLAS thread")
    asked = parser.parse_args()
    checkouts = (asked.other.resolve(), asked.one), (HERE, False)
    for checkout, _ in checkouts:
        for folder in FOLDERS:
            compileall.compile_dir(checkout / folder, quiet=1)
    print(
        f"{'':22}{'other':>8}{'this':>8}{'ratio':>7}   of CPU:{'other':>8}{'this':>8}{'ratio':>7}"
    )
    with ExitStack() as stack:
        for _ in range((os.cpu_count() or 1) * asked.busy):
            spinner = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(spinner.kill)
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        for path in asked.files:
            for name in asked.only or OUTPUTS:
                arguments = arguments_of(name, path)
                if name == "screen" and arguments.count("--input") < 2:
                    continue
                if name == "replay" and "--time" not in columns(path):
                    continue
                runs = [
                    seconds(checkout, arguments, scratch / str(number), one)
                    for number, (checkout, one) in enumerate(checkouts)
                ]
                timed = zip(*runs, strict=True)
                cells = [f"{old:8.2f}{new:8.2f}{new / old:7.2f}" for old, new in timed]
                print(f"{name:9}{path.stem:13}{cells[0]}{'':10}{cells[1]}", flush=True)


if __name__ == "__main__":
    main()
