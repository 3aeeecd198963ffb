"""follow = "ph": an acid or an alkali that holds the dosed water at a pH.

The feed makes up the alkalinity that the coagulant uses, and flocboard.ph.law corrects it by the
probe. docs/engineer/ph.md gives the law and each guard.
"""

from flocboard.chemicals import CARBONATES, COAGULANTS, PH_CHEMICALS
from flocboard.ph.carbonate import charge
from flocboard.ph.law import HOLDING, PhLaw
from flocboard.ph.sampler import Sampler
from flocboard.quantities import DOSED_PH, PH_PUMP, SHADOW
from flocboard.station.feature import Feature
from flocboard.storage.journal import short

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.contract.state import Record
    from flocboard.contract.status import Status
    from flocboard.station.station import Station

_TARGETS = (5.0, 9.5)
_INSIDE_LIMITS = 0.2  # pH, for a model's target
_OFF_TARGET = 0.3


class Ph(Feature):
    KEPT = ("target_ph",)
    LIVE = ("has_read",)

    def __init__(self, station: "Station") -> None:
        self.clock = station.clock
        controller = self.controller = station.configured()
        self._chemical, self._probe = controller.chemicals[PH_PUMP], controller.inputs[DOSED_PH]
        spec, coagulant = self._chemical.spec, controller.coagulant.spec
        self._uses = COAGULANTS[coagulant.get("chemical", "alum")][coagulant.get("basis", "dry")]
        self._gives = PH_CHEMICALS[spec["chemical"]][spec.get("basis", "dry")]
        self._carbon = CARBONATES.get(spec["chemical"], 0)
        limit = controller.settings["limits"][DOSED_PH]
        self._low, self._high = limit.get("low", 0), limit.get("high", 14)
        models = [law for law in controller.estimates if law.output.name == spec.get("output")]
        self._model = models[0] if models else None

        self.law, self._sampler = PhLaw(), Sampler(spec["pipe_m3"], self.clock)
        self.target_ph: float | None = None
        self.has_read = False  # water that it dosed, since the feed last failed
        self._chemical.regulator = self._dose_mg_l

    def kept(self, live: bool = False) -> "Record":
        record = super().kept(live)
        record["law"] = self.law.kept(live)
        return record

    def recall(self, record: "Record") -> None:
        super().recall(record)
        self.law.recall(record.get("law", {}))

    def _used(self) -> float:
        """The alkalinity that the coagulant uses. In Shadow, that which it would."""
        coagulant = self.controller.coagulant
        shadow = self.controller.mode == SHADOW
        return self._uses * (coagulant.dose_mg_l if shadow else coagulant.fed_mg_l())

    def _worth(self, target_ph: float) -> float:
        """The alkalinity from 1 mg/L, less what its own carbon ties up at this pH."""
        return self._gives * (1 - self._carbon * charge(target_ph))

    def _dose_mg_l(self) -> float:
        if self.target_ph is None or self.law.resting_s:
            return 0.0
        wanted = self._used() + self.law.fed_correction
        return self._chemical.limited(wanted / self._worth(self.target_ph))

    def step(self) -> None:
        flow, probe, law = self.controller.flow, self._probe, self.law
        self._choose_target()
        if law.unanswered:
            self.controller.alarms.see(PH_PUMP + ".no_answer")
        if self.target_ph is None:
            return
        ph = probe.value if probe.trusted else None
        if ph is not None and self._chemical.dose_mg_l and self._is_past_limit(probe.reading):
            law.cut_back(-self._used())  # in this step the controller stops the pump
        if law.resting_s:
            if ph is not None:
                law.rest(flow.ran_s, ph)
                self.clock.wake_in(max(law.resting_s, 1))
        elif flow.passing and not self._is_feeding():
            self._miss_water()
        else:
            mean = self._sampler.take(flow.value, ph)
            if mean is not None:
                self._move(mean, self.target_ph)
        pinned = law.pinned and self._chemical.dose_mg_l > 0
        if pinned and ph is not None and abs(ph - self.target_ph) > _OFF_TARGET:
            self.controller.alarms.see(PH_PUMP + ".off_target")

    def _choose_target(self) -> None:
        """The model's answer, or else the site's target, or else the model's last answer."""
        answer = self._model.value if self._model else None
        if answer is None:
            self.target_ph = self._chemical.spec.get("target_ph", self.target_ph)
        else:
            low = max(self._low + _INSIDE_LIMITS, _TARGETS[0])
            self.target_ph = min(max(answer, low), self._high - _INSIDE_LIMITS, _TARGETS[1])

    def _is_past_limit(self, ph: float) -> bool:
        """On the side to which the chemical pushes."""
        return ph > self._high if self._gives > 0 else ph < self._low

    def _is_feeding(self) -> bool:
        controller = self.controller
        running = self._chemical.running and controller.flow.running
        return running and controller.mode != SHADOW and not controller.drawdown

    def _miss_water(self) -> None:
        """Water is passing without the feed, so what reaches the probe says nothing of it."""
        self._sampler.restart(self.controller.flow.value)
        self.has_read = False

    def _move(self, ph: float, target_ph: float) -> None:
        chemical, used, worth = self._chemical, self._used(), self._worth(target_ph)
        m3_h = self.controller.flow.value
        capacity_mg_l = chemical.pump.capacity_l_h / chemical.l_per_g / m3_h
        most_mg_l = max(min(chemical.max_mg_l, capacity_mg_l), chemical.min_mg_l)
        least, most = sorted((chemical.min_mg_l * worth - used, most_mg_l * worth - used))
        self.law.read(ph, target_ph, least, most)
        change = abs(self._dose_mg_l() - chemical.dose_mg_l) / chemical.max_mg_l
        self._sampler.restart(m3_h, int(change * chemical.spec["ramp_s"]))
        self.has_read = True

    def state(self) -> str:
        state = self.law.state
        return (
            "waiting" if state == HOLDING and not (self.has_read and self._is_feeding()) else state
        )

    def report(self, status: "Status") -> None:
        worth = self._worth(self.target_ph or 7.0)
        status["ph"] = {
            "target_ph": short(self.target_ph),
            "state": self.state(),
            "feedforward_mg_l": short(self._used() / worth),
            "feedback_mg_l": short(self.law.fed_correction / worth),
        }

    def history(self) -> list[tuple]:
        return [("ph_target", short(self.target_ph)), ("ph_state", self.state())]
