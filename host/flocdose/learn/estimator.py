"""The trainer as a scikit-learn estimator."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from flocdose.learn.cleaning import without_stops
from flocdose.learn.fitting import fit_samples
from flocdose.learn.options import Consequents, Options, Tuner, Zeros
from flocdose.learn.samples import Samples
from flocdose.model.sugeno import Floats, Shape
from flocdose.records.units import HELD_IN


class SugenoRegressor(RegressorMixin, BaseEstimator):
    """A Sugeno fuzzy model, trained as `flocdose train` does it. Give the rows oldest first.

    The parameters are that command's options. `target` names the output: with "dose" the result is
    never negative, and never falls as a column named "turbidity" rises. After `fit`, `model_` is
    the Model, which `flocdose.model.files.save` writes for `flocdose compile`.
    """

    def __init__(
        self,
        method: str = "auto",
        *,
        target: str = "y",
        sets: int | Sequence[int] | None = None,
        rules: int | None = None,
        shape: Shape = "gauss",
        consequents: Consequents = "linear",
        tuner: Tuner = "lm",
        epochs: int | None = None,
        penalty: float | None = None,
        radius: float | None = None,
        squash: float = Options.squash,
        accept: float = Options.accept,
        reject: float = Options.reject,
        hidden: int | None = None,
        basis: str | None = None,
        steps: tuple[float, ...] = (),
        allow_falling: bool = False,
        zeros: Zeros = "auto",
    ) -> None:
        self.method = method
        self.target = target
        self.sets = sets
        self.rules = rules
        self.shape = shape
        self.consequents = consequents
        self.tuner = tuner
        self.epochs = epochs
        self.penalty = penalty
        self.radius = radius
        self.squash = squash
        self.accept = accept
        self.reject = reject
        self.hidden = hidden
        self.basis = basis
        self.steps = steps
        self.allow_falling = allow_falling
        self.zeros = zeros

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        readings, observed = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        numbered = [f"x{i}" for i in range(self.n_features_in_)]
        columns = [str(name) for name in getattr(self, "feature_names_in_", numbered)]
        names = [name.lower() if name.lower() in HELD_IN else name for name in columns]
        parameters: dict[str, Any] = self.get_params()
        samples = Samples(
            target=parameters.pop("target"),
            inputs=names,
            readings=readings,
            observed=observed.astype(float),
            units={name: HELD_IN.get(name, "") for name in names},
            columns=dict(zip(names, columns, strict=True)),
        )
        options = Options(**parameters)
        self.model_, found = fit_samples(without_stops(samples, options), options)
        self.curve_ = found.curve
        return self

    def predict(self, X: ArrayLike) -> Floats:
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, X, dtype=np.float64, reset=False))
