"""The plant: what a dose does to the water, and what the instruments after the basin then read."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from math import exp, isnan, nan, sqrt

from flocboard.quantities import DOSED_PH, SETTLED
from flocdose.bench.plant import flocculation
from flocdose.bench.plant.basin import Basin
from flocdose.bench.plant.carbonate import Pipe, Water
from flocdose.bench.plant.curves import Curve
from flocdose.wording import counted

AL_PER_ALUM = 0.091  # by mass, in dry alum
_ALKALINITY_PER_AL = 0.505 / AL_PER_ALUM  # mg of CaCO3
_GOOD_PH, _USELESS_PH = 5.8, 4.8  # between them alum stops working
_ORGANICS_HOURS = 36  # how long they remember their level
_CURVE_S = 2 * 86400  # how long the water answers as one jar test did
_STILL_SHARE, _CLEARING_S = 0.3, 3600  # what still water clears to in the meter, and how fast
_FLUSH_VOLUMES = 0.2
_STEPS = 12  # to a volume
_JAR_ERROR = 0.05
_USUAL_PH = 7.2
_PH_STEP_S = 30


@dataclass(frozen=True)
class PhFeed:
    """An acid or an alkali that is fed beside the coagulant."""

    chemical: str
    basis: str
    pipe_m3: float  # from there to the dosed-pH probe


@dataclass(frozen=True)
class Design:
    """A healthy plant on dry alum, unless told otherwise."""

    target_ntu: float = 2.0
    basin_m3: float = 100.0
    curves: Sequence[Curve] = ()  # with none, the response is the published model's
    al_per_mg: float = AL_PER_ALUM  # of the dose
    humic_mg_l: float = 8.0  # the usual level of the organics that no probe sees
    humic_spread: float = 0.3  # the standard deviation of their log
    overdose: float = 4.0  # this many times the need loses the target again; curves have their own
    alkalinity_mg_l: float = 80.0
    ph_feed: PhFeed | None = None
    meter_noise: float = 0.05
    seed: int = 0

    def need_mg_l(self, raw_ntu: float, humic_mg_l: float) -> float:
        """The least sufficient dose."""
        mixing = flocculation.mixing_for(self.target_ntu)
        aluminium = flocculation.least_aluminium(raw_ntu, self.target_ntu, humic_mg_l, mixing)
        return aluminium / self.al_per_mg

    @property
    def description(self) -> str:
        curves = len(self.curves)
        response = counted(curves, "jar curve") if curves else "published flocculation"
        return f"a simulated plant ({response}, {self.basin_m3:.4g} m3 of basin)"


def step_s(design: Design, nominal_m3_h: float) -> int:
    """How long the plant may run between readings of its instruments."""
    if design.ph_feed:
        return _PH_STEP_S
    return max(60, round(3600 * design.basin_m3 / nominal_m3_h / _STEPS))


class Plant:
    """Organics and jar curves follow the seed and the time alone, whatever is dosed."""

    def __init__(self, design: Design) -> None:
        self.design = design
        self.now_s = 0.0
        self.need_mg_l = self.dose_mg_l = 0.0  # of the water that last came in
        self.readings: dict[str, float] = {}  # by input name, once water has come in
        self._basin = Basin(design.basin_m3, 0.8 * design.target_ntu)
        self._organics, self._noise, self._jars = (
            random.Random(f"{design.seed} {use}") for use in ("organics", "noise", "jars")
        )
        self._humic = design.humic_mg_l
        self._levels = [0.0]  # of the organics, by the hour, in standard deviations
        self._curves = random.Random(design.seed).sample(list(design.curves), len(design.curves))
        self._meter_share = 1.0
        self._pipe: Pipe | None = None

    @property
    def settled_ntu(self) -> float:
        """The truth, which the meter reads with noise."""
        return self._basin.leaving

    def advance(
        self,
        seconds: float,
        raw_ntu: float,
        flow_m3_h: float,
        dose_mg_l: float,
        ph: float = nan,
        ph_feed_mg_l: float = 0.0,
    ) -> None:
        """Let this water pass with this dose, and bring `readings` up to date."""
        design = self.design
        self.pass_time(seconds, raw_ntu)
        self.dose_mg_l, m3 = dose_mg_l, flow_m3_h * seconds / 3600
        dosed_ph = self._dosed_ph(_USUAL_PH if isnan(ph) else ph, m3, ph_feed_mg_l)
        if flow_m3_h > 0:
            working = min(max((dosed_ph - _USELESS_PH) / (_GOOD_PH - _USELESS_PH), 0.0), 1.0)
            self._basin.take(m3, self._response(raw_ntu, dose_mg_l * working))
            share, kept = 1.0, exp(-m3 / design.basin_m3 / _FLUSH_VOLUMES)
        else:
            share, kept = _STILL_SHARE, exp(-seconds / _CLEARING_S)
        self._meter_share = share + (self._meter_share - share) * kept
        error = self._noise.lognormvariate(0, design.meter_noise)
        self.readings = {
            SETTLED: self.settled_ntu * self._meter_share * error,
            DOSED_PH: dosed_ph + (error - 1) / 5,
        }

    def pass_time(self, seconds: float, raw_ntu: float) -> float:
        """Move the organics on, and return the need of this water."""
        self.now_s += seconds
        self._humic = self._humic_mg_l()
        self.need_mg_l = self.design.need_mg_l(raw_ntu, self._humic)
        return self.need_mg_l

    def jar_test(self, need_mg_l: float | None = None) -> float:
        """What an operator would find for water with that need, or for the water now coming in."""
        return (need_mg_l or self.need_mg_l) * self._jars.lognormvariate(0, _JAR_ERROR)

    def _dosed_ph(self, raw_ph: float, m3: float, ph_feed_mg_l: float) -> float:
        design, feed = self.design, self.design.ph_feed
        used = self.dose_mg_l * design.al_per_mg * _ALKALINITY_PER_AL
        water = Water.at(raw_ph, design.alkalinity_mg_l).using(used)
        if not feed:
            return water.ph
        water = water.fed(feed.chemical, ph_feed_mg_l, feed.basis)
        self._pipe = self._pipe or Pipe(feed.pipe_m3, water)
        self._pipe.take(m3, water)
        return self._pipe.leaving.ph

    def _humic_mg_l(self) -> float:
        hour, part = divmod(self.now_s / 3600, 1)
        levels, kept = self._levels, exp(-1 / _ORGANICS_HOURS)
        while len(levels) < hour + 2:
            levels.append(kept * levels[-1] + self._organics.gauss(0, sqrt(1 - kept**2)))
        level = levels[int(hour)] * (1 - part) + levels[int(hour) + 1] * part
        return self.design.humic_mg_l * exp(self.design.humic_spread * level)

    def _response(self, raw_ntu: float, dose_mg_l: float) -> float:
        design, share = self.design, dose_mg_l / self.need_mg_l
        if self._curves:
            curve = self._curves[int(self.now_s // _CURVE_S) % len(self._curves)]
            ntu = curve.settled_ntu(share)
            return ntu if share > 1 else min(ntu, raw_ntu)
        if share > sqrt(design.overdose):  # past the best dose, more acts as so much less would
            share = design.overdose / share
        aluminium = share * self.need_mg_l * design.al_per_mg
        mixing = flocculation.mixing_for(design.target_ntu)
        return flocculation.settled_ntu(raw_ntu, aluminium, self._humic, mixing)
