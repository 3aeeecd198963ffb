"""When the dosed-pH probe shows the result of the last move, and what it shows."""

from flocboard.clock import Timer
from flocboard.compat import const
from flocboard.control.passage import Passage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.clock import Clock

_PIPE_VOLUMES = 1.3  # as some of the water lags behind the rest
_PROBE_S = const(45)  # for the probe to follow the water
_MEAN_S = const(45)


class Sampler:
    """It waits for the pipe to be flushed and then for the probe, and takes a mean."""

    def __init__(self, pipe_m3: float, clock: "Clock") -> None:
        self._clock = clock
        self._pipe, self._since_flushed = Passage(_PIPE_VOLUMES * pipe_m3, clock), Timer(clock)
        self.restart(0)

    def restart(self, m3_h: float, ramp_s: int = 0) -> None:
        """The feed has changed, or will have in `ramp_s`."""
        self._pipe.restart(m3_h)
        self._since_flushed.reset()
        self._wait_s, self._flushed = ramp_s + _PROBE_S, False
        self._ph: float | None = None  # at the step before, if it was to be counted
        self._sum, self._summed_s = 0.0, 0

    def take(self, m3_h: float, ph: float | None) -> float | None:
        """Call at each step, with None for a pH that is not trusted. Gives a mean when due."""
        if not self._flushed:
            self._flushed = self._pipe.has_passed(m3_h)
            if not self._flushed:
                return None
        if self._ph is not None:
            dt_s = self._clock.dt_s
            if self._since_flushed.s >= self._wait_s:
                self._sum, self._summed_s = self._sum + self._ph * dt_s, self._summed_s + dt_s
            self._since_flushed.count(dt_s)
        self._ph = ph
        timer = self._since_flushed
        if ph is not None and timer.reached(self._wait_s) and timer.reached(self._wait_s + _MEAN_S):
            return self._sum / self._summed_s if self._summed_s else ph
        return None
