"""Dyna-Q and Dyna-Q+ (Sections 8.2 and 8.3)."""

import math
from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats, Integers, Struct, compiled
from rl_agents.core.learner import NONE
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.core.parts.values import ActionValues
from rl_agents.planning.background import ModelLearner


class TriedPairs(Struct):
    """The states that have been acted in, and the actions taken there."""

    saved = ["n_states", "states", "n_actions", "actions"]
    n_states: int
    states: Integers
    n_actions: Integers
    actions: Integers

    def __init__(self, n_states: int, n_actions: int) -> None:
        self.states, self.n_actions = np.zeros(n_states, np.int64), np.zeros(n_states, np.int64)
        self.actions = np.zeros((n_states, n_actions), np.int64)

    def index_limits(self) -> dict[str, int]:
        states, actions = self.actions.shape
        counts = {"n_states": states + 1, "n_actions": actions + 1}
        return counts | {"states": states, "actions": actions}

    @compiled
    def add(self, state: int, action: int) -> None:
        if not self.n_actions[state]:
            self.states[self.n_states] = state
            self.n_states += 1
        self.actions[state, self.n_actions[state]] = action
        self.n_actions[state] += 1

    @compiled
    def any_state(self, rng: Rng) -> int:
        return self.states[rng.below(self.n_states)]

    @compiled
    def any_action(self, state: int, rng: Rng) -> int:
        return self.actions[state, rng.below(self.n_actions[state])]


class ValuesWithBonus(ActionValues):
    """Q(s, a) + kappa sqrt(tau), where tau counts the real steps since the pair was last tried."""

    saved = ["now", "tried_at"]
    kappa: float
    now: int
    tried_at: Floats

    def __init__(self, q: ActionValues, kappa: float) -> None:
        self.encoder, self.weights, self.rng = q.encoder, q.weights, q.rng
        self.kappa, self.tried_at = kappa, np.zeros(q.weights.shape)

    def saved_parts(self, prefix: str = "") -> Any:
        return [(prefix + name, self, name) for name in self.saved]  # the weights are `q`'s

    @compiled
    def note(self, state: int, action: int) -> None:
        self.now += 1
        self.tried_at[state, action] = self.now

    @compiled
    def bonus(self, state: int, action: int) -> float:
        return self.kappa * math.sqrt(self.now - self.tried_at[state, action])

    @compiled
    def __getitem__(self, pair: tuple[int, int]) -> float:
        return self.weights[pair[0], pair[1]] + self.bonus(pair[0], pair[1])


class DynaQ(ModelLearner):
    """Q-learning from each real step, then from steps that a learned model simulates.

    Args:
        planning_steps: Simulated steps per real one, the book's n.
        model: `"counts"` keeps how often each outcome came, and its mean reward (Exercise 8.5).
            `"last"` keeps only the latest, as in the book's box, for deterministic problems.
        forgetting: The share of a pair's counts that each new try drops, for a changing world.
        expected_updates: Plan with the mean over a pair's outcomes. False samples one, which is
            cheaper but noisy. On a deterministic problem they are the same.
        bonus: The kappa of Dyna-Q+.
        bonus_in: `"planning"` adds the bonus to simulated rewards, and plans untried actions as
            staying put at reward 0. `"actions"` adds it only to choose actions (Exercise 8.4).

    The other arguments are `ActionValueAgent`'s.
    """

    saved = ["tried", "hopeful"]
    tried: TriedPairs
    hopeful: ValuesWithBonus
    _expected_updates: bool
    _plans_with_bonus: bool
    _acts_with_bonus: bool

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        planning_steps: int = 10,
        model: str = "counts",
        forgetting: float | None = None,
        expected_updates: bool = True,
        bonus: float = 0.0,
        bonus_in: str = "planning",
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, epsilon, planning_steps=planning_steps, **options)
        self._learn_model(model, forgetting)
        self._expected_updates = checks.flag("expected_updates", expected_updates)
        kappa = checks.number("bonus", bonus, 0, 1e100)
        checks.choice("bonus_in", bonus_in, ("planning", "actions"))
        in_actions = bonus_in == "actions"
        if in_actions and not kappa:
            raise ValueError('bonus_in="actions" needs a bonus= above 0')
        self._acts_with_bonus, self._plans_with_bonus = in_actions, kappa > 0 and not in_actions
        self._scale += kappa
        self.tried = TriedPairs(*self.q.weights.shape)
        self.hopeful = ValuesWithBonus(self.q, kappa)

    @compiled
    def _act(self, state: int) -> int:
        if self._acts_with_bonus:
            return self.policy.choose(self.hopeful, state, self.rng)
        return self.policy.choose(self.q, state, self.rng)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        target = reward if terminated else reward + self.gamma * self.q.max(next_state)
        self._move_towards(target, state, action)
        is_new = self.model.latest[state, action] == NONE
        if self._record(state, action, reward, next_state, terminated) and is_new:
            self.tried.add(state, action)
        self.hopeful.note(state, action)
        for _ in range(self._planning_steps):
            state = self.tried.any_state(self.planning_rng)
            if self._plans_with_bonus:
                action = self.encoder.random_action(state, self.planning_rng)
                bonus = self.hopeful.bonus(state, action)
            else:
                action, bonus = self.tried.any_action(state, self.planning_rng), 0.0
            self._move_towards(self._simulated_target(state, action) + bonus, state, action)

    @compiled
    def _simulated_target(self, state: int, action: int) -> float:
        if self.model.latest[state, action] == NONE:
            return self.gamma * self.q.max(state)
        if self._expected_updates:
            return self.model.expected_target(state, action, self.q, self.gamma)
        outcome = self.model.sample(state, action, self.planning_rng)
        return self.model.target(outcome, self.q, self.gamma)
