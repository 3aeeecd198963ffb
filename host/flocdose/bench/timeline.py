"""How long each row of a trace holds, and where the trace has gaps."""

from dataclasses import dataclass

import numpy as np

GAP_INTERVALS = 5  # a gap is longer than this many of the trace's routine intervals
_SHORTEST_GAP_S = 60.0
_LONGEST_GAP_S = 200 * 86400  # by then every timer has run out, so more changes nothing
_BY_HAND_S = 1800.0  # rows at least this far apart may be samples that someone takes on shift
_LONE_ROW_S = 900.0


@dataclass(frozen=True, eq=False)
class Timeline:
    """In whole seconds, as the board steps. Rows that fall between two steps hold for 0."""

    hold_s: np.ndarray
    gap_s: np.ndarray  # after each row's hold; nearly all 0
    usual_s: float
    routine_s: float  # as long as a night, for samples taken only by day


def timeline(times: np.ndarray) -> Timeline:
    """From times that are oldest first. Rows that share one split its interval evenly."""
    ms = times.astype("M8[ms]").astype(np.int64)
    firsts = np.flatnonzero(np.diff(ms, prepend=ms[0] - 1))
    intervals_s = np.diff(ms[firsts]) / 1000
    usual_s, routine_s = _spacing(intervals_s, ms[firsts[:-1]] // 86_400_000)
    intervals_s = np.append(intervals_s, usual_s)
    broken = intervals_s > max(GAP_INTERVALS * routine_s, _SHORTEST_GAP_S)

    sharing = np.diff(firsts, append=len(ms))
    holds_s = np.repeat(np.where(broken, usual_s, intervals_s) / sharing, sharing)
    ends_s = np.ceil(np.cumsum(holds_s) - 0.0005).astype(np.int64)
    gap_s = np.zeros(len(ms), np.int64)
    gap_s[(firsts + sharing - 1)[broken]] = np.minimum(
        intervals_s[broken] - usual_s, _LONGEST_GAP_S
    )
    return Timeline(np.diff(ends_s, prepend=0), gap_s, usual_s, routine_s)


def _spacing(intervals_s: np.ndarray, days: np.ndarray) -> tuple[float, float]:
    if not len(intervals_s):
        return _LONE_ROW_S, _LONE_ROW_S
    usual_s, routine_s = np.quantile(intervals_s, (0.5, 0.75), method="lower")
    if usual_s >= _BY_HAND_S:
        longest_s = np.maximum.reduceat(intervals_s, np.unique(days, return_index=True)[1])
        if len(longest_s) > 1:
            routine_s = max(routine_s, np.quantile(longest_s, 0.5, method="lower"))
    return float(usual_s), float(routine_s)
