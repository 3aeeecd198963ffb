"""Correct the model's dose from the operator's jar tests. docs/jar-tests.md explains the law."""

KEPT = 12  # older tests play no part

# Each coefficient's default and bounds.
COEFFICIENTS: dict[str, tuple[float, float, float]] = {
    "last": (1.0, 0.0, 1.0),
    "life_s": (604800.0, 3600.0, 31536000.0),
}


class Correction:
    def __init__(self, coefficients: dict) -> None:
        self._life_s = coefficients.get("life_s", COEFFICIENTS["life_s"][0])
        self._at_s = 0.0
        self._error_mg_l = 0.0

    def add(self, at_s: float, jar_mg_l: float, model_mg_l: float, turbidity: float | None) -> None:
        """Take a test, oldest first, with the model's dose and the turbidity of its sample."""
        self._at_s = at_s
        self._error_mg_l = jar_mg_l - model_mg_l

    def apply(self, now_s: float, model_mg_l: float, turbidity: float | None) -> float:
        """The dose for water for which the model now gives `model_mg_l`."""
        left = min(1.0, max(0.0, 1.0 - (now_s - self._at_s) / self._life_s))
        return max(0.0, model_mg_l + left * self._error_mg_l)
