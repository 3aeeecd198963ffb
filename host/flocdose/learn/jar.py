"""Run the board's jar-test correction over rows of records, and learn its coefficients."""

from collections.abc import Mapping

import numpy as np

from flocboard.jar import Correction
from flocdose.model.sugeno import Floats


def corrected(
    coefficients: Mapping[str, float],
    at_s: Floats,
    model_mg_l: Floats,
    turbidity: Floats | None,
    jar_mg_l: Floats,
) -> Floats:
    """The dose for each row, oldest first. A row's jar test (NaN for none) affects later rows."""
    correction = Correction(dict(coefficients))
    turbidities = [None] * len(at_s) if turbidity is None else turbidity.tolist()
    doses = model_mg_l.tolist()
    rows = zip(at_s.tolist(), model_mg_l.tolist(), turbidities, jar_mg_l.tolist(), strict=True)
    for row, (now_s, model, water, jar) in enumerate(rows):
        if model == model:
            doses[row] = correction.apply(now_s, model, water)
            if jar == jar:
                correction.add(now_s, jar, model, water)
    return np.array(doses, dtype=float)
