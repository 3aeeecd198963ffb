"""The water between a dosing point and a probe."""

from collections import deque
from math import exp

_TANKS = 3
_PIECES = 48  # to a volume, at the least
_FLUSHED = 4  # volumes, after which nothing is left of the water before


class Basin:
    """It carries one property of the water, such as the turbidity that it will settle to.

    `plug_share` of it is a pure delay, and the rest is stirred tanks. It counts in volumes passed,
    so its delay follows the flow.
    """

    def __init__(self, volume_m3: float, value: float, plug_share: float = 0.5) -> None:
        self.volume_m3 = volume_m3
        self._plug = deque([[plug_share, value]])  # volumes, and the value in each
        self._tanks = [value] * _TANKS
        self._tank_volumes = (1 - plug_share) / _TANKS

    @property
    def leaving(self) -> float:
        return self._tanks[-1]

    def take(self, m3: float, value: float) -> None:
        """Let in water with this value, and let as much out."""
        volumes = min(m3 / self.volume_m3, _FLUSHED)
        self._plug.append([volumes, value])
        while volumes > 1e-9:
            oldest = self._plug[0]
            piece = min(volumes, oldest[0], 1 / _PIECES)
            self._stir(piece, oldest[1])
            volumes -= piece
            oldest[0] -= piece
            if oldest[0] <= 0:
                self._plug.popleft()

    def _stir(self, volumes: float, value: float) -> None:
        kept, tanks = exp(-volumes / self._tank_volumes), self._tanks
        for i, before in enumerate(tanks):
            tanks[i] = value + (before - value) * kept
            value = (before + tanks[i]) / 2
