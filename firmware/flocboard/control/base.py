"""The dose before any jar test: a model's, or the site's chart's.

A water is a list of the readings that the base takes, in the order of its `inputs`.
"""

from flocboard.control.storm import carried_on
from flocboard.curves import interpolate
from flocboard.learning.chart import chart_dose

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

    from flocboard.contract.settings import PumpSpec
    from flocboard.model.table import Output


class Base:
    name: str
    is_guessed = False  # how it rises with turbidity

    def __init__(
        self,
        spec: "PumpSpec",
        inputs: "tuple[str, ...]",
        lows: "Sequence[float]",
        highs: "Sequence[float]",
    ) -> None:
        """It was made for water between `lows` and `highs`."""
        self.inputs, self.lows, self.highs = inputs, lows, highs
        self.turbidity_at = inputs.index("turbidity") if "turbidity" in inputs else None
        self.vital = ("turbidity",) if "turbidity" in inputs else inputs  # for any dose at all
        self._storm_curve = spec.get("storm_curve")

    def plain_dose(self, water: list[float]) -> float:
        raise NotImplementedError

    def _carried_on(self, water: list[float], at: int, plain_mg_l: float) -> float:
        return plain_mg_l

    def storm_dose(self, water: list[float], plain_mg_l: float) -> float | None:
        """For water more turbid than the base was made for. None for any other."""
        at, curve = self.turbidity_at, self._storm_curve
        if at is None or water[at] <= self.highs[at]:
            return None
        if not curve:
            return self._carried_on(water, at, plain_mg_l)
        if water[at] < curve[0][0]:  # lead up to it from the edge
            edge = [self.highs[at], self.plain_dose(self.at_turbidity(water, self.highs[at]))]
            curve = [edge, curve[0]]
        return max(plain_mg_l, interpolate(curve, water[at]))

    def dose(self, water: list[float]) -> float:
        plain_mg_l = self.plain_dose(water)
        return self.storm_dose(water, plain_mg_l) or plain_mg_l

    def turbidity(self, water: "Sequence[float]") -> float:
        """All water is alike to a base that does not take turbidity."""
        return 0.0 if self.turbidity_at is None else water[self.turbidity_at]

    def at_turbidity(self, water: list[float], ntu: float) -> list[float]:
        return [ntu if at == self.turbidity_at else each for at, each in enumerate(water)]

    def middle(self, at: int) -> float:
        return (self.lows[at] + self.highs[at]) / 2

    def water_of(self, readings: "Mapping[str, float]") -> list[float] | None:
        """None without a vital reading. Any other may predate its probe, and is then middling."""
        if any(name not in readings for name in self.vital):
            return None
        return [readings.get(name, self.middle(at)) for at, name in enumerate(self.inputs)]


class ModelBase(Base):
    name = "model"

    def __init__(self, spec: "PumpSpec", output: "Output") -> None:
        super().__init__(spec, output.inputs, output.lows, output.highs)
        self._output = output

    def plain_dose(self, water: list[float]) -> float:
        return evaluate(self._output, water)

    def _carried_on(self, water: list[float], at: int, plain_mg_l: float) -> float:
        def dose_at(ntu: float) -> float:
            return self.plain_dose(self.at_turbidity(water, ntu))

        return carried_on(dose_at, self.lows[at], self.highs[at], water[at])


class ChartBase(Base):
    name = "chart"

    def __init__(self, spec: "PumpSpec") -> None:
        self._chart = chart = spec["dose_chart"]
        super().__init__(spec, ("turbidity",), [chart[0][0]], [chart[-1][0]])
        self.is_guessed = len(chart) == 1

    def plain_dose(self, water: list[float]) -> float:
        return chart_dose(self._chart, water[0])


def base_of(spec: "PumpSpec", outputs: "Mapping[str, Output]") -> Base | None:
    """A model takes the place of the chart. A pump that holds a pH has no base."""
    if spec["follow"] in ("model", "learned") and spec["output"] in outputs:
        return ModelBase(spec, outputs[spec["output"]])
    return ChartBase(spec) if spec["follow"] == "learned" else None


def evaluate(output: "Output", water: list[float]) -> float:
    for at, value in enumerate(water):
        output.readings[at] = value
    return output.evaluate()
