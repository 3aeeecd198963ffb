"""A 4-20 mA input whose scale is in doubt has no signal until a known current has proved it."""

from flocboard.control.signals import HIGHEST_MA
from flocboard.errors import Refused, bounded, named
from flocboard.station.feature import Feature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from flocboard.contract.status import Status
    from flocboard.requests.request import Request
    from flocboard.station.station import Station

KNOWN_MA = (8, 16)  # clear of the ADC's offset below, and of the top of its range above
_TOLERANCE = 0.06
_ADC_TOP_V = 3.28


class LoopProof(Feature):
    KEPT = ("gains",)
    VERBS = ("prove",)

    def __init__(self, station: "Station") -> None:
        controller = station.configured()
        settings: Any = controller.settings
        self._alarms = controller.alarms
        self._possible_gains = settings["derived"]["unproven"]  # by channel
        self._loops = {
            name: spec
            for name, spec in list(settings["inputs"].items()) + [("flow", settings["flow"])]
            if spec.get("channel") in self._possible_gains
        }
        self.gains: dict[str, float] = {}  # by channel: the true current over the one that it reads
        self._unproved_gain = 1.0 if station.board.has_ideal_inputs else None

    def _gain(self, name: str) -> float | None:
        return self.gains.get(self._loops[name]["channel"], self._unproved_gain)

    def read(self, signals: "dict[str, Any]") -> None:
        for name, spec in self._loops.items():
            gain, volts = self._gain(name), signals[name]
            if gain is None or volts is None:
                signals[name] = None
            elif volts < _ADC_TOP_V:
                signals[name] = gain * volts
            else:  # the current may be anything above, so the input is at least saturated
                signals[name] = max(gain * volts, HIGHEST_MA * spec["shunt_ohm"] / 1000)

    def step(self) -> None:
        for name in self._unproven():
            self._alarms.see(name + ".unproven")

    def _unproven(self) -> list[str]:
        return [name for name in self._loops if self._gain(name) is None]

    def report(self, status: "Status") -> None:
        status["unproven"] = sorted(self._unproven())

    def prove(self, request: "Request", name: str, milliamps: float) -> float:
        """Take it that this current is flowing now. Returns the gain."""
        spec = named(self._loops, name, "name", "doubtful_input")
        bounded(milliamps, KNOWN_MA[0], KNOWN_MA[1], "milliamps", "mA")
        request.require_idle("prove")  # or the dose would follow the test current
        channel, volts = spec["channel"], request.station.wiring.read()[name] or 0.0
        read_ma = 1000 * volts / spec["shunt_ohm"]
        errors = [abs(gain * read_ma / milliamps - 1) for gain in self._possible_gains[channel]]
        if min(errors) > _TOLERANCE:
            raise Refused("wrong_current", "milliamps", name=name, known=milliamps, read=read_ma)
        before, gain = self.gains.get(channel), milliamps / read_ma
        self.gains[channel] = gain
        detail = f"{name} read {read_ma:.2f} mA for {milliamps:g}"
        request.commit("calibration." + name, "proof", detail, name + ".loop_gain", before, gain)
        return gain
