"""Heuristic search (Section 8.9)."""

import math
from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Flags, Floats, Integers, compiled
from rl_agents.planning.decision_time import DecisionTimePlanner, LeafValues

MAX_DEPTH = 100_000


class HeuristicSearch(DecisionTimePlanner):
    """Looks `depth` steps ahead by expected updates, with `initial_values` at the leaves.

    A state that several branches reach is backed up once per level, so the cost is at most `depth`
    sweeps over the states within reach. The other arguments are `DecisionTimePlanner`'s.
    """

    _depth: int
    _reached: Integers  # the states within reach, nearest first
    _n_within: Integers  # how many of them lie within each number of steps
    _is_reached: Flags
    _backed_up: LeafValues
    _level: Floats

    def __init__(self, env: envs.Env | str, depth: int = 3, **options: Any) -> None:
        super().__init__(env, **options)
        self._depth, n_states = checks.count("depth", depth, 1, MAX_DEPTH), len(self.values)
        self._reached, self._is_reached = np.zeros(n_states, np.int64), np.zeros(n_states, bool)
        self._n_within, self._level = np.zeros(self._depth + 1, np.int64), np.zeros(n_states)
        self._backed_up = LeafValues(self.encoder, 0.0, self.rng)

    @compiled
    def _search(self, state: int) -> None:
        self._look_ahead(state)

    @compiled
    def _look_ahead(self, root: int) -> float:
        """Score the actions, and return the best score."""
        if self._depth == 1:
            return self._back_up(root, self.v)
        self._find_reachable(root)
        reached, values = self._reached, self._backed_up.weights
        for i in range(self._n_within[self._depth]):
            values[reached[i], 0], self._is_reached[reached[i]] = self.v[reached[i]], False
        for steps in range(self._depth - 1, -1, -1):  # the root comes last, and alone
            for i in range(self._n_within[steps]):
                self._level[i] = self._back_up(reached[i], self._backed_up)
            for i in range(self._n_within[steps]):
                values[reached[i], 0] = self._level[i]
        return values[root, 0]

    @compiled
    def _back_up(self, state: int, values: LeafValues) -> float:
        best = -math.inf
        for action in range(self._n_actions):
            score = -math.inf
            if self.encoder.allows(state, action):
                score = self.model.expected_target(state, action, values, self.gamma)
            self.scores[action], best = score, max(best, score)
        return best

    @compiled
    def _find_reachable(self, root: int) -> None:
        model, n_expanded, n_reached = self.model, 0, 1
        self._reached[0], self._is_reached[root], self._n_within[0] = root, True, 1
        for steps in range(self._depth):
            for i in range(n_expanded, self._n_within[steps]):
                for action in range(self._n_actions):
                    row = model.rows[self._reached[i], action]
                    for outcome in range(model.starts[row], model.starts[row + 1]):
                        state = model.next_states[outcome]
                        if not (model.terminal[state] or self._is_reached[state]):
                            self._reached[n_reached], self._is_reached[state] = state, True
                            n_reached += 1
            n_expanded, self._n_within[steps + 1] = self._n_within[steps], n_reached
