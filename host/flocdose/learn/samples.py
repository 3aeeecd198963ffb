"""The rows that a model learns from, as plain arrays in time order."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from flocdose.model.sugeno import Floats

if TYPE_CHECKING:
    import pandas as pd

    from flocdose.records import Records


@dataclass(frozen=True, eq=False)
class Samples:
    """Complete rows, oldest first. `units` and `columns` are by name, the target's included."""

    target: str
    inputs: list[str]
    readings: Floats  # rows x inputs, in real units
    observed: Floats
    time: NDArray[np.datetime64] | None = None
    units: dict[str, str] = field(default_factory=dict)
    columns: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, records: "Records", target: str, inputs: list[str]) -> "Samples":
        kept = records.in_time_order().usable([target, *inputs])
        return cls(
            target=target,
            inputs=list(inputs),
            readings=kept.values[list(inputs)].to_numpy(float),
            observed=kept.values[target].to_numpy(float),
            time=None if kept.time is None else instants(kept.time),
            units=dict(kept.units),
            columns=dict(kept.columns),
            notes=list(kept.notes),
        )

    def __len__(self) -> int:
        return len(self.observed)

    def take(self, rows: Any) -> "Samples":
        """The rows that a slice, a mask or a list of positions picks."""
        time = None if self.time is None else self.time[rows]
        return replace(self, readings=self.readings[rows], observed=self.observed[rows], time=time)

    def with_inputs(self, names: list[str]) -> "Samples":
        picked = [self.inputs.index(name) for name in names]
        return replace(self, inputs=list(names), readings=self.readings[:, picked])

    def reading(self, name: str) -> Floats | None:
        return self.readings[:, self.inputs.index(name)] if name in self.inputs else None


def instants(time: "pd.Series") -> NDArray[np.datetime64]:
    return time.to_numpy("datetime64[ms]")


def elapsed_s(time: NDArray[np.datetime64] | None, rows: int, interval_s: float) -> Floats:
    """Seconds since the first row. Undated rows count as evenly spaced."""
    if time is None:
        return np.arange(rows) * interval_s
    return (time - time[:1]) / np.timedelta64(1, "s")
