"""Work out the dose that each water needed, from how it settled. See docs/engineer/outcome.md."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from flocdose.errors import InputError
from flocdose.learn.cleaning import LEAST_ROWS, Mask
from flocdose.learn.passage import Basin, Passage
from flocdose.message import Message, flag, joined
from flocdose.model.sugeno import Floats
from flocdose.records import Records
from flocdose.records.jar_sheets import SETTLED
from flocdose.wording import counted, duration

# The dose needed goes as this power of the turbidity that was left. A jar curve is steep while
# the dose falls short, and levels off beyond the target.
POWER_ABOVE, POWER_BELOW = 0.5, 0.75
MOST_MOVED = 1.35  # further from the target, a reading says only which way
OVERDOSE = 1.6  # times the need of like water that settled well
_TESTS_APART = pd.Timedelta(hours=1)  # rows closer than this are a log's
_NEIGHBOURS = 15
_LIKE = 0.7  # standard deviations of the inputs
_LEAST_GOOD = 0.05  # of the samples


def needed_doses(
    records: Records, target: str, inputs: Sequence[str], target_ntu: float, basin: Basin
) -> Records:
    """Rows of raw water, each with the dose that would just have settled it to `target_ntu`.

    A file with no settled turbidity is taken for jar tests, and its rows stay as they are.
    """
    if not 0 < target_ntu < np.inf:
        raise InputError(Message("{0} must be above 0.", flag("--settled-max")))
    if records.time is None:
        raise InputError(
            Message(
                "The basin's delay needs the time of each row. Give {0}.", flag("--time", "COLUMN")
            )
        )
    logged = _logged(records, records.time)
    passage = Passage(records, logged, target, inputs, basin)
    samples, left_out = passage.samples()

    def leave_out(rows: Mask, why: str) -> pd.DataFrame:
        left_out[why] = int(rows.sum())
        return samples[~rows]

    if "turbidity" in inputs:
        clear = samples["turbidity"].to_numpy() <= target_ntu
        samples = leave_out(clear, Message("of raw water that was already under the target"))
    good = samples[SETTLED].to_numpy() <= target_ntu
    _require_good(good, target_ntu, left_out)
    powers = np.where(good, POWER_BELOW, POWER_ABOVE)
    factors = (samples[SETTLED].to_numpy() / target_ntu) ** powers
    samples = samples.assign(need=samples[target] * factors.clip(1 / MOST_MOVED, MOST_MOVED))
    overdosed = _overdosed(samples, target, inputs, good)
    samples = leave_out(overdosed, Message("that settled badly on far more than like water needed"))

    found = samples[list(inputs)].assign(**{target: samples["need"]})
    tests = records.values.loc[~logged, [*inputs, target]]
    notes = [
        Message(
            "The water took {0} to reach the settled-water probe", duration(passage.usual_delay_s)
        )
        + (
            Message(" at the usual flow.")
            if passage.follows_flow
            else Message(", with no flow to follow.")
        ),
        *_summary(samples, target, target_ntu, factors[~overdosed]),
        *_reasons(left_out),
    ]
    if len(tests):
        notes.append(
            Message("Took {0} with no settled turbidity as jar tests.", counted(len(tests), "row"))
        )
    return replace(
        records,
        values=pd.concat([tests, found]),
        time=pd.concat([records.time[~logged], samples["time"]]),
        notes=[*records.notes, *notes],
    )


def _logged(records: Records, time: pd.Series) -> Mask:
    """The rows of the files that have settled turbidity. The others must look like jar tests."""
    files = records.files(records.values.index)
    read = records.values.reindex(columns=[SETTLED])[SETTLED].notna()
    for at in np.setdiff1d(files, files[read]):
        apart = time[files == at].sort_values().diff().median()
        if not read.any() or apart < _TESTS_APART:
            raise InputError(
                Message(
                    "{0} has no readings under the heading that {1} names. Check that heading, or "
                    "leave the file out.",
                    records.origins[at].name,
                    flag("--settled"),
                )
            )
    return np.isin(files, files[read])


def _require_good(good: Mask, target_ntu: float, left_out: dict[str, int]) -> None:
    """Bad water alone cannot say whether it had too little or too much."""
    if good.sum() < max(LEAST_ROWS, _LEAST_GOOD * len(good)):
        problem = Message(
            "Only {0:,} of {1} settled to {2:g} NTU, too few to tell too little coagulant from "
            "too much. Check {3} and the basin, give a longer log, or make jar tests.",
            good.sum(),
            counted(len(good), "usable sample"),
            target_ntu,
            flag("--settled-max"),
        )
        raise InputError(joined([problem, *_reasons(left_out)], "\n"))


def _overdosed(samples: pd.DataFrame, target: str, inputs: Sequence[str], good: Mask) -> Mask:
    water = samples[list(inputs)].copy()
    if "turbidity" in inputs:  # which decides the dose, while the others only add to it
        water = np.log(water[["turbidity"]])
    places = (water / water.std().replace(0, 1)).to_numpy()
    distances, nearest = KDTree(places[good]).query(places, _NEIGHBOURS)
    usual = np.median(samples["need"].to_numpy()[good][nearest], axis=1)
    # A storm that never settled well has no like water, and needed more than any that did.
    alike = np.median(distances, axis=1) < _LIKE * np.sqrt(places.shape[1])
    return ~good & alike & (samples[target].to_numpy() > OVERDOSE * usual)


def _summary(samples: pd.DataFrame, target: str, target_ntu: float, factors: Floats) -> list[str]:
    fed, needed = samples[target].mean(), samples["need"].mean()
    lines: list[str] = [
        Message(
            "Worked out the dose for {0:g} NTU in {1}: {2:.3g} on average, where {3:.3g} was fed.",
            target_ntu,
            counted(len(samples), "sample"),
            needed,
            fed,
        )
    ]
    if (above := (factors > 1).mean()) > 0.5:
        lines.append(
            Message(
                "{0:.0%} of them settled above the target, which was taken to mean too little "
                "coagulant. Confirm that with a jar test.",
                above,
            )
        )
    if far := int((factors > MOST_MOVED).sum()):
        lines.append(
            Message(
                "{0} settled so badly that the need may be more than the {1:g} times the dose that "
                "was learned.",
                counted(far, "sample"),
                MOST_MOVED,
            )
        )
    return lines


def _reasons(left_out: dict[str, int]) -> list[str]:
    return [
        Message("Left out {0} {1}.", counted(n, "sample"), why) for why, n in left_out.items() if n
    ]
