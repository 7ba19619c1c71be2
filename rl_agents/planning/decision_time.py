"""The base of agents that plan from the current state, to choose one action (Section 8.8)."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.core import envs
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.guarded import live_array
from rl_agents.core.learner import NONE, SCRATCH
from rl_agents.core.observations import Numbers
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.parts.values import StateValues, Uniform
from rl_agents.planning.background import tabular_env
from rl_agents.planning.known_model import GivenModel


class LeafValues(StateValues):
    """State values that a model's expected update can read as it reads action values."""

    @compiled
    def max(self, state: int) -> float:
        return self.weights[state, 0]


class DecisionTimePlanner(GivenModel):
    """A subclass writes `_search`. It needs no learning: `predict` plans as well.

    Args:
        initial_values: What the states are worth at which a search stops short: a number, or one
            per state.
        model: Anything that `solve` takes. By default the env's own.

    The other arguments are `Agent`'s.
    """

    saved = ["v", "_search_seed"]
    v: LeafValues
    scores: Floats  # the value of each action, as the last search found it
    search_rng: Rng  # seeded before every search
    _search_seed: int  # of the searches that must give the same answer every time
    _round: int  # shifts that seed

    def __init__(
        self,
        env: envs.Env | str,
        *,
        initial_values: ArrayLike | Uniform = 0.0,
        model: Any = None,
        gamma: float | None = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(tabular_env(self, env), gamma=gamma, seed=seed)
        self._take_model(model)
        self.v = LeafValues(self.encoder, initial_values, self.rng)
        self.scores, self.search_rng = np.zeros(self._n_actions), Rng()
        self.values[self.model.terminal[: len(self.values)]] = 0
        self._search_seed = self.rng.below(2**32)

    @live_array
    def weights(self) -> Floats:
        return self.v.array

    @live_array
    def values(self) -> Floats:
        """The live value of every state."""
        return self.v.array

    def action_values(self, observation: Any) -> Floats:
        """What a search finds for each action, from one observation or each of a batch.

        An action that is illegal or was never tried gets minus infinity.
        """
        batch, is_batch = self._given.batch(observation)
        values = np.empty((len(batch), self._n_actions))
        for numbers, row in zip(batch, values, strict=True):
            self.call("_search_given", numbers.copy())
            row[:] = self.scores
        return values if is_batch else values[0]

    @compiled
    def _search(self, state: int) -> None:
        """Fill `scores`, and draw only from `search_rng`."""

    @compiled
    def _rank(self, action: int) -> float:
        return self.scores[action]

    @compiled
    def _search_repeatably(self, state: int) -> None:
        self.search_rng.seed(state + ((self._search_seed + self._round) << 28))
        self._search(state)

    @compiled
    def _search_given(self, numbers: Numbers) -> None:
        self._search_repeatably(self._encode(numbers, SCRATCH))

    @compiled
    def _act(self, state: int) -> int:
        self.search_rng.branch_from(self.rng)
        self._search(state)
        return self._highest(state, True)

    @compiled
    def _best(self, state: int) -> int:
        self._search_repeatably(state)
        return self._highest(state, False)

    @compiled
    def _highest(self, state: int, random_ties: bool) -> int:
        choice, best, n_tied = NONE, -math.inf, 0
        for action in range(self._n_actions):
            if self.encoder.allows(state, action):
                rank = self._rank(action)
                if rank > best or choice == NONE:
                    choice, best, n_tied = action, rank, 1
                elif rank == best and random_ties:
                    n_tied += 1
                    choice = action if self.rng.below(n_tied) == 0 else choice
        return choice

    @compiled
    def _start_run(self) -> None:
        self.v.randomize()
        for state in range(len(self.v.weights)):
            if self.model.terminal[state]:
                self.v.weights[state, 0] = 0.0
        self._search_seed = self.rng.below(2**32)
