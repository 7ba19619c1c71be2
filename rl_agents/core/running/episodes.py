"""The log of finished episodes."""

import numpy as np

from rl_agents.core.compiling.structs import Floats, Integers, Struct, compiled


class EpisodeLog(Struct):
    """Compiled code cannot grow an array, so Python makes room before each episode."""

    enabled: bool
    size: int
    returns: Floats
    lengths: Integers

    def __init__(self) -> None:
        self.enabled = True
        self.returns, self.lengths = np.zeros(256), np.zeros(256, np.int64)

    @compiled
    def is_full(self) -> bool:
        return self.size == len(self.returns)

    @compiled
    def append(self, episode_return: float, length: int) -> None:
        if self.enabled and not self.is_full():
            self.returns[self.size], self.lengths[self.size] = episode_return, length
            self.size += 1

    def make_room(self) -> None:
        if self.is_full():
            self.fill(self.returns, self.lengths)

    def fill(self, returns: Floats, lengths: Integers) -> None:
        """Hold these episodes, and as many again."""
        if returns.ndim != 1 or returns.shape != lengths.shape:
            raise ValueError("the episodes' returns and lengths do not match")
        self.size = size = len(returns)
        self.returns, self.lengths = np.empty(2 * size + 256), np.empty(2 * size + 256, np.int64)
        self.returns[:size], self.lengths[:size] = returns, lengths

    def episodes(self) -> tuple[Floats, Integers]:
        returns, lengths = self.returns[: self.size], self.lengths[: self.size]
        returns.flags.writeable = lengths.flags.writeable = False
        return returns, lengths
