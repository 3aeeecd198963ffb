"""What is usual at a plant, by the month of history that its board holds."""

from collections import defaultdict
from statistics import quantiles

from flocdose.jobs.backups import Backup
from flocdose.ledger.from_history import running_m3_h
from flocdose.logbook.logs import timed_rows

_LEAST_ROWS = 96  # a day of running


def usual_ranges(backup: Backup) -> dict[str, tuple[float, float]]:
    """By column, the 10th and 90th centiles while the plant ran."""
    settings, columns = backup.settings, defaultdict(list)
    for row in timed_rows(backup, "history"):
        if settings and running_m3_h(row, settings["flow"]):
            for name, value in row.items():
                if isinstance(value, int | float):
                    columns[name].append(value)
    tenths = {
        name: quantiles(each, n=10) for name, each in columns.items() if len(each) >= _LEAST_ROWS
    }
    return {name: (cuts[0], cuts[-1]) for name, cuts in tenths.items()}
