"""The report on a replay: the water, and what one or two models did about it."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from numpy.typing import NDArray

from flocboard.contract.alarms import FAILURE
from flocboard.quantities import unit_of
from flocdose.bench.plant.trial import MARGIN
from flocdose.bench.replay import SIMULATED_NTU, TRIM
from flocdose.bench.replay_job import Replayed
from flocdose.bench.summary import Summary
from flocdose.report.figures import BLUE, GREEN, GREY, ORANGE, RED, picture
from flocdose.report.page import labelled, render
from flocdose.wording import duration

_BINS = 900
_MOST_ALARMS = 8
_PANEL_IN = 1.15


def replay_report(result: Replayed, title: str, price_per_kg: float | None = None) -> str:
    summaries, first = result.summaries, result.summaries[0]
    draw = partial(draw_timeline, summaries=summaries)
    caption = "Blank and impossible readings are left out. Red alarms are failures."
    return render(
        "replay.html",
        title=title,
        length=duration(first.total_s),
        summaries=summaries,
        warnings=[text for summary in summaries for text in summary.warnings()],
        uses=[summary.use() for summary in summaries],
        baseline=first.baseline(),
        units=first.units,
        price=price_per_kg,
        times=[summary.times() for summary in summaries],
        timeline=picture("Over time", draw, caption, wide=True, height_in=height_in(first)),
        worth=result.worth,
        margin=MARGIN - 1,
        notes=result.notes(),
    )


def height_in(summary: Summary) -> float:
    return _PANEL_IN * (len(summary.run.trace.names) + len(_feedback(summary)) + 4)


def _feedback(summary: Summary) -> dict[str, str]:
    """The title of each further column that this replay has to draw."""
    titles = {TRIM: "trim (times the dose)", SIMULATED_NTU: "simulated settled water (NTU)"}
    return {name: title for name, title in titles.items() if name in summary.run.columns}


def draw_timeline(figure: Figure, summaries: Sequence[Summary]) -> None:
    first = summaries[0]
    trace, inputs = first.run.trace, first.run.settings["inputs"]
    time, breaks = trace.rows["time"].to_numpy(), trace.timeline.gap_s > 0
    feedback, count = _feedback(first), len(trace.names)
    ratios = [1] * count + [1.8, 1] + [1] * len(feedback) + [0.9]
    panels = list(figure.subplots(len(ratios), sharex=True, height_ratios=ratios))
    water, (dose, duty, *others, alarms) = panels[:count], panels[count:]
    further = dict(zip(feedback, others, strict=True))

    def line(axes: Axes, values: NDArray, colour: str, label: str | None = None) -> None:
        x, y = _envelope(time, np.where(breaks, np.nan, values))
        axes.plot(x, y, color=colour, linewidth=1.2, label=label)

    for axes, name in zip(water, trace.names, strict=True):
        line(axes, trace.plausible(name), GREY)
        _title(axes, labelled(name, unit_of(name, inputs.get(name, {}))))
    doses = first.compared()
    line(dose, np.broadcast_to(doses[1], len(time)), GREEN, doses[0])
    for summary, colour in zip(summaries, (BLUE, ORANGE), strict=False):
        line(dose, summary.run.columns["dose_mg_l"], colour, summary.name)
        line(duty, 100 * summary.run.columns["duty"], colour)
        for name, axes in further.items():
            line(axes, summary.run.columns[name], colour)
            _title(axes, feedback[name])
    if design := first.run.design:
        further[SIMULATED_NTU].axhline(design.target_ntu, color=RED, linewidth=1, linestyle="--")
        further[SIMULATED_NTU].set_ylim(0, 2.5 * design.target_ntu)
    _title(dose, "dose (mg/L)")
    _title(duty, "pump duty (%)")
    dose.set_ylim(bottom=0)
    duty.set_ylim(bottom=0)
    dose.legend(loc="best", fontsize=9)
    _draw_alarms(alarms, first, time)
    alarms.margins(x=0)


def _title(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="left", fontsize=10, pad=3)


def _draw_alarms(axes: Axes, summary: Summary, time: NDArray) -> None:
    shown = summary.alarms()[:_MOST_ALARMS]
    for level, alarm in enumerate(shown):
        x, y = _envelope(time, np.where(summary.alarmed(alarm.name), -level, np.nan))
        colour = RED if alarm.severity == FAILURE else ORANGE
        axes.plot(x, y, "|", color=colour, markersize=7, markeredgewidth=1.5, rasterized=True)
    axes.set_yticks([-level for level in range(len(shown))], [a.name for a in shown], fontsize=8)
    axes.set_ylim(0.4 - max(len(shown), 1), 0.6)
    _title(axes, "alarms" if shown else "no alarms")


def _envelope(time: NDArray, values: NDArray) -> tuple[NDArray, NDArray]:
    """Few enough points to draw quickly, with every peak kept."""
    if len(time) <= 2 * _BINS:
        return time, values
    starts = np.linspace(0, len(time), _BINS, endpoint=False).astype(int)
    ends = [extreme.reduceat(values, starts) for extreme in (np.fmin, np.fmax)]
    return time[starts].repeat(2), np.column_stack(ends).ravel()
