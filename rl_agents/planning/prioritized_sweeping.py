"""Prioritized sweeping (Section 8.4)."""

from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.learner import NONE
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.planning.background import MAX_PLANNING_STEPS, ModelLearner
from rl_agents.planning.queue import PriorityQueue


class PrioritizedSweeping(ModelLearner):
    """Updates the pairs whose values are furthest off, working back from each change.

    As in the book's box, a real step only queues its pair: all updates come from the model.

    Args:
        learning_rate: By default 1, since an expected update over counts has no noise to average
            out. With `model="last"`, 0.1.
        planning_steps: The most updates per real step, the book's n.
        threshold: A pair is queued if its value is off by more than this, the book's theta.
        model: `"counts"` or `"last"`, as for `DynaQ`.
        forgetting: As for `DynaQ`.

    The other arguments are `ActionValueAgent`'s.
    """

    saved = ["queue", "_targets"]
    queue: PriorityQueue
    _threshold: float
    _targets: Floats  # kept up for pairs with several outcomes, to spare summing over them

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        planning_steps: int = 10,
        threshold: float = 1e-10,
        model: str = "counts",
        forgetting: float | None = None,
        **options: Any,
    ) -> None:
        if learning_rate is None and model == "counts":
            learning_rate = 1.0
        checks.count("planning_steps", planning_steps, 1, MAX_PLANNING_STEPS)
        super().__init__(env, learning_rate, epsilon, planning_steps=planning_steps, **options)
        self._learn_model(model, forgetting)
        self._threshold = checks.number("threshold", threshold, 0)
        self.queue = PriorityQueue(self.q.weights.size)
        self._targets = np.zeros(self.q.weights.shape)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        if self._record(state, action, reward, next_state, terminated):
            self._consider(state, action, self._fresh_target(state, action))
        for _ in range(self._planning_steps):
            if not self.queue.size:
                break
            state, action = divmod(self.queue.pop(), self._n_actions)
            before = self.q.max(state)
            self._move_towards(self._fresh_target(state, action), state, action)
            self._consider_predecessors(state, before)

    @compiled
    def _consider_predecessors(self, state: int, before: float) -> None:
        model, value = self.model, self.q.max(state)
        outcome = model.into[state]
        while outcome != NONE:
            origin, action = model.states[outcome], model.actions[outcome]
            count, total = model.counts[outcome], model.totals[origin, action]
            if count == total:
                self._consider(origin, action, model.rewards[outcome] + self.gamma * value)
            elif count:
                self._targets[origin, action] += self.gamma * count / total * (value - before)
                self._consider(origin, action, self._targets[origin, action])
            outcome = model.also_into[outcome]

    @compiled
    def _consider(self, state: int, action: int, target: float) -> None:
        priority = abs(target - self.q[state, action])
        if priority > self._threshold:
            self.queue.insert(state * self._n_actions + action, priority)

    @compiled
    def _fresh_target(self, state: int, action: int) -> float:
        target = self.model.expected_target(state, action, self.q, self.gamma)
        self._targets[state, action] = target
        return target
