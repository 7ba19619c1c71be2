"""A game's rules as tables."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from rl_agents.core import observations
from rl_agents.core.compiling.structs import Flags, Floats, Integers
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.storage.plain import Setting


@dataclass(frozen=True, eq=False)
class Game(Setting):
    """Positions are numbered, as their observations are if those are `Discrete`.

    Player 0 opens. Every action of a finished position, and every illegal one, leads nowhere new.
    """

    observation_space: Space
    action_space: Discrete
    start: int
    observations: Numbers  # (positions, numbers), as the player to move sees them
    movers: Integers  # (positions,)
    over: Flags  # (positions,)
    payoffs: Floats  # (positions, players), once it is over
    worth: Floats  # (positions,): player 0's lead in payoff, after perfect play
    legal: Flags  # (positions, actions)
    successors: Integers  # (positions, actions)
    afterstates: Integers  # as `successors`, but the env may give several positions one number

    def __post_init__(self) -> None:
        """Kernels trust these arrays, which may have come from a file."""
        n, pairs = len(self.over), (len(self.over), self.action_space.n)
        indices = ((self.successors, n), (self.afterstates, n), (self.movers, 2))
        if not (
            self.legal.shape == self.successors.shape == self.afterstates.shape == pairs
            and (self.movers.shape, self.payoffs.shape) == ((n,), (n, 2))
            and all(0 <= array.min() <= array.max() < limit for array, limit in indices)
        ):
            raise ValueError("the game's tables do not fit each other")

    def __deepcopy__(self, memo: dict[int, Any]) -> Game:
        return self

    @property
    def sides(self) -> Floats:
        """1 where player 0 moves, and -1 where player 1 does."""
        return 1.0 - 2.0 * self.movers

    @cached_property
    def best_moves(self) -> Flags:
        return self.legal & (self.worth[self.successors] == self.worth[:, None])

    def position(self, observation: Any) -> Any:
        """The number of the position that an observation shows, or of each of a batch."""
        numbers = observations.flatten(self.observation_space, observation)
        try:
            if numbers.ndim == 1:
                return self._numbers[numbers.tobytes()]
            return np.array([self._numbers[row.tobytes()] for row in numbers], np.int64)
        except KeyError:
            raise ValueError(
                f"observation {observation!r:.200} is not one that a player to move can have"
            ) from None

    def is_like(self, other: Game) -> bool:
        names = ("observations", "payoffs", "successors", "afterstates")
        return all(np.array_equal(getattr(self, name), getattr(other, name)) for name in names)

    @cached_property
    def _numbers(self) -> dict[bytes, int]:
        return {row.tobytes(): position for position, row in enumerate(self.observations)}
