"""The premise half of a rule base over the unit box, in the form that tuning works on."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from flocdose.model.sugeno import Floats, FuzzySet, Rules, Shape

# Tuning keeps each set's centre, width and slope inside these, so that the board's integers can
# follow the surface. A bell's slope stays above 1/2, where its peak would become a cusp.
_LOWEST = np.array([-1.0, np.log(0.035), np.log(0.75)])
_HIGHEST = np.array([2.0, np.log(4.0), np.log(8.0)])
_BELL_SLOPE = 2.0
_HALF_HEIGHT = np.sqrt(2 * np.log(2))  # the widths from its centre at which a Gaussian is 1/2


@dataclass(frozen=True, eq=False)
class Layout:
    """Set s belongs to input `owners[s]`, and rule r uses the sets `members[r]`.

    `parameters[s]` is the centre and the log of the width, then for a bell the log of the slope.
    """

    owners: NDArray[np.int_]  # sorted
    members: NDArray[np.int_]
    parameters: Floats

    @classmethod
    def of(
        cls,
        owners: NDArray[np.int_],
        members: NDArray[np.int_],
        centres: Floats,
        sigmas: Floats,
        shape: Shape,
    ) -> "Layout":
        """Sets of either shape that are at half height where Gaussians of `sigmas` would be."""
        columns = [centres, np.log(sigmas)]
        if shape == "bell":
            slopes = np.full(len(centres), np.log(_BELL_SLOPE))
            columns = [centres, np.log(_HALF_HEIGHT * sigmas), slopes]
        return cls(owners, members, np.column_stack(columns)).moved(0.0)

    def __len__(self) -> int:
        return len(self.members)

    @property
    def shape(self) -> Shape:
        return "bell" if self.parameters.shape[1] == 3 else "gauss"

    @property
    def centres(self) -> Floats:
        """Rules x inputs."""
        return self.parameters[self.members, 0]

    @cached_property
    def _uses(self) -> Floats:
        uses = np.zeros((len(self.owners), len(self)))
        uses[self.members, np.arange(len(self))[:, None]] = 1.0
        return uses

    def moved(self, step: Floats | float) -> "Layout":
        kinds = self.parameters.shape[1]
        moved = (self.parameters.ravel() + step).reshape(-1, kinds)
        return replace(self, parameters=np.clip(moved, _LOWEST[:kinds], _HIGHEST[:kinds]))

    def free(self, direction: Floats) -> NDArray[np.bool_]:
        """Which parameters can move in `direction` without leaving their bounds."""
        return self.moved(1e-6 * np.sign(direction)).parameters.ravel() != self.parameters.ravel()

    def exponents(self, x: Floats) -> Floats:
        """Minus the log of each rule's strength, as rows x rules."""
        exponents = self._distances(x) ** 2
        if self.shape == "gauss":
            exponents *= 0.5
        else:
            exponents = np.log1p(exponents ** np.exp(self.parameters[:, 2]))
        return exponents @ self._uses

    def firing(self, x: Floats) -> Floats:
        totals = self.exponents(x)
        shares = np.exp(np.maximum(totals.min(axis=1, keepdims=True) - totals, -60.0))
        return shares / shares.sum(axis=1, keepdims=True)

    def jacobian(self, x: Floats, consequents: Floats) -> Floats:
        """The output's derivative by each parameter, as rows x parameters."""
        firing = self.firing(x)
        local = x @ consequents[:, :-1].T + consequents[:, -1]
        # Raising a set's exponent moves the output away from what its rules say.
        pull = (firing * (local - (firing * local).sum(axis=1, keepdims=True))) @ self._uses.T
        z, widths = self._distances(x), np.exp(self.parameters[:, 1])
        if self.shape == "gauss":
            by_z = pull * z
            return np.stack([by_z / widths, by_z * z], axis=2).reshape(len(x), -1)
        slopes, square = np.exp(self.parameters[:, 2]), np.maximum(z * z, 1e-30)
        outside = pull * slopes * (1 - 1 / (1 + square**slopes))
        by_z = 2 * outside * z / square
        parts = [by_z / widths, by_z * z, -outside * np.log(square)]
        return np.stack(parts, axis=2).reshape(len(x), -1)

    def rules(self, consequents: Floats) -> Rules:
        inputs = range(self.members.shape[1])
        sets = [
            FuzzySet(self.shape, float(row[0]), *np.exp(row[1:]).tolist())
            for row in self.parameters
        ]
        starts = np.searchsorted(self.owners, [*inputs, len(inputs)])
        by_input = tuple(tuple(sets[starts[i] : starts[i + 1]]) for i in inputs)
        return Rules(by_input, self.members - starts[:-1], consequents, np.ones(len(self)))

    def _distances(self, x: Floats) -> Floats:
        return (x[:, self.owners] - self.parameters[:, 0]) * np.exp(-self.parameters[:, 1])


def grid(sets: Sequence[int], shape: Shape) -> Layout:
    """So many sets for each input, evenly spaced to cross at half height, in every combination."""
    owners = np.repeat(np.arange(len(sets)), sets)
    members = np.array(list(product(*map(range, sets)))) + np.cumsum([0, *sets[:-1]])
    centres = np.concatenate([np.linspace(0, 1, count) for count in sets])
    sigmas = 0.5 / np.maximum(np.array(sets)[owners] - 1, 1) / _HALF_HEIGHT
    return Layout.of(owners, members, centres, sigmas, shape)


def scatter(centres: Floats, sigmas: Floats | float, shape: Shape) -> Layout:
    """A rule at each centre (rules x inputs), with sets of its own."""
    count, inputs = centres.shape
    owners = np.repeat(np.arange(inputs), count)
    members = np.arange(inputs * count).reshape(inputs, count).T
    widths = np.maximum(np.broadcast_to(sigmas, centres.shape), 1e-6)
    return Layout.of(owners, members, centres.T.ravel(), widths.T.ravel(), shape)
