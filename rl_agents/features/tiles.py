"""Tile coding (Section 9.5.4)."""

from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Fixed, Floats, Integers, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.parts.encoders import MAX_WEIGHTS
from rl_agents.core.parts.randomness import Rng
from rl_agents.features.scaled import PerDimension, ScaledFeatures, strides_of

MAX_TILINGS = 4096
_MAX_HASHED_TILES = 2**30  # along all dimensions together, so that a key fits 63 bits
_WORD = 2**32 - 1


class TileCoding(ScaledFeatures):
    """Shifted grids over a space, with one active tile in each.

    Tiling i is shifted by i * (1, 3, 5, ...) / n_tilings of a tile, as the book recommends.

    Args:
        space: The bounds to cover. Pass a narrower Box where the env's own is unbounded.
        n_tilings: The number of grids. The book's step sizes are divided by this.
        n_tiles: How many tile widths span each dimension: one number, or one per dimension.
        hash_size: Hash the tiles onto at most this many features, in place of one each. Every
            tiling has an equal share of them, so the active ones never collide with each other.
    """

    scale: Floats  # from a number to its position, in shifts of 1 / n_tilings of a tile
    strides: Integers
    tiling_size: int
    is_hashed: Fixed

    def __init__(
        self,
        space: Space,
        n_tilings: int = 8,
        n_tiles: PerDimension = 8,
        hash_size: int | None = None,
    ) -> None:
        super().__init__(space)
        self.n_tilings = self.n_active = checks.count("n_tilings", n_tilings, 1, MAX_TILINGS)
        self.n_tiles = self._counts("n_tiles", n_tiles)
        self.hash_size, self.is_hashed = hash_size, int(hash_size is not None)
        if hash_size is None:
            sizes = [n + 1 for n in self.n_tiles]  # a shifted grid needs one more tile
            size = self._size([self.n_tilings, *sizes], MAX_WEIGHTS, ": pass hash_size=")
            self.strides = strides_of(sizes)
        else:
            size = checks.count("hash_size", hash_size, self.n_tilings, MAX_WEIGHTS)
            checks.count("the sum of n_tiles", sum(self.n_tiles), 1, _MAX_HASHED_TILES)
            rng = Rng()  # always the same draws, on which saved agents depend
            self.strides = np.array([rng.bits() & _WORD | 1 for _ in self.n_tiles])
        self.tiling_size = size // self.n_tilings
        self.n_features = self.n_tilings * self.tiling_size
        self.scale = np.array(self.n_tiles) * self.n_tilings / self.widths

    def arguments(self) -> dict[str, Any]:
        arguments = {"space": self.space, "n_tilings": self.n_tilings, "n_tiles": self.n_tiles}
        return arguments | ({"hash_size": self.hash_size} if self.is_hashed else {})

    @compiled
    def fill(self, numbers: Numbers, active: Integers) -> None:
        n_tilings = self.n_active
        for i in range(n_tilings):
            active[i] = i * self.tiling_size
        for j in range(self.n_inputs):
            position = int(self._offset(numbers, j) * self.scale[j])
            tile, within = divmod(max(position, 0), n_tilings)  # quicker if known not to be < 0
            stride = self.strides[j]
            for i in range(n_tilings):
                shift = (2 * j + 1) * i % n_tilings
                active[i] += tile * stride + (stride if within + shift >= n_tilings else 0)
        if self.is_hashed:
            for i in range(n_tilings):
                active[i] = i * self.tiling_size + (self._mix(active[i]) * self.tiling_size >> 32)

    @compiled
    def _mix(self, key: int) -> int:
        """32 bits, each of which depends on all the key's lowest 32."""
        key &= _WORD
        key = (key ^ key >> 16) * 0x45D9F3B & _WORD
        return (key ^ key >> 16) * 0x45D9F3B & _WORD
