"""Time the commands as a user runs them, on simulated files: python -m tools.bench_commands

Give other counts of rows as arguments. Each command is a new process, so start-up counts. Times
are CPU seconds. Memory is that process's peak. This needs POSIX.
"""

import os
import shlex
import subprocess
import sys
import tempfile

FLOCDOSE = [sys.executable, "-m", "flocdose"]
SIZES = tuple(map(int, sys.argv[1:])) or (1000, 525_600)  # a year of minutes
LEARN = "--target dose --input turbidity --input ph --input conductivity --time time"
# In a process of its own, because a child's peak memory starts from its parent's.
WRITE = f"""
from flocdose.records import write_csv
from tools.bench_records import plant_log
for rows in {{*{SIZES}, 1000, 100_000}}:
    write_csv(plant_log(rows), Path(f"{{rows}}.csv"))
"""
BY_SIZE = (
    f"train ROWS.csv {LEARN} -o model.json",
    "predict model.json ROWS.csv -o out.csv",
    "predict model.json ROWS.csv --compiled -o out.csv",
    "replay model.json ROWS.csv -o out.csv",
)
ONCE = (
    "--help",
    "demo",
    f"train 1000.csv {LEARN} -o small.json --report report.html",
    f"compare 100000.csv {LEARN} -o report.html",
    f"screen 100000.csv {LEARN} -o report.html",
    "compile model.json -o table.bin",
    "chart model.json -o chart.html",
    "scenario",
    "init --board pico --bench",
    *(f"{each} --port PORT" for each in ("status", "flash model.json", "jar 20", "log", "backup")),
    *(f"{each} --port PORT" for each in ("report -o month.html", "shadow")),
    "configure site.toml --check",
)


def run(command: str, port: str = "") -> None:
    quiet = subprocess.DEVNULL
    arguments = shlex.split(command.replace("PORT", port))
    child = subprocess.Popen([*FLOCDOSE, *arguments], stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    seconds, shown = usage.ru_utime + usage.ru_stime, command.replace(f" {LEARN}", "")
    print(f"{seconds:7.2f} s {usage.ru_maxrss // 1024:5} MB  {shown}", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        prepare = f"import os, tools.bench_records; from pathlib import Path; os.chdir({folder!r})"
        subprocess.run([sys.executable, "-c", prepare + WRITE], check=True)
        os.chdir(folder)
        for rows in SIZES:
            for command in BY_SIZE:
                run(command.replace("ROWS", str(rows)))
        with subprocess.Popen([*FLOCDOSE, "sim"], stdout=subprocess.PIPE, text=True) as sim:
            try:
                port = sim.stdout.readline().strip() if sim.stdout else ""
                for command in ONCE:
                    run(command, port)
            finally:
                sim.terminate()


if __name__ == "__main__":
    main()
