"""Features that are given outright, a row per observation."""

from typing import Any

import numpy as np
from gymnasium.spaces import Discrete
from numpy.typing import ArrayLike

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.observations import Numbers
from rl_agents.core.parts.features import Features


class FeatureMatrix(Features):
    """Row s of `matrix` is x(s), for Discrete observations that count from 0."""

    matrix: Floats

    def __init__(self, matrix: ArrayLike) -> None:
        shape = checks.as_array("a feature matrix", matrix).shape
        if len(shape) != 2 or 0 in shape:
            raise ValueError(f"a feature matrix must be (observations, features), not {shape}")
        self.matrix = np.ascontiguousarray(checks.array("a feature matrix", matrix, shape))
        checks.number("the largest feature", abs(self.matrix).max(), 0, 1e100)
        self.space, self.n_inputs, self.n_features = Discrete(shape[0]), 1, shape[1]
        self.squared_norm = float(np.square(self.matrix).sum(axis=1).mean()) or 1.0

    def arguments(self) -> dict[str, Any]:
        return {"matrix": self.matrix}

    def check_space(self, space: Any) -> None:
        if not isinstance(space, Discrete) or (space.start, space.n) != (0, len(self.matrix)):
            raise ValueError(f"the feature matrix is for {self.space}, not for {space}")

    @compiled
    def fill(self, numbers: Numbers, vector: Floats) -> None:
        row = int(min(max(numbers[0], 0), len(self.matrix) - 1))
        for i in range(self.n_features):
            vector[i] = self.matrix[row, i]
