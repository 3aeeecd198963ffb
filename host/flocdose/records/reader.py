"""The one reader behind every command."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

import pandas as pd

from flocboard.quantities import DOSE, DOSE_UNIT, QUANTITIES
from flocdose.errors import InputError
from flocdose.records.options import ReadOptions
from flocdose.records.rows import Records


def read(
    paths: Sequence[Path],
    columns: Mapping[str, str | Sequence[str]],
    *,
    time: Sequence[str] = (),
    optional: Collection[str] = (),
    text: Collection[str] = (),
    options: ReadOptions = ReadOptions(),  # noqa: B008 (frozen)
) -> Records:
    """Read files as one series: one row per data row, in file order.

    `columns` maps each name to a heading, or to several tried in order. A name in `optional`
    that no file has is absent from the result; "time" there does the same for `time`. Names in
    `text` are read as strings ("" when blank), all others as numbers (NaN when blank).
    """
    frame = pd.concat([pd.read_csv(path) for path in paths], ignore_index=True)
    found, values = {}, {}
    for name, wanted in columns.items():
        headings = [h for h in ([wanted] if isinstance(wanted, str) else wanted) if h in frame]
        if headings:
            found[name] = headings[0]
            cells = frame[headings[0]]
            values[name] = (
                cells.fillna("").astype(str)
                if name in text
                else pd.to_numeric(cells, errors="coerce")
                .astype(float)
                .replace(-9999, float("nan"))
            )
        elif name not in optional:
            raise InputError(f"{paths[0]} has no column {wanted!r}.")
    times = None
    if time and all(heading in frame for heading in time):
        times = pd.to_datetime(frame[list(time)].astype(str).agg(" ".join, axis=1))
    elif time and "time" not in optional:
        raise InputError(f"{paths[0]} has no column {time[0]!r}.")
    known = {DOSE: DOSE_UNIT} | {name: spec[0] for name, spec in QUANTITIES.items()}
    units = {name: known.get(name, "") for name in found}
    return Records(pd.DataFrame(values), times, units, found, [f"Read {len(frame)} rows."])
