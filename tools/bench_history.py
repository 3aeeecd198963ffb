"""The size and speed of the console's history, on made-up readings of a plant with six probes.

python -m tools.bench_history [YEARS]
"""

import random
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from flocdose.console.reports import month_report
from flocdose.jobs import backups
from flocdose.ledger.month import span_of
from flocdose.logbook import logs
from flocdose.logbook.history import SAMPLE_S, History
from flocdose.progress import silent

DAY_S = 86400
NAMES = "flow turbidity ph conductivity temperature settled_turbidity dosed_ph coagulant_mg_l"
STORED = Path(__file__).parents[1] / "tests/stored/0.2.0/console/board.zip"


def reading(at_s: int) -> logs.Row:
    return {"time": at_s} | {name: round(random.uniform(5, 50), 3) for name in NAMES.split()}


def fill(history: History, backup: backups.Backup, end_s: int, days: int) -> None:
    """A sample a minute, and the board's own row every quarter of an hour."""
    for number, day_s in enumerate(range(end_s - days * DAY_S, end_s, DAY_S)):
        history.add_samples(*map(reading, range(day_s, day_s + DAY_S, SAMPLE_S)))
        times = range(day_s + 7, day_s + DAY_S, 900)
        rows = (reading(at_s) | {"boot": 0, "uptime_s": at_s, "water_m3": 0} for at_s in times)
        history.add_logs(replace(backup, files={f"history-{number:06}.log": logs.log_file(rows)}))
    history.add_logs(backup)


def cpu_s(job: Callable[[], object]) -> float:
    start_s = time.process_time()
    job()
    return time.process_time() - start_s


def main() -> None:
    years, backup = int(sys.argv[1]) if sys.argv[1:] else 1, backups.load(STORED)
    end_s = backup.state["unix_s"]
    month = time.strftime("%Y-%m", time.gmtime(end_s))
    with tempfile.TemporaryDirectory() as folder:
        history = History(Path(folder), simulated=True)
        fill(history, backup, end_s, 365 * years)
        print(f"{years} years: {history.path.stat().st_size / 1e6:.0f} MB")
        for days in sorted({1, 7, 14, 31, 365, 365 * years}):
            taken_s = cpu_s(partial(history.trend, end_s - days * DAY_S, end_s))
            print(f"A trend of {days} days: {taken_s:.2f} CPU s")
        for title, job in {
            "One sample": lambda: history.add_samples(reading(end_s + 1)),
            "A month's report, imports included": lambda: month_report(
                history.extend(backup, *span_of(month)), month, "en", silent
            ),
        }.items():
            print(f"{title}: {cpu_s(job):.3f} CPU s")


if __name__ == "__main__":
    main()
