"""The pH of water that is closed to the air, and the pipe that carries it to a probe.

Amounts are in mg/L as CaCO3. The constants are those of pure water at 25 C.
"""

from bisect import bisect
from dataclasses import dataclass

from flocboard.chemicals import CARBONATES, PH_CHEMICALS
from flocboard.ph.carbonate import alkalinity, charge
from flocdose.bench.plant.basin import Basin

_PLUG_SHARE = 0.8


@dataclass(frozen=True)
class Water:
    alkalinity: float
    carbon: float

    @classmethod
    def at(cls, ph: float, alkalinity_mg_l: float) -> "Water":
        carbon = (alkalinity_mg_l - alkalinity(ph, 0)) / charge(ph)
        return cls(alkalinity_mg_l, max(carbon, 0))

    @property
    def ph(self) -> float:
        def alkalinity_at(thousandths: int) -> float:
            return alkalinity(thousandths / 1000, self.carbon)

        return bisect(range(14_000), self.alkalinity, key=alkalinity_at) / 1000

    def using(self, alkalinity_mg_l: float) -> "Water":
        """After a coagulant that uses this much."""
        return Water(self.alkalinity - alkalinity_mg_l, self.carbon)

    def fed(self, chemical: str, mg_l: float, basis: str = "dry") -> "Water":
        """After this dose of an acid or an alkali."""
        given = mg_l * PH_CHEMICALS[chemical][basis]
        return Water(self.alkalinity + given, self.carbon + given * CARBONATES.get(chemical, 0))


class Pipe:
    """From the dosing point to the dosed-pH probe."""

    def __init__(self, volume_m3: float, water: Water) -> None:
        self._alkalinity = Basin(volume_m3, water.alkalinity, _PLUG_SHARE)
        self._carbon = Basin(volume_m3, water.carbon, _PLUG_SHARE)

    def take(self, m3: float, water: Water) -> None:
        self._alkalinity.take(m3, water.alkalinity)
        self._carbon.take(m3, water.carbon)

    @property
    def leaving(self) -> Water:
        return Water(self._alkalinity.leaving, self._carbon.leaving)
