"""Rollout algorithms (Section 8.10)."""

import math
from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.given import GivenPolicy, make_given
from rl_agents.planning.decision_time import DecisionTimePlanner

MAX_SIMULATIONS = 10_000_000
MAX_DEPTH = 10_000_000
_USUAL_DEPTH, _NEGLIGIBLE = 1000, 1e-4


class Rollout(DecisionTimePlanner):
    """Takes the action whose simulated returns have the highest mean, then forgets them.

    Args:
        n_simulations: How many returns to simulate for each action.
        rollout_policy: What a simulation follows after its first action, in any form that
            `policy_value` takes. By default the equiprobable policy.
        max_depth: The steps after which a simulation stops, at the `initial_values` of its state.
            By default 1000, or where the discount falls to 0.0001 if that is sooner.

    The other arguments are `DecisionTimePlanner`'s.
    """

    rollout_policy: GivenPolicy
    sides: Floats  # by state: 1, or in a game -1 where the second player moves
    _n_simulations: int
    _max_depth: int

    def __init__(
        self,
        env: envs.Env | str,
        n_simulations: int = 100,
        *,
        rollout_policy: Any = None,
        max_depth: int | None = None,
        **options: Any,
    ) -> None:
        super().__init__(env, **options)
        self._n_simulations = checks.count("n_simulations", n_simulations, 1, MAX_SIMULATIONS)
        if max_depth is None:
            discounts = self.gamma ** np.arange(_USUAL_DEPTH)
            max_depth = int((discounts > _NEGLIGIBLE).sum())
        self._max_depth = checks.count("max_depth", max_depth, 1, MAX_DEPTH)
        self.rollout_policy = make_given(rollout_policy, self.env, self.encoder)
        if rollout_policy is not None:
            self._arguments["rollout_policy"] = self.rollout_policy.probabilities
        self.sides = np.ones(len(self.values))

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Any, Any]:
        """As `Agent`'s. A `deterministic` search's draws follow from the observation and `state`.

        Pass back the `state` that it returns. Otherwise each visit to a state repeats the same
        sampling error, which can loop for ever.
        """
        if not deterministic:
            return super().predict(observation, state, episode_start, False, action_masks)
        n_searches = 0 if state is None else checks.count("state", state)
        self._round = n_searches % 2**32
        try:
            return super().predict(observation, n_searches + 1, episode_start, True, action_masks)
        finally:
            self._round = 0

    @compiled
    def _search(self, state: int) -> None:
        for action in range(self._n_actions):
            self.scores[action] = -math.inf
            if self.encoder.allows(state, action):
                total = 0.0
                for _ in range(self._n_simulations):
                    next_state = self.model.sample(state, action, self.search_rng)
                    total += self._roll_out(next_state, self._max_depth - 1)
                later = self.sides[state] * self.gamma * total / self._n_simulations
                self.scores[action] = self.model.rewards[state, action] + later

    @compiled
    def _roll_out(self, state: int, n_steps: int) -> float:
        """A simulated return. In a game, it is the first player's."""
        model, rng, total, discount = self.model, self.search_rng, 0.0, 1.0
        while n_steps and not model.terminal[state]:
            if len(self.rollout_policy.probabilities):
                action = self.rollout_policy.choose(self.v, state, rng)
            else:
                action = self.encoder.random_action(state, rng)
            total += discount * self.sides[state] * model.rewards[state, action]
            state, discount = model.sample(state, action, rng), discount * self.gamma
            n_steps -= 1
        return total if model.terminal[state] else total + discount * self.v[state]
