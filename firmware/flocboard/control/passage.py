"""Time counted in water: how much of a volume has passed."""

from flocboard.compat import const
from flocboard.control.kept import Kept

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.clock import Clock

PARTS = const(1 << 24)  # water is counted in whole parts of the volume, so no rounding builds up


class Passage(Kept):
    KEPT = ("parts",)
    LIVE = ("parts_per_s",)

    def __init__(self, volume_m3: float, clock: "Clock") -> None:
        self.parts = self.parts_per_s = 0
        self._parts_per_s_per_m3_h, self._clock = PARTS / 3600 / volume_m3, clock

    def has_passed(self, m3_h: float) -> bool:
        """Call at every step with the present flow. True each time that the volume has passed."""
        self.parts += self.parts_per_s * self._clock.dt_s
        passed = self.parts >= PARTS
        self.parts %= PARTS
        self._flow_at(m3_h)
        return passed

    def restart(self, m3_h: float) -> None:
        self.parts = 0
        self._flow_at(m3_h)

    def _flow_at(self, m3_h: float) -> None:
        rate = min(m3_h * self._parts_per_s_per_m3_h, PARTS - 1)
        self.parts_per_s = 1 + int(rate) if rate else 0
        if self.parts_per_s:
            self._clock.wake_in(1 + (PARTS - 1 - self.parts) // self.parts_per_s)
