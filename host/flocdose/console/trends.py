"""Trends: the board's history, and finer samples of the last hours from the console's own polls."""

from collections import deque

from flocdose.logbook.logs import Row

SAMPLE_S = 30
KEPT_S = 6 * 3600
_HISTORY_GAP_S, _SAMPLE_GAP_S = 2000, 4 * SAMPLE_S  # a longer wait than this is drawn as a break


class Trends:
    def __init__(self) -> None:
        self._samples: deque[Row] = deque(maxlen=KEPT_S // SAMPLE_S)

    @property
    def latest_s(self) -> float | None:
        return self._samples[-1]["time"] if self._samples else None

    def sample(self, status: dict) -> None:
        now_s, latest_s = status["time"], self.latest_s
        if now_s is None or (latest_s is not None and 0 <= now_s - latest_s < SAMPLE_S):
            return
        row = {"time": now_s, "flow": status["flow_m3_h"]} | status["readings"]
        row |= {f"{name}_mg_l": pump["dose_mg_l"] for name, pump in status["pumps"].items()}
        if latest_s is not None and now_s < latest_s:  # the clock was put back
            self._samples = deque([row], self._samples.maxlen)
        else:
            self._samples.append(row)

    def rows(self, history: list[Row], start_s: float, end_s: float) -> list[Row]:
        """In order of time, with a row of only a time wherever nothing was recorded."""
        timed = {row["time"]: (row, _HISTORY_GAP_S) for row in history if row["time"]}
        timed |= {row["time"]: (row, _SAMPLE_GAP_S) for row in self._samples.copy()}
        rows: list[Row] = []
        allowed_s = 0
        for at_s in sorted(at_s for at_s in timed if start_s <= at_s <= end_s):
            row, gap_s = timed[at_s]
            if rows and at_s - rows[-1]["time"] > max(allowed_s, gap_s):
                rows.append({"time": rows[-1]["time"] + 1})
            rows.append(row)
            allowed_s = gap_s
        return rows
