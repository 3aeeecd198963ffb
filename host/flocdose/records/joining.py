"""Join series that have times of their own, such as a historian's tags, into rows.

One series leads, and gives a row for each of its readings. The others give each row their latest
reading, unless that is too old. A blank or bad reading counts as the latest, so it ends a hold.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from flocdose.errors import InputError
from flocdose.message import Message, flag
from flocdose.records.options import JAR
from flocdose.records.tables.table import Table
from flocdose.wording import counted, duration

_HELD_INTERVALS = 3
_LONGEST_HOLD_S = 3 * 86400  # after which a board, too, says that a laboratory value is overdue
_BY_HAND_S = 4 * 3600  # readings this far apart are samples, not an instrument's signal
_SAME_MOMENT = 0.2  # of an interval: tags of one scan or one sample are seldom stamped alike
_MOST_CLASHES = 0.1  # of a series' times; the hour that comes twice in autumn is fewer

Frames = Mapping[Table, pd.DataFrame]


def joined_on_time(
    frames: Frames,
    times: Mapping[Table, np.ndarray],
    leaders: Sequence[str],
    max_age_s: float | None,
    notes: list[str],
) -> dict[Table, pd.DataFrame]:
    """The frames that are whole, and those of the leading series with the others joined to them.

    The rows keep their labels. Of `leaders`, the one with the most readings leads.
    """
    partial = {table: frame for table, frame in frames.items() if table.partial}
    names = dict.fromkeys(name for frame in partial.values() for name in frame)
    if not (series := {name: _series(name, partial, times) for name in names}):
        return dict(frames)
    lead = max(series, key=lambda name: (name in leaders and name != JAR, len(series[name])))
    rows = series.pop(lead)
    leading = [frame for frame in partial.values() if lead in frame]
    others = [name for name in series if any(name not in frame for frame in leading)]
    if others:
        notes.append(
            Message(
                "Joined on time, with a row for each of {0:,} readings of {1}:", len(rows), lead
            )
        )
    added = pd.DataFrame(index=rows.index)
    for name in others:
        join = _placed if name == JAR else _held
        added[name], note = join(series[name], rows["at_s"], max_age_s)
        notes.append(Message("  {0}: {1}", name, note))
    result = {}
    for table, frame in frames.items():
        if not table.partial:
            result[table] = frame
        elif lead in frame:
            own = rows["table"] == list(partial).index(table)
            beside = added[own].set_axis(rows["row"][own].to_numpy())
            result[table] = frame.drop(columns=others, errors="ignore").join(beside, how="inner")
    return result


def _series(name: str, frames: Frames, times: Mapping[Table, np.ndarray]) -> pd.DataFrame:
    """A name's readings from every table, oldest first: at_s, reading, and its table and row."""
    tables = list(frames)
    parts = [
        pd.DataFrame({"at": times[table], "reading": frame[name], "table": number})
        for number, (table, frame) in enumerate(frames.items())
        if name in frame
    ]
    every = pd.concat(parts).rename_axis("row").reset_index().dropna(subset="at")
    if every.empty:
        raise InputError(
            Message(
                "No reading of {0} has a time. Name that column with {1}.", name, flag("--time")
            ),
            "time",
        )
    every["at_s"] = (every.pop("at") - pd.Timestamp(0)).dt.total_seconds()
    every = every.sort_values("at_s", kind="stable", ignore_index=True)
    if not every["at_s"].diff().eq(0).any():
        return every
    every = every.drop_duplicates(["at_s", "reading"], ignore_index=True)  # exports may overlap
    clashes = every[every.duplicated("at_s", keep=False)]
    if len(clashes) > max(2, _MOST_CLASHES * len(every)):
        one, other = (
            tables[each["table"]].place(each["row"]) for each in clashes[:2].to_dict("records")
        )
        raise InputError(
            Message(
                "{0} has different readings for one time, as at {1} and {2}, so several series may "
                "share that name. Export one site or instrument at a time. If the time of day is "
                "in a column of its own, give {3} for it too.",
                name,
                one,
                other,
                flag("--time"),
            ),
            name,
        )
    return every


def _held(
    readings: pd.DataFrame, rows_s: pd.Series, max_age_s: float | None
) -> tuple[pd.Series, str]:
    """Each row's latest reading, and a note."""
    usual_s = _usual_s(readings["at_s"])
    moment_s = _SAME_MOMENT * min(usual_s, _usual_s(rows_s))
    ahead = pd.DataFrame({"until_s": rows_s + moment_s})
    latest = pd.merge_asof(ahead, readings, left_on="until_s", right_on="at_s")
    age_s = rows_s - latest["at_s"]
    if max_age_s is None:
        max_age_s = min(_HELD_INTERVALS * usual_s, _LONGEST_HOLD_S)
        # Where each sample is tested for both, yesterday's result is not this sample's.
        if usual_s >= _BY_HAND_S and (age_s[age_s <= max_age_s] <= moment_s).mean() > 0.6:
            max_age_s = moment_s
    fresh = age_s <= max_age_s
    note = Message("its latest reading, if at most {0} old.", duration(max_age_s))
    if not fresh.all():
        first = pd.Timestamp(rows_s[~fresh].iloc[0], unit="s")
        note += Message(
            " Blank on {0} that had none, first at {1:%Y-%m-%d %H:%M}. {2} changes the limit.",
            counted((~fresh).sum(), "row"),
            first,
            flag("--max-age", "MINUTES"),
        )
    return latest["reading"].where(fresh), note


def _placed(
    tests: pd.DataFrame, rows_s: pd.Series, max_age_s: float | None
) -> tuple[pd.Series, str]:
    """Each jar test on the one row that has its water, and a note."""
    tests = tests.dropna(subset="reading").reset_index(drop=True)
    rows = pd.DataFrame({"at_s": rows_s, "reading": rows_s.index})
    found, _ = _held(rows, tests["at_s"], max_age_s)
    placed = tests["reading"].groupby(found).last()
    placed.index = placed.index.astype(int)
    note = Message("{0}, each on the latest row before it.", counted(len(placed), "test"))
    if lost := len(tests) - len(placed):
        note += Message(" Left out {0:,} with no such row to itself.", lost)
    return placed.reindex(rows_s.index), note


def _usual_s(at_s: pd.Series) -> float:
    """The interval that nine in ten are within. A tag that is logged on change has no fixed one."""
    intervals_s = at_s.diff()[lambda each: each > 0]
    return float(intervals_s.quantile(0.9, interpolation="lower")) if len(intervals_s) else 0.0
