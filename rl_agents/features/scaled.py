"""The base of features that are laid over a range of each number of the observation."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_agents.core import checks, observations
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.parts.features import Features

MAX_DENSE_FEATURES = 1_000_000  # a step visits every one
PerDimension = int | Sequence[int]


class ScaledFeatures(Features):
    """Covers the bounds of `space`, and clips what lies outside them."""

    low: Floats
    high: Floats
    widths: Floats  # infinite where the bounds meet, so that every position is 0

    def __init__(self, space: Space) -> None:
        self.space = space
        self.low, self.high = np.array(observations.bounds(space), float)
        self.n_inputs = len(self.low)
        if len(unbounded := np.flatnonzero(~is_bounded(self.low, self.high))):
            raise ValueError(
                f"dimensions {unbounded.tolist()} of the space are unbounded: "
                f"give {type(self).__name__} a Box with the bounds to cover"
            )
        self.widths = np.where(self.high - self.low > 1e-200, self.high - self.low, np.inf)

    def _per_dimension(self, name: str, value: Any) -> list[Any]:
        given = list(value) if checks.as_array(name, value).ndim else [value] * self.n_inputs
        if len(given) != self.n_inputs:
            raise ValueError(f"{name} needs one number, or {self.n_inputs}, not {value}")
        return given

    def _counts(self, name: str, value: Any) -> list[int]:
        return [checks.count(name, n, 1) for n in self._per_dimension(name, value)]

    def _size(self, sizes: Sequence[int], limit: int, remedy: str = "") -> int:
        """The number of points of a grid, which must not pass the limit."""
        size = 1
        for factor in sizes:
            if (size := size * factor) > limit:
                raise ValueError(
                    f"this {type(self).__name__} would have about "
                    f"10^{sum(map(math.log10, sizes)):.1f} features, which is past the limit of "
                    f"{limit:,}{remedy}"
                )
        return size

    @compiled
    def _offset(self, numbers: Numbers, j: int) -> float:
        return min(max(numbers[j], self.low[j]), self.high[j]) - self.low[j]

    @compiled
    def _position(self, numbers: Numbers, j: int) -> float:
        """The jth number, from 0 at its lower bound to 1 at its upper."""
        return self._offset(numbers, j) / self.widths[j]


def is_bounded(low: Floats, high: Floats) -> Any:
    """Gymnasium often writes "unbounded" as the largest float32."""
    return np.maximum(-low, high) <= 1e30


def strides_of(sizes: Sequence[int]) -> Any:
    """What a step along each dimension adds to a grid point's index. The last is the fastest."""
    return math.prod(sizes) // np.cumprod(sizes)


def grid_points(sizes: Sequence[int]) -> Any:
    """The coordinates of every point of a grid, as (points, dimensions)."""
    return np.arange(math.prod(sizes))[:, None] // strides_of(sizes) % sizes
