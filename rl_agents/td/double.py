"""Double learning (Section 6.7): one estimate picks the next action, and the other values it."""

from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.encoders import Encoder
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.core.parts.values import ActionValues
from rl_agents.td.control import TDControlAgent


class Half(ActionValues):
    """Reads one of the two estimates, whose columns begin at `offset`."""

    offset: int

    def __init__(self, encoder: Encoder) -> None:
        self.encoder, self.weights = encoder, np.empty((0, 0))

    @compiled
    def width(self) -> int:
        return self.weights.shape[1] >> 1

    @compiled
    def __getitem__(self, pair: tuple[int, int]) -> float:
        return self.encoder.dot(self.weights, pair[0], self.offset + pair[1])


class DoubleValues(ActionValues):
    """Reads as the mean of two estimates. Updates go to `first`, which `toss` picks."""

    first: Half
    second: Half

    def __init__(self, encoder: Encoder, n_actions: int, initial: Any, rng: Rng) -> None:
        if checks.as_array("initial_values", initial).shape == (encoder.n_features, n_actions):
            initial = np.stack([initial, initial], axis=1)
        self.first, self.second = Half(encoder), Half(encoder)
        super().__init__(encoder, 2 * n_actions, initial, rng)
        self.first.weights = self.second.weights = self.weights

    @property
    def array(self) -> Floats:
        return self.weights.reshape(len(self.weights), 2, -1)

    def table(self) -> Floats:
        return self.array.mean(axis=1)

    def set_table(self, values: Floats) -> None:
        self.array[:] = values[:, None]

    @compiled
    def toss(self, rng: Rng) -> None:
        self.first.offset = rng.below(2) * self.width()
        self.second.offset = self.width() - self.first.offset

    @compiled
    def width(self) -> int:
        return self.weights.shape[1] >> 1

    @compiled
    def __getitem__(self, pair: tuple[int, int]) -> float:
        one = self.encoder.dot(self.weights, pair[0], pair[1])
        return (one + self.encoder.dot(self.weights, pair[0], self.width() + pair[1])) / 2

    @compiled
    def cell(self, state: int, action: int) -> tuple[int, int]:
        return state, self.first.offset + action

    @compiled
    def error(self, state: int, action: int, target: float) -> float:
        return target - self.first[state, action]


class DoubleAgent(TDControlAgent):
    """Acts on the mean of two estimates, and at each step updates one, by the toss of a coin.

    `q_values` is that mean. The two are `weights[:, 0]` and `weights[:, 1]`.
    """

    q: DoubleValues

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        initial_values: Any = 0.0,
        **options: Any,
    ) -> None:
        for name in {"n_steps", "afterstates", "action_features"} & set(options):
            raise TypeError(f"{type(self).__name__} takes no {name}")
        super().__init__(env, learning_rate, epsilon, **options)
        self.q = DoubleValues(self.encoder, self._n_actions, initial_values, self.rng)
        self._set_values(self.q, learning_rate)

    def _next_value(self, q1: Half, q2: Half, next_state: int) -> float:
        """The value of the next state, for an update of `q1`."""
        raise NotImplementedError

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self.q.toss(self.rng)
        target = reward
        if not terminated:
            target += self.gamma * self._next_value(self.q.first, self.q.second, next_state)
        self._move_towards(state, action, target)


class DoubleQLearning(DoubleAgent):
    """Q-learning without the maximization bias (Equation 6.10)."""

    @compiled
    def _next_value(self, q1: Half, q2: Half, next_state: int) -> float:
        return q2[next_state, q1.argmax(next_state, self.rng)]


class DoubleSarsa(DoubleAgent):
    """Values the action that it takes next by the other estimate."""

    @compiled
    def _next_value(self, q1: Half, q2: Half, next_state: int) -> float:
        return q2[next_state, self._commit(next_state)]


class DoubleExpectedSarsa(DoubleAgent):
    """The target policy of one estimate weighs the values of the other (Exercise 6.13)."""

    takes_target_policy = True

    @compiled
    def _next_value(self, q1: Half, q2: Half, next_state: int) -> float:
        return self.target_policy.cross_expectation(q1, q2, next_state)
