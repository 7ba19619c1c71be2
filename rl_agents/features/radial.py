"""Radial basis functions (Section 9.5.5)."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.features.scaled import MAX_DENSE_FEATURES, ScaledFeatures, grid_points


class RadialBasis(ScaledFeatures):
    """exp(-|s - c|^2 / (2 sigma^2)) for each centre c, with every dimension scaled to [0, 1].

    Args:
        space: The bounds that s and the centres are scaled by.
        centres: How many span each dimension, from bound to bound: one number, or one per
            dimension. Or the centres themselves, as (features, dimensions) in the space's units.
        width: The sigma, as a share of the range: one number, or one per feature. By default 0.6
            of the widest distance between neighbours on the grid, or on a grid of as many centres.
    """

    points: Floats  # (dimensions, features)
    factors: Floats

    def __init__(
        self, space: Space, centres: ArrayLike = 8, width: ArrayLike | None = None
    ) -> None:
        super().__init__(space)
        self.centres: Any
        if checks.as_array("centres", centres).ndim == 2:
            count = checks.count("the number of centres", np.shape(centres)[0], 1)
            self.centres = checks.array("centres", centres, (count, self.n_inputs))
            self.n_features = self._size([count], MAX_DENSE_FEATURES)
            points, across = (self.centres - self.low) / self.widths, count ** (1 / self.n_inputs)
        else:
            self.centres = self._counts("centres", centres)
            self.n_features = self._size(self.centres, MAX_DENSE_FEATURES)
            gaps, across = np.array(self.centres) - 1, min(self.centres)
            points = np.where(gaps, grid_points(self.centres) / gaps.clip(1), 0.5)
            points *= np.isfinite(self.widths)
        self.points = np.ascontiguousarray(points.T)
        given = 0.6 / max(across - 1, 1) if width is None else width
        sigmas = checks.number_or_array("width", given, (self.n_features,))
        for extreme in sigmas.min(), sigmas.max():
            checks.number("width", float(extreme), 1e-9, 1e9)
        self.width = sigmas if sigmas.ndim else float(sigmas)
        self.factors = np.full(self.n_features, -0.5) / np.square(sigmas)
        sample = points[np.linspace(0, len(points) - 1, 9).astype(int)]
        vectors = self.vectors(self.low + sample * (self.high - self.low))
        self.squared_norm = max(1.0, float(np.square(vectors).sum(axis=1).max()))

    def arguments(self) -> dict[str, Any]:
        return {"space": self.space, "centres": self.centres, "width": self.width}

    @compiled
    def fill(self, numbers: Numbers, vector: Floats) -> None:
        for i in range(self.n_features):
            vector[i] = 0.0
        for j in range(self.n_inputs):
            s = self._position(numbers, j)
            for i in range(self.n_features):
                gap = s - self.points[j, i]
                vector[i] += gap * gap
        for i in range(self.n_features):
            vector[i] = math.exp(vector[i] * self.factors[i])
