"""A dosing pump: the machine that turns a feed in L/h into a duty, by its measured curve."""

from flocboard.control.kept import Kept
from flocboard.curves import interpolate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Any

# Below its lowest measured duty a small motor runs in bursts: one in each cycle, of at least this.
CYCLE_MS = 4000
SHORTEST_RUN_MS = 250
_L_H_PER_ML_MIN = 0.06
_NEVER_S = 1e9
_SHARED_WITH_STANDBY = "drive pwm_hz strokes_per_minute pulse_ms duty_4ma duty_20ma"


def pumps_of(chemical: str, spec: "Mapping[str, Any]") -> "list[tuple[str, str, Any]]":
    """Each pump of a chemical: its name, the name of its fault contact, and its settings."""
    found: list = [(chemical, chemical + ".pump_fault", spec)]
    if "standby" in spec:
        standby = {key: spec[key] for key in _SHARED_WITH_STANDBY.split() if key in spec}
        standby.update(spec["standby"])
        found.append((chemical + ".standby", chemical + ".standby_fault", standby))
    return found


def pumps(settings: "Mapping[str, Any]") -> "list[tuple[str, str, Any]]":
    return [each for name, spec in settings["pumps"].items() for each in pumps_of(name, spec)]


class Pump(Kept):
    LIVE = ("tripped", "feed_l_h", "duty", "share", "raw")

    def __init__(self, name: str, fault_alarm: str, spec: "Any", curve: list) -> None:
        self.name, self.fault_alarm, self.spec, self.curve = name, fault_alarm, spec, curve
        self.tripped = False  # by its own fault contact
        self.feed_l_h = 0.0
        self.duty = 0.0  # averaged over time
        self.share = 1.0  # of the time that it runs, below the lowest measured duty
        self.raw = False  # the duty is the pin's own, while a 4-20 mA converter is calibrated
        self._duties = [(ml_min * _L_H_PER_ML_MIN, duty) for duty, ml_min in curve]
        self._lowest_l_h, self.lowest_duty = self._duties[0]
        self.capacity_l_h = self._duties[-1][0]
        self._bursts = spec["drive"] == "pwm"  # a small motor stalls, where a metering pump slows

    def duty_for(self, feed_l_h: float) -> float:
        if feed_l_h < self._lowest_l_h:
            return self.lowest_duty * feed_l_h / self._lowest_l_h
        return interpolate(self._duties, feed_l_h)

    def ml_min_at(self, duty: float) -> float:
        return interpolate([(0, 0)] + self.curve, duty)

    def feed(self, l_h: float) -> None:
        """Give this much, or as much of it as the pump can."""
        l_h = self.feed_l_h = min(l_h, self.capacity_l_h)
        self.duty, self.raw = self.duty_for(l_h), False
        self.share = l_h / self._lowest_l_h if self._bursts and l_h < self._lowest_l_h else 1.0

    def test_at(self, duty: float, raw: bool) -> None:
        """Run at a bare duty for a drawdown test, counting what the present curve says it gives."""
        self.feed(self.ml_min_at(duty) * _L_H_PER_ML_MIN)
        self.duty, self.share, self.raw = duty, 1.0, raw

    def pause_s(self) -> float:
        """How long it stands between one stroke or burst and the next."""
        if not self.duty:
            return _NEVER_S
        if "strokes_per_minute" in self.spec:
            return 60 / (self.duty * self.spec["strokes_per_minute"])
        return (CYCLE_MS + SHORTEST_RUN_MS / self.share) / 1000 if self.share < 1 else 0.0
