"""A printable table of doses, for dosing by hand while the board is down."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from matplotlib.ticker import MaxNLocator

from flocboard.contract.settings import PumpSpec, Settings
from flocboard.control.base import ChartBase
from flocboard.control.chemical import litres_per_gram
from flocboard.control.pump import Pump
from flocboard.model.table import Table
from flocboard.quantities import COAGULANT, DOSE, DOSE_UNIT, FLOW_UNITS_M3_H, PUMPS
from flocdose import compiler
from flocdose.compiler.checks import run
from flocdose.compiler.pack import open_table
from flocdose.errors import InputError
from flocdose.jobs.jars import Curve
from flocdose.learn.prediction import follows_storms, model_doses
from flocdose.model.sugeno import Floats, Input, Model, Output
from flocdose.report.page import render
from flocdose.report.surfaces import by_influence, decades_of, varied
from flocdose.site.files import check_fit

_MOST_MARKS = (22, 7, 4)  # rows, columns and tables
_STORM_NTU = (5, 10, 20, 50, 100, 200, 300, 500, 700, 1000, 2000, 4000, 10000)
_ROWS_NTU = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100, 150, 200, 300, 500, 700, 1000, 2000, 4000)
_MOST_STORM_ROWS = 6
_FLOW_SHARES = (0.25, 0.5, 0.75, 1, 1.25, 1.5)  # of the site's nominal flow
_LADDERS = ((1, 1.2, 1.5, 2, 2.5, 3, 4, 5, 6, 8), (1, 1.5, 2, 3, 5, 7), (1, 2, 5), (1, 3), (1,))


@dataclass(frozen=True)
class Chart:
    output: Output
    axes: list[tuple[Input, Floats]]  # down the page, then across it, then from table to table
    held: list[tuple[Input, float]]
    doses: Floats  # rows x columns x tables
    last_known: float  # any rows below this one are storms beyond the records, chart or tests


@dataclass(frozen=True)
class Feed:
    site: str
    pump: PumpSpec
    flow_unit: str
    flows: Floats
    doses: Floats
    ml_min: Floats  # doses x flows; NaN past what the pump can give


def chart_report(model: Model, held: Mapping[str, float], settings: Settings | None) -> str:
    """With a site's settings, doses keep to its limits, and a table turns them into feed rates."""
    table = open_table(compiler.compile_models([model]).data)
    feed = _feed(settings, _follower(settings, model.output.name, table)) if settings else None
    storms = follows_storms(model) and not (feed and "storm_curve" in feed.pump)
    chart = _chart(model, table, held, storms)
    return _page(chart, feed, "model", table_id=table.id, verdict=model.scores.get("verdict"))


def site_chart_report(settings: Settings) -> str:
    """What a board with this site and no model starts from."""
    pump = settings["pumps"][COAGULANT]
    if pump["follow"] != "learned":
        raise InputError("This site has no dose_chart. Give the model to chart.")
    base = ChartBase(pump)
    rows = np.union1d(_ROWS_NTU, [ntu for ntu, _ in pump["dose_chart"]])
    doses = np.array([base.dose([ntu]) for ntu in rows])
    chart = _by_turbidity(pump, rows, doses, base.highs[0])
    return _page(chart, _feed(settings, COAGULANT), "site")


def learned_chart_report(curve: Curve, settings: Settings) -> str:
    if not curve.ntu:
        raise InputError("The board's dose does not follow turbidity. Give a model to chart.")
    rows = np.array(_ROWS_NTU, float)
    tested = [test["readings"].get("turbidity", 0.0) for test in curve.tests]
    doses = np.interp(rows, curve.ntu, curve.learned)
    chart = _by_turbidity(settings["pumps"][COAGULANT], rows, doses, max(tested, default=0.0))
    return _page(chart, _feed(settings, COAGULANT), "board", tests=len(tested))


def _by_turbidity(pump: PumpSpec, rows: Floats, doses: Floats, last_known: float) -> Chart:
    output = Output(
        DOSE, DOSE_UNIT, 0, pump["max_mg_l"], basis=pump.get("basis"), rises_with=("turbidity",)
    )
    turbidity = Input("turbidity", "NTU", rows[0], rows[-1])
    return Chart(output, [(turbidity, rows)], [], doses.reshape(-1, 1, 1), last_known)


def _page(chart: Chart, feed: Feed | None, origin: str, **about: object) -> str:
    if feed:
        limits = feed.pump["min_mg_l"], feed.pump["max_mg_l"]
        chart = replace(chart, doses=np.clip(chart.doses, *limits))
    span = chart.output.high - chart.output.low or 1
    decimals = int(np.clip(2 - np.floor(np.log10(span)), 0, 6))
    return render("chart.html", chart=chart, feed=feed, origin=origin, decimals=decimals, **about)


def _chart(model: Model, table: Table, held: Mapping[str, float], storms: bool) -> Chart:
    """Turbidity runs down the page, and the two inputs that matter most after it also vary."""
    names = model.input_names
    for name in held.keys() - set(names):
        raise InputError(f"--at: the model has no input {name}. It has {', '.join(names)}.")
    typical = np.array([_typical(model, item, held.get(item.name)) for item in model.inputs])
    free = [i for i in by_influence(model, typical) if names[i] not in held]
    if not free:
        raise InputError("--at holds every input, which leaves nothing to chart. Leave one free.")
    free.sort(key=lambda i: names[i] != "turbidity")
    marks = {
        i: round_values(model.inputs[i], most) for i, most in zip(free, _MOST_MARKS, strict=False)
    }
    down = free[0]
    last_trained = float(marks[down][-1])
    if storms and names[down] == "turbidity":
        marks[down] = np.r_[marks[down], _storm_rows(last_trained)]
    shape = [len(values) for values in marks.values()] + [1] * (len(_MOST_MARKS) - len(marks))
    doses = model_doses(model, varied(typical, marks), partial(run, table.outputs[0]))
    return Chart(
        model.output,
        axes=[(model.inputs[i], values) for i, values in marks.items()],
        held=[(item, float(typical[i])) for i, item in enumerate(model.inputs) if i not in marks],
        doses=doses.reshape(shape),
        last_known=last_trained,
    )


def _storm_rows(last_trained_ntu: float) -> list[int]:
    beyond = [ntu for ntu in _STORM_NTU if ntu > 1.1 * last_trained_ntu]
    return beyond[:_MOST_STORM_ROWS]


def _follower(settings: Settings, output: str, table: Table) -> str:
    """The pump that follows this output."""
    pumps = {name: spec for name, spec in settings["pumps"].items() if spec.get("output") == output}
    if not pumps:
        raise InputError(f"No pump of this site follows {output}. Leave out --site.")
    check_fit(settings | {"pumps": pumps, "limits": {}}, table)
    return min(pumps, key=PUMPS.index)


def _feed(settings: Settings, name: str) -> Feed:
    spec = settings["pumps"][name]
    pump = Pump(name, "", spec, spec["curve"])
    nominal, unit = settings["flow"]["nominal"], settings["flow"]["unit"]
    flows = np.array([float(f"{nominal * share:.3g}") for share in _FLOW_SHARES])
    doses = round_values(Input("", "", spec["min_mg_l"], spec["max_mg_l"]), _MOST_MARKS[0])
    l_h = np.outer(doses, flows * FLOW_UNITS_M3_H[unit]) * litres_per_gram(spec)
    ml_min = np.where(l_h <= pump.capacity_l_h, l_h * 1000 / 60, np.nan)
    return Feed(settings["site"]["name"], spec, unit, flows, doses, ml_min)


def round_values(item: Input, most: int) -> Floats:
    """The ends of the trained range and round readings between them, `most` in all or fewer."""
    if item.low == item.high:
        return np.array([item.low])
    ends = item.ends
    margin = 0.3 * np.ptp(ends) / most
    if len(decades := decades_of(item)):
        choices = [np.outer(decades, ladder).ravel() for ladder in _LADDERS] + [decades[1::2]]
    else:
        locators = (MaxNLocator(bins, steps=[1, 2, 5, 10]) for bins in range(most, 0, -1))
        choices = [np.asarray(each.tick_values(item.low, item.high)) for each in locators]
    inside = [
        values[(item.scale(values) > ends[0] + margin) & (item.scale(values) < ends[1] - margin)]
        for values in choices
    ]
    between = next((values for values in inside if len(values) <= most - 2), np.empty(0))
    # An end such as 6.5371 is written with about three figures of the range that it bounds.
    decimals = max(0, 2 - int(np.floor(np.log10(item.high - item.low))))
    low = np.round(item.low, max(decimals, 1) if abs(item.low) < 10 else decimals)
    return np.r_[low, between, np.round(item.high, decimals)]


def _typical(model: Model, item: Input, given: float | None) -> float:
    if given is None:
        middle = item.unscale(item.ends.mean())
        return float(f"{model.made.get('medians', {}).get(item.name, middle):.3g}")
    if not item.low <= given <= item.high:
        raise InputError(
            f"--at {item.name}={given:g} is outside the trained range. Give a value from "
            f"{item.low:g} to {item.high:g}."
        )
    return given
