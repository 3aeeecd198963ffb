"""One output of the table, fed from the site's inputs: an estimate, or a dose."""

from flocboard.control.jar import Correction
from flocboard.control.storm import carried_on
from flocboard.curves import interpolate

TYPE_CHECKING = False
if TYPE_CHECKING:
    from flocboard.contract.settings import PumpSpec
    from flocboard.contract.state import JarTest
    from flocboard.control.alarms import Alarms
    from flocboard.control.inputs import Input
    from flocboard.model.table import Output

_STILL_MUDDY = 0.9
_RANGE_MARGIN = 0.001  # of the trained span, so that water at its very edge raises no alarm


def vital_inputs(output: "Output") -> "tuple[str, ...]":
    """Those without which its dose is unknown."""
    return ("turbidity",) if "turbidity" in output.inputs else output.inputs


class Law:
    def __init__(self, output: "Output", inputs: "dict[str, Input]") -> None:
        self.output = output
        self.inputs = [inputs[name] for name in output.inputs]
        self.value: float | None = None  # the model's own answer; None while it has no water
        self._last: list[float] | None = None

    def evaluate(self, values: list[float]) -> float:
        readings = self.output.readings
        for i in range(len(values)):
            readings[i] = values[i]
        return self.output.evaluate()

    def water(self) -> list[float] | None:
        """The inputs' values, if all are trusted."""
        values = [item.value for item in self.inputs if item.trusted]
        return values if len(values) == len(self.inputs) else None

    def refresh(self) -> bool:
        """Bring `value` up to date. True if that took an evaluation."""
        values = self.water()
        if values == self._last:
            return False
        self._last = values
        self.value = None if values is None else self.evaluate(values)
        return values is not None


class DoseLaw(Law):
    """The dose cannot be known without the `vital` inputs. It can do without the others."""

    def __init__(self, output: "Output", inputs: "dict[str, Input]", spec: "PumpSpec") -> None:
        super().__init__(output, inputs)
        self._curve = spec.get("storm_curve")
        self._at = output.inputs.index("turbidity") if "turbidity" in output.inputs else -1
        self.vital = [inputs[name] for name in vital_inputs(output)]
        self.storm_mg_l: float | None = None  # while the water is beyond the trained range
        self.correction: Correction | None = None
        self._ranges = [
            (item, low - (high - low) * _RANGE_MARGIN, high + (high - low) * _RANGE_MARGIN)
            for item, low, high in zip(self.inputs, output.lows, output.highs)
        ]

    def stand_in(self, item: "Input", hold_s: int) -> float:
        """For a lost input: its last good value, later its usual one, or else the model's."""
        value = item.good if item.is_held(hold_s) or item.usual is None else item.usual
        at = self.inputs.index(item)
        return (self.output.lows[at] + self.output.highs[at]) / 2 if value is None else value

    def best_water(self, hold_s: int) -> list[float] | None:
        """The inputs' values, or None once a vital one has been lost for too long.

        Until then the whole water is held as it was, and with it the dose.
        """
        holding = False
        for item in self.vital:
            if not (item.trusted or item.is_held(hold_s)):
                return None
            holding = holding or not item.ok
        values = []
        for item in self.inputs:
            if not holding or item.dosed_on is None:
                item.dosed_on = item.value if item.trusted else self.stand_in(item, hold_s)
            values.append(item.dosed_on)
        at = self._at
        if at >= 0 and self.inputs[at].saturated:
            values[at] = max(values[at], self.output.highs[at])
        return values

    def take(self, values: list[float] | None) -> None:
        """Set `value` and `storm_mg_l` for this water."""
        if values != self._last:
            self._last = values
            self.value = self.storm_mg_l = None
            if values is not None:
                self.value = self.evaluate(values)
                self.storm_mg_l = self._in_storm(values, self.value)

    def _in_storm(self, values: list[float], edge_mg_l: float) -> float | None:
        at, curve = self._at, self._curve
        if at < 0 or values[at] <= self.output.highs[at]:
            return None
        ntu, high = values[at], self.output.highs[at]
        if curve:
            if ntu < curve[0][0]:  # lead up to it from the model's edge
                curve = [(high, edge_mg_l), curve[0]]
            return max(edge_mg_l, interpolate(curve, ntu))

        def dose_at(other_ntu: float) -> float:
            return self.evaluate(values[:at] + [other_ntu] + values[at + 1 :])

        return carried_on(dose_at, self.output.lows[at], high, ntu)

    def predict(self, values: list[float]) -> float:
        """The dose for any water, before jar tests."""
        mg_l = self.evaluate(values)
        return self._in_storm(values, mg_l) or mg_l

    def correction_from(self, jars: "list[JarTest]") -> Correction | None:
        """Worked out afresh from the tests' readings, so that it is always against this table."""
        correction = None
        for jar in jars:
            values = [jar["readings"].get(name) for name in self.output.inputs]
            if None not in values:
                correction = correction or Correction(self.output.jar)
                correction.add(jar["at_s"], jar["dose"], self.predict(values), self._ntu(values))
        return correction

    def corrected(
        self, correction: Correction | None, at_s: int, mg_l: float, values: list[float]
    ) -> float:
        return correction.apply(at_s, mg_l, self._ntu(values)) if correction else mg_l

    def _ntu(self, values: list[float]) -> float | None:
        return values[self._at] if self._at >= 0 else None

    def watch_ranges(self, alarms: "Alarms") -> None:
        for item, low, high in self._ranges:
            value = item.good
            if value is None or not item.ok:
                continue
            if item.name == "turbidity" and (value > high or item.saturated):
                # A bubble at a start is believed for a minute, but is gone from the raw reading.
                if item.reading is None or item.reading > _STILL_MUDDY * min(value, high):
                    alarms.see("turbidity.storm")
            elif not low <= value <= high:
                alarms.see(item.name + ".range")
