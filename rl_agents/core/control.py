"""The base of agents that learn action values and act epsilon-greedily on them."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.core import checks, envs
from rl_agents.core.agent import Agent
from rl_agents.core.encoders import Features
from rl_agents.core.exploration import EpsilonGreedy
from rl_agents.core.learner import SCRATCH
from rl_agents.core.observations import Numbers
from rl_agents.core.randomness import Rng
from rl_agents.core.schedules import Rate, Schedule
from rl_agents.core.structs import Floats, compiled
from rl_agents.core.values import ActionValues, Uniform


class ActionValueAgent(Agent):
    """A subclass writes `_update` in terms of `q`, `alpha`, `gamma` and `policy`.

    Args:
        learning_rate: The step size per weight, or a schedule. By default 0.1, shared among the
            active features: 0.1 / 8 with 8 tilings.
        epsilon: The probability of a random action, or a schedule.
        initial_values: Every pair's first value, a `Uniform` spread, or an array like `weights`.

    The other arguments are `Agent`'s.
    """

    saved = ("q",)
    settings = ("learning_rate", "epsilon")
    q: ActionValues
    alpha: Rate
    policy: EpsilonGreedy

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        epsilon: float | Schedule = 0.1,
        *,
        gamma: float | None = None,
        features: Features | None = None,
        initial_values: ArrayLike | Uniform = 0.0,
        seed: int | None = None,
        history: int = 2,
    ) -> None:
        super().__init__(env, gamma=gamma, features=features, seed=seed, history=history)
        if learning_rate is None:
            learning_rate = 0.1 / self.encoder.n_active
        self.alpha = Rate("learning_rate", learning_rate, positive=True)
        self.policy = EpsilonGreedy(Rate("epsilon", epsilon))
        self.q = ActionValues(self.encoder, self._n_actions, initial_values, self.rng)
        self._note_scale(self.q.weights)

    @property
    def learning_rate(self) -> float | Schedule:
        return self.alpha.setting

    @learning_rate.setter
    def learning_rate(self, setting: float | Schedule) -> None:
        self.alpha = Rate("learning_rate", setting, positive=True)
        self._follow_schedules()

    @property
    def epsilon(self) -> float | Schedule:
        return self.policy.epsilon.setting

    @epsilon.setter
    def epsilon(self, setting: float | Schedule) -> None:
        self.policy.epsilon = Rate("epsilon", setting)
        self._follow_schedules()

    @property
    def weights(self) -> Floats:
        return self.q.weights

    @property
    def q_values(self) -> Floats:
        """The live table, as (states, actions)."""
        if self.features is not None:
            raise AttributeError("with features there is no table: use action_values or weights")
        self._check_weights()
        return self.q.weights

    @q_values.setter
    def q_values(self, values: ArrayLike) -> None:
        self.q_values[:] = checks.array("q_values", values, self.q_values.shape)
        self._note_scale(self.q_values)

    def action_values(self, observation: Any) -> Floats:
        """The value of each action, for one observation or each of a batch."""
        self._check_weights()
        batch, is_batch = self._given.batch(observation)
        values = np.empty((len(batch), self._n_actions))
        self.call("_fill_values", batch, values)
        return values if is_batch else values[0]

    @compiled
    def _fill_values(self, batch: Numbers, values: Floats) -> None:
        for i in range(len(batch)):
            state = self.encoder.encode(batch[i], SCRATCH)
            for action in range(self._n_actions):
                values[i, action] = self.q[state, action]

    @compiled
    def _sample(self, state: int, rng: Rng) -> int:
        return self.policy.choose(self.q, state, rng)

    @compiled
    def _best(self, state: int) -> int:
        return self.q.first_best(state)[0]

    @compiled
    def _start_run(self) -> None:
        self.q.randomize()

    @compiled
    def _follow_schedules(self) -> None:
        self.alpha.follow(self.num_timesteps, self.num_episodes)
        self.policy.epsilon.follow(self.num_timesteps, self.num_episodes)

    @compiled
    def _largest_change(self) -> float:
        return self.q.largest_change
