"""A picture of a plant being learned."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import ScalarFormatter

from flocdose.bench.day_one import Schooling
from flocdose.jobs.jars import Curve
from flocdose.report.figures import BLUE, GREY, ORANGE, png
from flocdose.wording import counted


def learning_picture(schooling: Schooling) -> bytes:
    def draw(figure: Figure) -> None:
        rows = schooling.rows
        panels = figure.subplots(1, len(schooling.curves), sharex=True, sharey=True)
        for axes, curve in zip(panels, schooling.curves, strict=True):
            axes.plot("turbidity", "needed", ".", data=rows, color="#b8c0c8", label="What it needs")
            _draw_curve(axes, curve)
        panels[0].set(xscale="log", ylabel="Dose (mg/L)", ylim=(0, 1.3 * rows["needed"].max()))
        panels[0].set_xlim(0.7 * rows["turbidity"].min(), 1.5 * rows["turbidity"].max())
        panels[0].xaxis.set_major_formatter(ScalarFormatter())
        figure.legend(*panels[0].get_legend_handles_labels(), loc="outside lower center", ncols=5)

    return png(draw, "A simulated plant with no records", 3.9)


def _draw_curve(axes: Axes, curve: Curve) -> None:
    axes.plot(curve.ntu, curve.base, "--", color=GREY, label="First guess")
    axes.plot(curve.ntu, curve.learned, color=BLUE, linewidth=2, label="What the board feeds")
    axes.fill_between(
        curve.ntu, curve.low, curve.high, color=BLUE, alpha=0.12, linewidth=0, label="Its doubt"
    )
    tested = [(test["readings"]["turbidity"], test["dose_mg_l"]) for test in curve.tests]
    axes.plot(*zip(*tested, strict=True), "o", color=ORANGE, markersize=5, label="Jar tests")
    axes.set(title=f"After {counted(len(tested), 'test')}", xlabel="Raw turbidity (NTU)")
