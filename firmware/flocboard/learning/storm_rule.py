"""Water twice as turbid as a test's gets that test's dose, and most of the base's rise since."""

_PASSED_ON = 0.81  # of the rise: the 80% that is promised, and room for rounding
_LEAST_NTU = 0.01  # so that a test of water at 0 NTU has something to double


class StormRule:
    def __init__(self, ntu: float, base_mg_l: float, dose_mg_l: float) -> None:
        """The test's water, and the dose that it gets."""
        self.ntu, self._base_mg_l, self._dose_mg_l = max(ntu, _LEAST_NTU), base_mg_l, dose_mg_l

    def raised(self, dose_mg_l: float, ntu: float, base_mg_l: float) -> float:
        """The rule comes in as the turbidity rises from the test's to twice that."""
        change = base_mg_l - self._base_mg_l
        short_mg_l = self._dose_mg_l + (_PASSED_ON * change if change > 0 else change) - dose_mg_l
        if short_mg_l <= 0 or ntu <= self.ntu:
            return dose_mg_l
        return dose_mg_l + short_mg_l * min(ntu / self.ntu - 1.0, 1.0)
