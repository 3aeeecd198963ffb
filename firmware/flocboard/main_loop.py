"""The board's boot, one pass of its main loop, and stopping safely."""

from flocboard import VERSION
from flocboard.clock import PERIOD_MS, ticks_since
from flocboard.compat import const
from flocboard.features import features_of
from flocboard.station.station import Station
from flocboard.storage.store import MAINTENANCE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.drivers.interface import Board
    from flocboard.requests.link import Link

_INSTALLED = "firmware install"
_IDLE_MS = const(23)


class Restart(Exception):
    """The host asked for a restart. The argument says why."""


class MainLoop:
    def __init__(self, board: "Board") -> None:
        self._board, self.station = board, Station(board, features_of)
        self.links: list[Link] = []
        stop = self.station.state["stop"]
        self.crashed = stop.startswith("error") if stop else board.reset_by_watchdog
        self.tended_ms = board.ticks_ms()

    def enters_maintenance(self) -> bool:
        """Whether this one boot should stop at the REPL, for the installer."""
        store = self.station.store
        if store.state["stop"] != MAINTENANCE:
            return False
        store.save_with({"stop": _INSTALLED})
        store.settle()
        return True

    def start(self) -> None:
        station, state = self.station, self.station.state
        cause = state["stop"] or ("watchdog" if self.crashed else "power on")
        state["boots"] += 1
        state["stop"] = None
        station.start()
        if station.controller and not self.crashed:
            station.controller.flow.after_outage()
        station.journal.event("boot", f"{cause}; {VERSION}")  # only now, as a clock may date it
        station.recorder.save()
        station.stepped_ms = self.tended_ms = self._board.ticks_ms()

    def poll(self) -> bool:
        """One pass of the main loop. True if it took a control step."""
        station = self.station
        if station.restart:
            raise Restart(station.restart)
        self.tend()
        steps = station.steps
        if ticks_since(station.stepped_ms, self.tended_ms) >= PERIOD_MS:
            station.step()
        else:
            # Each takes one request at most, so that no flood can keep a step waiting.
            for feature in station.features.values():
                feature.poll()
            for link in self.links:
                link.poll()
        if station.steps == steps:  # a request that changes anything takes a step too
            return False
        station.keep_records()
        return True

    def tend(self) -> None:
        """Take samples and time the pumps' pulses. Anything slow calls this meanwhile."""
        now_ms = self._board.ticks_ms()
        self.station.wiring.poll(ticks_since(self.tended_ms, now_ms))
        self.tended_ms = now_ms

    def idle_ms(self) -> int:
        """How long the loop may sleep, unless a byte comes over USB."""
        since_step_ms = ticks_since(self.station.stepped_ms, self._board.ticks_ms())
        idle_ms = min(_IDLE_MS, PERIOD_MS - since_step_ms)
        for feature in self.station.features.values():
            idle_ms = min(idle_ms, feature.idle_ms() or idle_ms)
        return max(0, idle_ms)

    def halt(self, error: BaseException) -> None:
        """Stop the pumps and drop the relays, then note why."""
        station = self.station
        station.wiring.close()
        asked = isinstance(error, Restart)
        station.state["stop"] = error.args[0] if asked else ("error " + repr(error))[:80]
        station.recorder.save()
        for feature in station.features.values():
            feature.close()
