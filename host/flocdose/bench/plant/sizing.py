"""Size a simulated plant for a site, and for the doses that its water is known to take."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from flocboard.contract.settings import Settings
from flocboard.control.flow import nominal_m3_h
from flocboard.quantities import PH_PUMP, SETTLED
from flocdose.bench.bench_site import bench_site
from flocdose.bench.plant.curves import read_curves
from flocdose.bench.plant.treatment import Design, PhFeed
from flocdose.model.sugeno import Floats
from flocdose.site import files

_BASIN_HOURS = 2
_HUMIC_MG_L = np.geomspace(4, 32, 7)
SAMPLES = 200  # are enough to fit a plant to


def design_for(settings: Mapping[str, Any], jar_curves: Path | None = None) -> Design:
    """With the basin and the target of the site's [trim], or else two hours and 2 NTU."""
    trim = settings.get("trim", {})
    limit_ntu = settings["limits"].get(SETTLED, {}).get("high", Design.target_ntu)
    target_ntu = trim.get("target_ntu", min(Design.target_ntu, limit_ntu))
    return Design(
        target_ntu,
        trim.get("basin_m3", _BASIN_HOURS * nominal_m3_h(settings["flow"])),
        read_curves(jar_curves, target_ntu) if jar_curves else (),
        ph_feed=_ph_feed(settings["pumps"].get(PH_PUMP, {})),
    )


def _ph_feed(pump: dict) -> PhFeed | None:
    if pump.get("follow") != "ph":
        return None
    return PhFeed(pump["chemical"], pump.get("basis", "dry"), pump["pipe_m3"])


def with_trim(settings: Settings, design: Design) -> Settings:
    """The site as it would be with a trim at its defaults, on a probe that it may not have."""
    if "trim" in settings:
        return settings
    section = {"target_ntu": design.target_ntu, "basin_m3": design.basin_m3}
    bench = files.checked({**bench_site([SETTLED]), "trim": section, "limits": {}}, "the trim")
    # Any pin of a simulated board can read a probe.
    used = [spec.get("channel") for spec in (settings["flow"], *settings["inputs"].values())]
    channel = next(f"gpio{n}" for n in count() if f"gpio{n}" not in used)
    return settings | {
        "trim": bench["trim"],
        "inputs": {SETTLED: bench["inputs"][SETTLED] | {"channel": channel}} | settings["inputs"],
    }


def without_trim(settings: Settings) -> Settings:
    bare = settings.copy()
    bare.pop("trim", None)
    return bare


def fitted(design: Design, raw_ntu: Floats, dose_mg_l: Floats) -> Design:
    """The design whose need comes nearest to these doses, by its chemical and its organics.

    Doses come on any basis and for any coagulant, so the published model cannot take them as
    they are.
    """
    known = np.flatnonzero((raw_ntu >= 0) & (dose_mg_l > 0))
    if not len(known):
        return design
    known = known[:: 1 + len(known) // SAMPLES]
    needs = [[design.need_mg_l(ntu, humic) for ntu in raw_ntu[known]] for humic in _HUMIC_MG_L]
    errors = np.log(needs / dose_mg_l[known])
    best = int(np.argmin(errors.std(axis=1).round(3)))
    strength = float(np.exp(np.median(errors[best])))
    return replace(
        design, humic_mg_l=float(_HUMIC_MG_L[best]), al_per_mg=design.al_per_mg * strength
    )
