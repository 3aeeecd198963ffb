"""The days that the board counted itself, step by step: its days log, and the open day."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import date

from flocboard.quantities import PUMPS
from flocdose.jobs.backups import Backup
from flocdose.ledger.amounts import Amounts, Mark, Part, Reading
from flocdose.ledger.calendar import Calendar
from flocdose.logbook.days import logged_parts
from flocdose.logbook.logs import Row

_COUNTS = ("on_s", "running_s", "water_l", "estimated", "calls", "jars")


def counted_parts(backup: Backup, calendar: Calendar) -> Iterator[Part]:
    for row in filter(_is_whole, logged_parts(backup)):
        if row["estimated"] and row.get("time") and row["on_s"]:
            yield from _amounts(row).shared_out(_true_dates(row, calendar))
        else:
            yield row["date"], _amounts(row)


def unusable_parts(backup: Backup) -> int:
    """Lines that are still JSON, but damaged in a name or a figure."""
    return sum(not _is_whole(row) for row in logged_parts(backup))


def _is_whole(row: Row) -> bool:
    needed = {*_COUNTS}
    for ends in (("_ml", "_g"), ("_min", "_mean", "_max"), ("_watched_s", "_beyond_s")):
        stems = [key.removesuffix(end) for key in row for end in ends if key.endswith(end)]
        needed |= {stem + end for stem in stems for end in ends}
    return all(isinstance(row.get(key), int | float) for key in needed)


def _true_dates(row: Row, calendar: Calendar) -> dict[date | None, float]:
    """After an outage the board guesses the date. Once its clock is set, the truth is known.

    That holds as far back as the last boot. Any time before it keeps the date that it had.
    """
    since_boot_s = min(row["on_s"], row["uptime_s"])
    seconds: dict[date | None, float] = defaultdict(float)
    seconds.update(calendar.overlaps(row["time"] - since_boot_s, row["time"]))
    if row["on_s"] > since_boot_s:
        seconds[row["date"]] += row["on_s"] - since_boot_s
    return seconds


def _amounts(row: Row) -> Amounts:
    chemicals = [name for name in PUMPS if f"{name}_ml" in row]
    measured = [key.removesuffix("_mean") for key in row if key.endswith("_mean")]
    limits = [key.removesuffix("_beyond_s") for key in row if key.endswith("_beyond_s")]
    return Amounts(
        recorded_s=row["on_s"],
        running_s=row["running_s"],
        water_m3=row["water_l"] / 1000,
        litres={name: row[f"{name}_ml"] / 1000 for name in chemicals},
        kg={name: row[f"{name}_g"] / 1000 for name in chemicals},
        readings={
            name: Reading(row[f"{name}_min"], row[f"{name}_mean"], row[f"{name}_max"], weight_s)
            for name in measured
            if (weight_s := row["running_s"])
        },
        jar_tests=row["jars"],
        calls=row["calls"],
        marks=frozenset([Mark.ESTIMATED_DATE] if row["estimated"] else []),
        watched_s={name: row[f"{name}_watched_s"] for name in limits},
        beyond_s={name: row[f"{name}_beyond_s"] for name in limits},
    )
