"""The gradient bandit algorithm (Section 2.8)."""

import math

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.core import checks, envs, observations
from rl_agents.core.bases.stochastic import StochasticAgent
from rl_agents.core.compiling.structs import Flags, Floats, compiled
from rl_agents.core.guarded import live_array
from rl_agents.core.learner import NONE
from rl_agents.core.parts.schedules import Rate, Schedule
from rl_agents.core.parts.step_sizes import LearningRate, SampleAverage, StepSize, make_step_size
from rl_agents.core.parts.values import Uniform
from rl_agents.policy_gradient.softmax import Softmax


class GradientBandit(StochasticAgent):
    """Learns a preference for each action, and acts by their softmax (Equations 2.11 and 2.12).

    Args:
        learning_rate: A number above 0, or a schedule.
        baseline: Whether a reward counts by how far it exceeds the context's earlier ones. The
            first reward is its own baseline.
        average_reward_rate: The baseline's step size. By default it is a sample average.
        initial_values: The first preferences: a number, a `Uniform` spread or an array.

    Attributes:
        baselines: The average reward of each context.
    """

    saved = ["h", "baselines", "_is_tried", "beta"]
    settings = ["learning_rate", "baseline"]
    h: Softmax
    alpha: Rate
    beta: StepSize
    baseline: bool
    baselines: Floats
    _is_tried: Flags
    _acted_in: int  # the state whose probabilities `_act` left in `h.pi`, or NONE

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule = 0.1,
        *,
        baseline: bool = True,
        average_reward_rate: LearningRate | None = None,
        initial_values: ArrayLike | Uniform = 0.0,
        seed: int | None = None,
    ) -> None:
        env = envs.as_env(env)
        if not observations.is_finite(env.observation_space):
            raise ValueError(
                f"GradientBandit needs finite contexts, not {env.observation_space}: use a "
                "policy-gradient method with features= and gamma=0"
            )
        super().__init__(env, gamma=0.0, seed=seed)
        self.baseline = checks.flag("baseline", baseline)
        if average_reward_rate is None:
            average_reward_rate = SampleAverage()
        elif not baseline:
            raise ValueError("average_reward_rate= is the step size of a baseline, so it needs one")
        self.beta = make_step_size(average_reward_rate, self.encoder, 1, "average_reward_rate")
        if not isinstance(initial_values, Uniform):
            shape = self.encoder.masks.shape
            initial_values = checks.number_or_array("initial_values", initial_values, shape)
        self.h = Softmax(self.encoder, initial_values, self.rng)
        self._note_scale(self.h.weights)
        self.baselines = np.zeros(self.encoder.n_features)
        self._is_tried = np.zeros(self.encoder.n_features, bool)
        self._acted_in = NONE
        self.learning_rate = learning_rate

    @property
    def learning_rate(self) -> float | Schedule:
        return self.alpha.setting

    @learning_rate.setter
    def learning_rate(self, setting: float | Schedule) -> None:
        self.alpha = Rate("learning_rate", setting, positive=True, high=math.inf)
        self._follow_schedules()

    @live_array
    def weights(self) -> Floats:
        """The live preferences, as (contexts, actions)."""
        return self.h.weights

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        if self._acted_in != state:
            self.h.look(state)
        self._acted_in = NONE
        if self.baseline and not self._is_tried[state]:
            self.baselines[state], self._is_tried[state] = reward, True
        excess = reward - self.baselines[state]
        step, preferences = self.alpha.value * excess, self.h.weights
        for other in range(self._n_actions):
            preferences[state, other] -= step * self.h.pi[other]
        preferences[state, action] += step
        self.h.note_change(step)
        if self.baseline:
            self.baselines[state] += self.beta.at(state, 0) * excess

    @compiled
    def _act(self, state: int) -> int:
        action = self._sample(state)
        self._acted_in = state
        return action

    @compiled
    def _sample(self, state: int) -> int:
        self._look(state)
        return self.h.draw(self.rng)

    @compiled
    def _best(self, state: int) -> int:
        self._look(state)
        return self.h.mode()

    @compiled
    def _probabilities(self, state: int, row: Floats) -> None:
        self._look(state)
        for action in range(self._n_actions):
            row[action] = self.h.pi[action]

    @compiled
    def _look(self, state: int) -> None:
        self.h.look(state)
        self._acted_in = NONE

    @compiled
    def _start_run(self) -> None:
        self.h.randomize()

    @compiled
    def _follow_own_schedules(self) -> None:
        self.alpha.follow(self.num_timesteps, self.num_episodes)
        self.beta.follow(self.num_timesteps, self.num_episodes)

    @compiled
    def _largest_change(self) -> float:
        return self.h.largest_change
