"""Real-time dynamic programming (Section 8.7)."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.core import envs
from rl_agents.core.compiling.structs import Integers, compiled
from rl_agents.core.parts.values import Uniform
from rl_agents.planning.heuristic_search import HeuristicSearch


class RTDP(HeuristicSearch):
    """Acts greedily, and makes a value-iteration update of each state that it leaves.

    Args:
        initial_values: They must be optimistic, since nothing else explores. By default the least
            constant that the model proves to be so: 0 if no reward is positive.
        depth: How far each update and choice looks ahead.

    The other arguments are `DecisionTimePlanner`'s.

    Attributes:
        update_counts: How often each state has been updated.
    """

    saved = ["update_counts"]
    update_counts: Integers

    def __init__(
        self,
        env: envs.Env | str,
        *,
        initial_values: ArrayLike | Uniform | None = None,
        depth: int = 1,
        **options: Any,
    ) -> None:
        given = 0.0 if initial_values is None else initial_values
        super().__init__(env, depth, initial_values=given, **options)
        if initial_values is None:
            self.values[~self.model.terminal[: len(self.values)]] = self._upper_bound()
        self.update_counts = np.zeros(len(self.values), np.int64)

    @property
    def num_updates(self) -> int:
        return int(self.update_counts.sum())

    def _upper_bound(self) -> float:
        """The least B >= 0 with r(s, a) + gamma P(the episode goes on) B <= B for every pair."""
        model, pairs = self.model, tuple(self.model.pairs.T)
        ending = model.probabilities * model.terminal[model.next_states]
        p_end = np.add.reduceat(np.append(ending, 0), model.starts[:-1])[model.rows[pairs]]
        rewards = model.rewards[pairs]
        shrinkage = (1 - self.gamma + self.gamma * p_end)[rewards > 0]
        if not shrinkage.all():
            raise ValueError(
                "RTDP needs optimistic values, and undiscounted positive rewards give no bound: "
                "pass initial_values= at least as high as the best return"
            )
        return float((rewards[rewards > 0] / shrinkage).max(initial=0))

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self.v.weights[state, 0] = self._look_ahead(state)
        self.update_counts[state] += 1
