"""The polynomial and Fourier bases (Sections 9.5.1 and 9.5.2)."""

import math
from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Floats, Integers, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.features.scaled import (
    MAX_DENSE_FEATURES,
    PerDimension,
    ScaledFeatures,
    grid_points,
    strides_of,
)

MAX_ORDER = 1000


class Basis(ScaledFeatures):
    """A feature for each vector c of whole numbers up to the order, of s scaled to [0, 1].

    Attributes:
        coefficients: The c of each feature. They count like digits, the last one fastest.
    """

    coefficients: Integers

    def __init__(self, space: Space, order: PerDimension = 3) -> None:
        super().__init__(space)
        orders = self._per_dimension("order", order)
        self.order = [checks.count("order", n, 0, MAX_ORDER) for n in orders]
        sizes = [n + 1 for n in self.order]
        self.n_features = self._size(sizes, MAX_DENSE_FEATURES)
        self.coefficients = grid_points(sizes)

    def arguments(self) -> dict[str, Any]:
        return {"space": self.space, "order": self.order}


class Polynomial(Basis):
    """The products of s_j ** c_j (Equation 9.17).

    Args:
        space: The bounds that s is scaled by.
        order: The highest power: one number, or one per dimension.
    """

    powers: Integers

    def __init__(self, space: Space, order: PerDimension = 3) -> None:
        super().__init__(space, order)
        self.powers = np.array(self.order)
        mean = float((1 / (2 * self.coefficients + 1)).prod(axis=1).sum())
        # At the top corner every feature is 1, and the default step must not overshoot there.
        self.squared_norm = max(mean, self.n_features / 10)

    @compiled
    def fill(self, numbers: Numbers, vector: Floats) -> None:
        vector[0], n_done = 1.0, 1
        for j in range(self.n_inputs - 1, -1, -1):
            s, end = self._position(numbers, j), n_done * (self.powers[j] + 1)
            for i in range(n_done, end):
                vector[i] = vector[i - n_done] * s
            n_done = end


class Fourier(Basis):
    """cos(pi c . s) (Equation 9.18).

    Args:
        space: The bounds that s is scaled by.
        order: The highest frequency: one number, or one per dimension.
        scaled_steps: Give each feature the step size alpha / |c|, and the constant one alpha. We
            divide the feature by the root of |c|, which has just that effect on the estimates
            under any rule. Its weight is then larger than the book's by that root.
    """

    scaled_steps: bool
    amplitudes: Floats
    strides: Integers  # back to the feature whose highest c_j is one less, or 0 if that is below 2

    def __init__(self, space: Space, order: PerDimension = 3, scaled_steps: bool = False) -> None:
        super().__init__(space, order)
        self.scaled_steps = checks.flag("scaled_steps", scaled_steps)
        c = self.coefficients
        lengths = np.sqrt(np.square(c).sum(axis=1).clip(1))
        self.amplitudes = 1 / np.sqrt(lengths) if scaled_steps else np.ones(len(c))
        self.squared_norm = float(np.square(self.amplitudes).sum() + 1) / 2
        strides = strides_of([n + 1 for n in self.order])
        self.strides = strides[c.argmax(axis=1)] * (c.max(axis=1) > 1)

    def arguments(self) -> dict[str, Any]:
        return super().arguments() | {"scaled_steps": self.scaled_steps}

    @compiled
    def fill(self, numbers: Numbers, vector: Floats) -> None:
        vector[0] = 1.0
        for i in range(1, self.n_features):
            back = self.strides[i]
            if back:  # cos(a + b) = 2 cos(b) cos(a) - cos(a - b), which spares most of the cosines
                vector[i] = 2 * vector[back] * vector[i - back] - vector[i - 2 * back]
            else:
                angle = 0.0
                for j in range(self.n_inputs):
                    angle += self.coefficients[i, j] * self._position(numbers, j)
                vector[i] = math.cos(math.pi * angle)
        if self.scaled_steps:
            for i in range(self.n_features):
                vector[i] *= self.amplitudes[i]
