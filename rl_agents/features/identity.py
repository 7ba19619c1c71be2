"""Observations that are feature vectors already."""

from typing import Any

import numpy as np

from rl_agents.core import checks, observations
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.parts.features import Features
from rl_agents.features.scaled import is_bounded


class Identity(Features):
    """The observation's own numbers, neither scaled nor clipped.

    Args:
        space: The env's observation space. It may be unbounded.
        bias: Whether a last feature is always 1.
    """

    bias: bool

    def __init__(self, space: Space, bias: bool = False) -> None:
        low, high = np.array(observations.bounds(space), float)
        self.space, self.n_inputs, self.bias = space, len(low), checks.flag("bias", bias)
        self.n_features = self.n_inputs + self.bias
        sizes = np.where(is_bounded(low, high), np.maximum(-low, high), 1)
        self.squared_norm = float(np.square(sizes).sum()) + self.bias or 1.0

    def arguments(self) -> dict[str, Any]:
        return {"space": self.space, "bias": self.bias}

    @compiled
    def fill(self, numbers: Numbers, vector: Floats) -> None:
        vector[self.n_features - 1] = 1.0
        for j in range(self.n_inputs):
            vector[j] = numbers[j]
