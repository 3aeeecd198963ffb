"""Apply a model to a user's file, row for row."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from flocdose.errors import InputError
from flocdose.learn.jar import corrected
from flocdose.learn.options import check_interval
from flocdose.learn.samples import elapsed_s, instants
from flocdose.model.sugeno import Floats, Model
from flocdose.records import ReadOptions, Records, read

JAR = "jar_mg_l"


def read_for(
    model: Model,
    paths: Sequence[Path],
    given: Mapping[str, str],
    time: Sequence[str],
    jar_column: str | None,
    options: ReadOptions,
) -> Records:
    """Find each input under the column given, or the one it was trained on, or its own name."""
    for name in given:
        if name not in model.input_names:
            known = ", ".join(model.input_names)
            raise InputError(f"The model has no input {name}. Its inputs are {known}.")
    columns: dict[str, str | Sequence[str]] = {
        item.name: given.get(item.name) or [c for c in (item.column, item.name) if c]
        for item in model.inputs
    }
    if jar_column:
        columns[JAR] = jar_column
    return read(paths, columns, time=time, options=options)


def predict(
    model: Model, records: Records, *, compiled: bool = False, row_interval_s: float | None = None
) -> tuple[pd.DataFrame, list[str]]:
    """One row for each record, in file order, and notes for the user."""
    check_interval(row_interval_s)
    frame = records.values.copy()
    readings = frame[model.input_names].to_numpy(float)
    complete = ~np.isnan(readings).any(axis=1)
    values = np.full(len(frame), np.nan)
    if compiled:
        from flocdose import compiler

        values[complete] = compiler.predict(model, readings[complete])
    else:
        values[complete] = model.predict(readings[complete])
    notes: list[str] = []
    if JAR in frame:
        frame["uncorrected"] = values
        values = _with_jar_tests(model, records, values, row_interval_s or model.row_interval_s)
    if records.time is not None:
        frame.insert(0, "time", records.time, allow_duplicates=True)
    frame["prediction"] = values
    return frame, notes


def _with_jar_tests(model: Model, records: Records, values: Floats, interval_s: float) -> Floats:
    ordered = records.in_time_order()
    rows = records.values.index.get_indexer(ordered.values.index)
    time = None if ordered.time is None else instants(ordered.time)
    turbidity = ordered.values.get("turbidity")
    result = values.copy()
    result[rows] = corrected(
        model.jar,
        elapsed_s(time, len(rows), interval_s),
        values[rows],
        None if turbidity is None else turbidity.to_numpy(float),
        ordered.values[JAR].to_numpy(float),
    )
    return result
