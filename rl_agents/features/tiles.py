"""Tile coding (Section 9.5.4)."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from rl_agents.core import checks, observations
from rl_agents.core.encoders import MAX_WEIGHTS
from rl_agents.core.features import Features
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.structs import Floats, Integers, compiled

MAX_TILINGS = 4096


class TileCoding(Features):
    """Shifted grids over a space, with one active tile in each.

    Tiling i is shifted by i * (1, 3, 5, ...) / n_tilings of a tile, as the book recommends. Each
    tile has a weight of its own: nothing is hashed. Numbers outside the space are clipped to it.

    Args:
        space: The bounds to cover. Pass a narrower Box where the env's own is unbounded.
        n_tilings: The number of grids. The book's step sizes are divided by this.
        n_tiles: How many tile widths span each dimension: one number, or one per dimension.
    """

    low: Floats
    high: Floats
    scale: Floats  # from a number to its position, in shifts of 1 / n_tilings of a tile
    shifts: Integers  # (dimensions, tilings)
    strides: Integers
    tiling_size: int

    def __init__(self, space: Space, n_tilings: int = 8, n_tiles: int | Sequence[int] = 8) -> None:
        self.space = space
        self.low, self.high = np.array(observations.bounds(space), float)
        self.n_inputs = len(self.low)
        # Gymnasium often writes "unbounded" as the largest float32.
        if len(unbounded := np.flatnonzero(np.maximum(-self.low, self.high) > 1e30)):
            raise ValueError(
                f"dimensions {unbounded.tolist()} of the space are unbounded: "
                "give TileCoding a Box with the bounds to cover"
            )
        self.n_tilings = self.n_active = checks.count("n_tilings", n_tilings, 1, MAX_TILINGS)
        given: Any = n_tiles if np.ndim(n_tiles) else [n_tiles] * self.n_inputs
        self.n_tiles = [checks.count("n_tiles", n, 1) for n in given]
        if len(self.n_tiles) != self.n_inputs:
            raise ValueError(f"n_tiles needs one number, or {self.n_inputs}, not {n_tiles}")
        sizes = [n + 1 for n in self.n_tiles]  # a shifted grid needs one more tile
        if self.n_tilings * math.prod(sizes) > MAX_WEIGHTS:
            raise ValueError(f"these tilings have more than the limit of {MAX_WEIGHTS:,} tiles")
        self.tiling_size = math.prod(sizes)
        self.n_features = self.n_tilings * self.tiling_size
        self.strides = self.tiling_size // np.cumprod(sizes)
        widths = np.where(self.high - self.low > 1e-200, self.high - self.low, np.inf)
        self.scale = np.array(self.n_tiles) * self.n_tilings / widths
        odd_numbers = 2 * np.arange(self.n_inputs) + 1
        self.shifts = np.outer(odd_numbers, np.arange(self.n_tilings)) % self.n_tilings

    def __repr__(self) -> str:
        return f"TileCoding({self.space}, n_tilings={self.n_tilings}, n_tiles={self.n_tiles})"

    def arguments(self) -> dict[str, Any]:
        return {"space": self.space, "n_tilings": self.n_tilings, "n_tiles": self.n_tiles}

    @compiled
    def fill(self, numbers: Numbers, active: Integers) -> None:
        n_tilings = self.n_active
        for i in range(n_tilings):
            active[i] = i * self.tiling_size
        for j in range(self.n_inputs):
            clipped = min(max(numbers[j], self.low[j]), self.high[j])
            tile, within = divmod(int((clipped - self.low[j]) * self.scale[j]), n_tilings)
            stride = self.strides[j]
            for i in range(n_tilings):
                active[i] += (tile + (within + self.shifts[j, i] >= n_tilings)) * stride
