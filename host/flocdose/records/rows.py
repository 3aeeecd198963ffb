"""The rows that were read, and the choice of those that can be used."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import pandas as pd

from flocboard.quantities import QUANTITIES


@dataclass(frozen=True)
class Records:
    values: pd.DataFrame  # by name; labelled 0, 1, ... in file order
    time: pd.Series | None  # NaT where a row has none
    units: dict[str, str]
    columns: dict[str, str]  # the heading that each name was found under
    notes: list[str]

    def __len__(self) -> int:
        return len(self.values)

    def place(self, label: int) -> str:
        """Where a row is, for a message: 'log.csv line 12'."""
        return f"row {label + 1}"

    def in_time_order(self) -> "Records":
        """Oldest first, keeping the labels."""
        return self if self.time is None else self._take(self.time.sort_values(kind="stable").index)

    def usable(self, names: Iterable[str]) -> "Records":
        """Leave out rows where one of `names` is blank or implausible, and note which and why."""
        keep = pd.Series(True, self.values.index)
        for name in names:
            _, low, high = QUANTITIES.get(name, ("", -float("inf"), float("inf")))
            keep &= self.values[name].between(low, high)
        kept = self._take(keep.index[keep])
        return replace(kept, notes=[*self.notes, f"Left out {(~keep).sum()} rows."])

    def _take(self, labels: pd.Index) -> "Records":
        time = None if self.time is None else self.time.loc[labels]
        return replace(self, values=self.values.loc[labels], time=time)
