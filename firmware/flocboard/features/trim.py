"""[trim]: a bounded factor on the coagulant dose, from settled-water turbidity.

Time is counted in ticks, each a twelfth of the basin's volume, so the delay follows the flow.
docs/engineer/trim.md gives the law and each guard.
"""

from flocboard.compat import const
from flocboard.curves import interpolate
from flocboard.quantities import AUTO, SETTLED
from flocboard.station.feature import Feature
from flocboard.storage.journal import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.station.station import Station


_TICK = const(1 << 24)  # water is counted in whole parts of a tick, so no rounding builds up
_VOLUME = const(12)  # ticks
_LAGS = const(6)

# By the factor, the reading to aim at as a share of the target. To leave the jar tests no margin
# takes very clear water, so a meter that reads a little low can do little harm.
_AIMS = [(1.0, 0.66), (1.12, 0.82), (1.3, 0.9)]
_POWER = 2 / 3  # the dose needed goes as this power of the turbidity that is left
_MOST_ERROR = 1.3
_UP, _DOWN, _FADE = 0.5, 0.05, 0.01  # of the way that is left, in a tick

_SAFE = 1.14  # the margin over the jar tests, where the meter cannot be relied on
_STILL = 0.015  # of the reading: live water moves by more in a volume
_TOO_CLEAR = 0.5  # of the target
_DISPUTES, _AGREES = 0.83, 0.9  # the dose that the meter finds sufficient, over a jar test's
_LEAP = 1.35  # a jar test that raises the dose by more is as likely to be wrong as the meter is

_LIMIT_TICKS = const(15)
_TEST_TICKS = const(18)
_REST_TICKS = const(72)
_TEST_SHARE = 0.8
_CHANGED = 1.15  # settled water that differs by this much is better or worse
_RECOVERY = 1.0017  # of a lowered top, in a tick


class Trim(Feature):
    KEPT = ("factor", "top", "lags", "wait", "bad", "test", "before_ntu", "clear", "disputed")

    def __init__(self, station: "Station") -> None:
        self.clock, self.controller = station.clock, station.configured()
        self.factor = 1.0
        self.top: float | None = None  # lower than max_factor, after an overdose
        self.lags = [1.0] * _LAGS  # the factor that the water in the basin got, oldest last
        self.wait = _VOLUME * _TICK  # of water, before the meter shows what the trim has done
        self.bad = 0  # ticks at its limit, with the water above the target
        self.test = 0  # ticks left of an overdose test; below 0, of the rest after one
        self.before_ntu = 0.0  # as that test began
        self.clear = 0  # ticks for which the reading has been too clear to believe
        self.disputed = False  # jar tests have found that the meter asks for too little
        self._readings: list[float] = []
        self._still, self._anchor_ntu = 0, 0.0  # ticks for which it has stayed at this reading
        self._sufficient: float | None = None  # the factor that would just meet the target
        self._jar: list[dict] = []  # the last test that it has seen
        self._passed = self._rate = 0  # of a tick, and in a second
        self._dosing = False

    def start(self) -> None:
        controller = self.controller
        spec, self._coagulant = controller.settings["trim"], controller.coagulant
        self._meter, self._target_ntu = controller.inputs[SETTLED], spec["target_ntu"]
        self._least, self._most = spec["min_factor"], spec["max_factor"]
        self._rate_per_m3_h = _TICK / 3600 * _VOLUME / spec["basin_m3"]
        self._coagulant.trim = lambda mg_l: mg_l * self.factor
        self._move(self.factor)

    def step(self) -> None:
        flow, coagulant, parts = self.controller.flow, self._coagulant, self._rate * self.clock.dt_s
        if self._dosing:
            self._passed += parts
            self.wait = max(self.wait - parts, 0)
        else:  # still water clears in the basin, or water that it did not dose fills it
            self.wait = min(self.wait + 2 * parts, _VOLUME * _TICK)
        auto = self.controller.mode == AUTO
        self._dosing = auto and flow.running and not (coagulant.tripped or coagulant.pump.tripped)
        m3_h = flow.value if self._dosing else flow.nominal_m3_h
        self._rate = 1 + int(min(m3_h * self._rate_per_m3_h, _TICK - 1))
        if not auto:
            self._sufficient, self.bad = None, 0
        if not self._dosing:
            return
        if self._passed >= _TICK:
            self._passed %= _TICK
            self._tick()
        self.clock.wake_in(1 + (_TICK - 1 - self._passed) // self._rate)
        if self.bad >= _LIMIT_TICKS:
            self.controller.alarms.see("trim.limit")
        if self.top:
            self.controller.alarms.see("trim.overdose")
        if self._still >= _VOLUME:
            self.controller.alarms.see("trim.frozen")
        elif self._doubts():
            self.controller.alarms.see("trim.doubt")

    def _tick(self) -> None:
        coagulant, received = self._coagulant, self.factor
        capped = (
            coagulant.wanted_l_h > coagulant.pump.capacity_l_h
            or coagulant.target_mg_l >= coagulant.max_mg_l
        )
        if capped and coagulant.needed_mg_l > 0:
            received = min(received, coagulant.fed_mg_l() / coagulant.needed_mg_l)
        for i in range(_LAGS):  # each delays by two ticks on average
            received = self.lags[i] = self.lags[i] + (received - self.lags[i]) / 3
        if self.top:
            self.top = self.top * _RECOVERY if self.top * _RECOVERY < self._most else None
        ntu = self._read()
        if self._is_blind():
            self._sufficient, self.bad, self.test = None, 0, 0
            self._move(self.factor + _FADE * (_SAFE - self.factor), _SAFE)
        elif self.wait or ntu is None:
            self.test = min(self.test, 0)
        elif self.test > 0:
            self._judge_test(ntu)
        else:
            self._follow(ntu / self._target_ntu, received, capped)
            self._watch_limit(ntu, capped)

    def _read(self) -> float | None:
        """The median of the last three readings. It also watches for a meter that lies."""
        if not self._meter.trusted:
            self._readings, self._still = [], 0
            return None
        ntu, target = self._meter.value, self._target_ntu
        self._still += 1
        # Bad news is believed even if it never changes: the meter may be at the top of its range.
        if ntu > target or abs(ntu - self._anchor_ntu) > _STILL * ntu:
            self._still, self._anchor_ntu = 0, ntu
        if not self.wait:
            self.clear = min(self.clear + 1, _VOLUME) if ntu < _TOO_CLEAR * target else 0
        self._readings = self._readings[-2:] + [ntu]
        return sorted(self._readings)[1] if len(self._readings) == 3 else None

    def _is_blind(self) -> bool:
        return not self._meter.ok or self._still >= _VOLUME

    def _doubts(self) -> bool:
        return self.disputed or self.clear >= _VOLUME

    def _follow(self, share: float, received: float, capped: bool) -> None:
        """The water now leaving got the factor `received`, and reads this share of the target."""
        sufficient = received * max(share, 0.1) ** _POWER
        self._sufficient = 0.2 * sufficient + 0.8 * (self._sufficient or sufficient)
        error = (share / interpolate(_AIMS, self.factor)) ** _POWER
        gap = received * min(max(error, 1 / _MOST_ERROR), _MOST_ERROR) - self.factor
        if gap > 0:
            gap *= 0 if capped else _UP
        else:
            gap *= 0 if share > 1 else _DOWN
        self._move(self.factor + gap, _SAFE if self._doubts() else 0)

    def _watch_limit(self, ntu: float, capped: bool) -> None:
        at_top = self.factor >= 0.98 * (self.top or self._most)
        self.bad = self.bad + 1 if ntu > self._target_ntu and (at_top or capped) else 0
        if self.test < 0:
            self.test += 1
        elif self.bad >= _LIMIT_TICKS and not capped:
            self.test, self.before_ntu = _TEST_TICKS, ntu
            self._move(self.factor * _TEST_SHARE)
            self.controller.event("trim", "tries a smaller dose, in case of an overdose")

    def _judge_test(self, ntu: float) -> None:
        self.test -= 1
        if not self.test and ntu < self.before_ntu / _CHANGED:
            self.top, self.bad = self.factor, 0
        elif not self.test or ntu > self.before_ntu * _CHANGED:
            self.top, self.test = None, -_REST_TICKS
            self._move(self._most)

    def _move(self, factor: float, floor: float = 0) -> None:
        """An overdose's top outranks the floor, and the site's bounds outrank both."""
        factor = min(max(factor, floor), self.top or self._most)
        self.factor = min(max(factor, self._least), self._most)

    def state(self) -> str:
        if self._dosing and self._is_blind():
            return "blind"
        if self.wait or not self._dosing:
            return "waiting"
        if self.test > 0:
            return "testing"
        if self.bad >= _LIMIT_TICKS:
            return "limit"
        if self.top:
            return "backed_off"
        return "doubting" if self._doubts() else "trimming"

    def report(self, status: dict) -> None:
        factor, target_ntu = short(self.factor), self._target_ntu
        status["trim"] = {"factor": factor, "state": self.state(), "target_ntu": target_ntu}

    def history(self) -> list[tuple]:
        return [("trim_factor", short(self.factor)), ("trim_state", self.state())]
