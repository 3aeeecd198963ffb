"""A simulated plant with no records: the board starts from its usual dose, and learns the rest."""

from dataclasses import dataclass

import pandas as pd

from flocdose.bench import simulated
from flocdose.bench.bench_site import bench_site
from flocdose.bench.rig import Rig
from flocdose.jobs import jars
from flocdose.jobs.confirming import confirmed

_USUAL = [10.0, 14.0]  # NTU and mg/L, as on its whiteboard
_ROW_S, _ROWS_PER_TEST = 12 * 3600, 4
_SHOWN_AFTER = (1, 6, 30)  # tests


@dataclass(frozen=True, eq=False)
class Schooling:
    curves: list[jars.Curve]  # as the tests came in
    rows: pd.DataFrame  # `turbidity`, and the doses: `needed`, `fed` and the `usual` one

    def sentence(self) -> str:
        later = self.rows[len(self.rows) // 2 :]
        fed, usual = ((later[name] / later["needed"] - 1).abs().mean() for name in ("fed", "usual"))
        return (
            f"In its second month it was off by {fed:.0%} on average, where the usual dose was "
            f"off by {usual:.0%}."
        )


def learn_from_nothing() -> Schooling:
    """Two months of the invented river, with a jar test every other day."""
    river = simulated.history().head(_ROWS_PER_TEST * _SHOWN_AFTER[-1])
    settings = bench_site(["turbidity"], dose_chart=[_USUAL])
    rig, curves, fed = Rig.running(settings, None), [], []
    for row, (ntu, needed) in enumerate(zip(river["turbidity"], river["dose"], strict=True)):
        rig.set({"turbidity": ntu})
        rig.run(_ROW_S, records=False)
        fed.append(rig.controller.coagulant.dose_mg_l)
        if row % _ROWS_PER_TEST == 0:
            with rig.connect() as board:
                jars.enter(board, needed, confirm=confirmed)
                if row // _ROWS_PER_TEST + 1 in _SHOWN_AFTER:
                    curves.append(jars.curve(board))
    rows = river[["turbidity"]].assign(needed=river["dose"], fed=fed, usual=_USUAL[1])
    return Schooling(curves, rows)
