"""Truncated TD(lambda) and forward Sarsa(lambda) (Sections 12.3 and 12.7)."""

from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats, Integers, Struct, compiled
from rl_agents.core.parts.schedules import Schedule
from rl_agents.traces.general import GeneralControl, GeneralPrediction, LambdaReturns

MAX_N_STEPS = 1_000_000


class Waiting(Struct):
    """The steps that await their update, and their returns at a cost that does not grow with n.

    A step turns the return G that follows it into `sum + weight * G`. Each of the `n_old` oldest
    holds that map up to the last of them, and the steps since are composed into one.
    """

    saved = [
        *("first", "length", "n_old", "new_sum", "new_weight", "last_value"),
        *("states", "actions", "sums", "weights"),
    ]
    first: int
    length: int
    n_old: int
    new_sum: float
    new_weight: float
    last_value: float  # the estimate that stands for the return after the newest step
    states: Integers
    actions: Integers
    sums: Floats
    weights: Floats

    def __init__(self, n_steps: int, n_states: int, n_actions: int) -> None:
        self.states, self.actions = np.zeros(n_steps, np.int64), np.zeros(n_steps, np.int64)
        self.sums, self.weights, self.new_weight = np.zeros(n_steps), np.zeros(n_steps), 1.0
        self._limits = {"states": n_states, "actions": n_actions}

    def index_limits(self) -> dict[str, int]:
        return self._limits | dict.fromkeys(("first", "length", "n_old"), len(self.sums))

    @compiled
    def push(self, state: int, action: int, total: float, weight: float, last_value: float) -> None:
        i = self._place(self.length)
        self.states[i], self.actions[i] = state, action
        self.sums[i], self.weights[i] = total, weight
        self.new_sum += self.new_weight * total
        self.new_weight *= weight
        self.last_value = last_value
        self.length += 1

    @compiled
    def pop(self) -> tuple[int, int, float]:
        """The oldest step's state, action and truncated lambda-return."""
        if not self.n_old:
            for age in range(self.length - 2, -1, -1):
                i, following = self._place(age), self._place(age + 1)
                self.sums[i] += self.weights[i] * self.sums[following]
                self.weights[i] *= self.weights[following]
            self.n_old, self.new_sum, self.new_weight = self.length, 0.0, 1.0
        i = self.first
        self.first, self.length, self.n_old = self._place(1), self.length - 1, self.n_old - 1
        rest = self.new_sum + self.new_weight * self.last_value
        return self.states[i], self.actions[i], self.sums[i] + self.weights[i] * rest

    @compiled
    def is_full(self) -> bool:
        return self.length == len(self.sums)

    @compiled
    def _place(self, age: int) -> int:
        place = self.first + age
        return place if place < len(self.sums) else place - len(self.sums)


class Truncated(LambdaReturns):
    """Updates each step `n_steps` later, towards its truncated lambda-return (Equation 12.10)."""

    saved = ["_waiting"]
    _waiting: Waiting

    def _keep_steps(self, n_steps: int) -> None:
        self._waiting = Waiting(n_steps, *self.encoder.masks.shape)

    def _next_value(self, next_state: int) -> float:
        raise NotImplementedError

    def _learn(self, state: int, action: int, target: float) -> None:
        raise NotImplementedError

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        gamma, decay = self._next_gamma(terminated), self._next_lambda()
        next_value = 0.0 if terminated else self._next_value(next_state)
        total = self._signal(reward) + gamma * (1 - decay) * next_value
        self._waiting.push(state, action, total, gamma * decay, next_value)
        if self._waiting.is_full():
            self._learn_oldest()

    @compiled
    def _end_episode(self, last_state: int, terminated: bool) -> None:
        while self._waiting.length > 0:
            self._learn_oldest()

    @compiled
    def _learn_oldest(self) -> None:
        state, action, target = self._waiting.pop()
        self._learn(state, action, target)


class TruncatedTDLambda(Truncated, GeneralPrediction):
    """n-step TD whose target mixes the returns of all lengths up to `n_steps`."""

    is_on_policy = True

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        n_steps: int = 20,
        trace_decay: Any = 0.9,
        **options: Any,
    ) -> None:
        n_steps = checks.count("n_steps", n_steps, 1, MAX_N_STEPS)
        super().__init__(env, learning_rate, history=n_steps + 1, **options)
        self._set_lambda(trace_decay, learning_rate)
        self._keep_steps(n_steps)

    @compiled
    def _next_value(self, next_state: int) -> float:
        return self.v[next_state]

    @compiled
    def _learn(self, state: int, action: int, target: float) -> None:
        self.v.add(state, self.alpha.value * (target - self.v[state]))


class ForwardSarsaLambda(Truncated, GeneralControl):
    """The same rule for action values."""

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        epsilon: float | Schedule | None = None,
        *,
        n_steps: int = 20,
        trace_decay: Any = 0.9,
        **options: Any,
    ) -> None:
        n_steps = checks.count("n_steps", n_steps, 1, MAX_N_STEPS)
        super().__init__(env, learning_rate, epsilon, history=n_steps + 1, **options)
        self._set_lambda(trace_decay, learning_rate)
        self._keep_steps(n_steps)

    @compiled
    def _next_value(self, next_state: int) -> float:
        return self.q[next_state, self._commit(next_state)]

    @compiled
    def _learn(self, state: int, action: int, target: float) -> None:
        self.q.add(state, action, self.alpha.value * (target - self.q[state, action]))
