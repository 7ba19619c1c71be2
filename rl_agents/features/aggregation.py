"""State aggregation (Section 9.3)."""

import math
from typing import Any

import numpy as np

from rl_agents.core import observations
from rl_agents.core.compiling.structs import Integers, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.parts.encoders import MAX_WEIGHTS
from rl_agents.features.scaled import PerDimension, ScaledFeatures


class StateAggregation(ScaledFeatures):
    """Equal groups of neighbouring observations, each with one weight.

    Args:
        space: The range to divide. For Example 9.1 it is `Discrete(1000, start=1)`.
        n_groups: How many groups span each dimension: one number, or one per dimension.
    """

    n_groups: Integers

    def __init__(self, space: Space, n_groups: PerDimension = 10) -> None:
        super().__init__(space)
        counts = self._counts("n_groups", n_groups)
        self.n_features, self.n_active = self._size(counts, MAX_WEIGHTS), 1
        self.n_groups = np.array(counts)
        leaves = list(observations.leaves(space))
        is_whole = [leaf.dtype.kind != "f" for leaf in leaves]
        # The whole numbers from 1 to 1000 fill a width of 1000, not 999.
        self.widths += np.repeat(is_whole, [math.prod(leaf.shape) for leaf in leaves])

    def arguments(self) -> dict[str, Any]:
        return {"space": self.space, "n_groups": self.n_groups.tolist()}

    @compiled
    def fill(self, numbers: Numbers, active: Integers) -> None:
        group = 0
        for j in range(self.n_inputs):
            count = self.n_groups[j]
            place = int(self._offset(numbers, j) * count / self.widths[j])
            group = group * count + min(place, count - 1)
        active[0] = group
