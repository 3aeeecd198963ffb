"""The times of several tables, as one series."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np
import pandas as pd

from flocdose.message import Message, flag
from flocdose.records.options import DateOrder, ReadOptions
from flocdose.records.tables.table import Table
from flocdose.records.times import zones
from flocdose.records.times.columns import read_times, split_times
from flocdose.records.times.day_order import evident_order
from flocdose.records.times.spelling import BLANK, NO_YEAR

_NEW_YEAR = np.timedelta64(300, "D")  # a step this long, in dates with no year, has passed one


def time_series(
    tables: Mapping[Table, ReadOptions], notes: list[str]
) -> tuple[dict[Table, np.ndarray], int | None]:
    """Each table's times, all on one steady clock, and that clock's offset from UTC."""
    options = list(tables.values())
    written = list(map(split_times, (table.times for table in tables), options))
    form = next((own.time_format for own in options if own.time_format), None)
    if form and not any(each.formatted for each in written):
        raise written[0].column.refusal(
            written[0].form != BLANK, Message("does not fit {0} {1}.", flag("--time-format"), form)
        )
    orders = [o.date_order or evident_order(each) for each, o in zip(written, options, strict=True)]
    # Exports with the same headings come from one program, so one can speak for another.
    alike = defaultdict[tuple[str, ...], set[DateOrder | None]](set)
    for table, order in zip(tables, orders, strict=True):
        alike[table.layout.names] |= {order} - {None}
    parts, offsets = [], []
    for each, order, own in zip(written, orders, options, strict=True):
        others = alike[each.column.table.layout.names]
        parts.append(read_times(each, order or (next(iter(others)) if len(others) == 1 else None)))
        offsets.append(each.zone_min)
        if own.time_zone:
            local = offsets[-1] == zones.NO_ZONE
            offsets[-1][local] = zones.zone_offsets(parts[-1][local], own.time_zone)
    times = np.concatenate(parts)
    yearless = np.repeat([each.yearless for each in written], list(map(len, parts)))
    if (yearless := yearless & ~np.isnat(times)).any():
        times[yearless] = _over_new_year(times[yearless])
        notes.append(Message("The dates have no year, and are counted here from {0}.", NO_YEAR))
    times, offset_min = zones.steady(times, np.concatenate(offsets), notes)
    ends = np.cumsum([len(each) for each in parts])
    return dict(zip(tables, np.split(times, ends[:-1]), strict=True)), offset_min


def _over_new_year(times: np.ndarray) -> np.ndarray:
    steps = np.diff(times, prepend=times[0])
    years = np.cumsum((steps < -_NEW_YEAR).astype(int) - (steps > _NEW_YEAR))
    for count in np.unique(years):
        own = pd.DatetimeIndex(times[years == count])
        times[years == count] = own + pd.DateOffset(years=int(count - years.min()))
    return times
