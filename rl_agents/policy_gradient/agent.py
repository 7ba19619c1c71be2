"""The base of agents that learn a policy's parameters."""

import math
from typing import Any, ClassVar

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import ArrayLike

from rl_agents.core import checks, envs
from rl_agents.core.bases.stochastic import StochasticAgent
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.guarded import live_array
from rl_agents.core.learner import NONE, SCRATCH
from rl_agents.core.observations import Numbers
from rl_agents.core.parts.schedules import Rate, Schedule
from rl_agents.core.parts.step_sizes import LearningRate, StepSize, make_step_size
from rl_agents.core.parts.values import StateValues, Uniform, Weights
from rl_agents.policy_gradient.gaussian import Gaussian
from rl_agents.policy_gradient.softmax import Softmax, bernoulli

POLICIES = ("softmax", "bernoulli", "gaussian")
_NEGLIGIBLE = 1e-200  # gamma^t ends here, since arithmetic near underflow is slow


class PolicyGradientAgent(StochasticAgent):
    """Acts by `policy`, and may learn values beside it. `weights` is the book's theta.

    Args:
        learning_rate: The policy's step size: a number above 0, or a schedule.
        value_rate: The values' step size, in any form that value methods take.
        policy: "softmax", "bernoulli" for two actions, or "gaussian" for a Box of actions. By
            default the first that fits.
        initial_preferences: A number, a `Uniform` spread, a number for each column of `weights`,
            or an array like `weights`.
        initial_std: A Gaussian policy's deviation at zero weights: a number, or an array shaped
            like an action. By default 1.
        initial_values: As for value methods.
        discount_updates: Whether the policy's update at step t is weighted by gamma^t, as in the
            book's episodic boxes. By default it is, unless the env says that it is `continuing`.

    The other arguments are `Agent`'s.
    """

    takes_box_actions: ClassVar[bool] = True
    saved = ["policy", "critic", "alpha_w", "_discount"]
    settings = ["learning_rate", "value_rate", "discount_updates"]
    policy: Any  # a `Softmax` or a `Gaussian`
    critic: Any  # `Weights`
    alpha: Rate
    alpha_w: StepSize
    discount_updates: bool
    _discount: float  # the book's I
    _looked_at: int  # the state of the policy's last `look`, if that was to act, or NONE

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        value_rate: LearningRate | None = None,
        policy: str | None = None,
        initial_preferences: ArrayLike | Uniform = 0.0,
        initial_std: ArrayLike | None = None,
        initial_values: ArrayLike | Uniform = 0.0,
        discount_updates: bool | None = None,
        gamma: float | None = None,
        features: Any = None,
        seed: int | None = None,
    ) -> None:
        super().__init__(env, gamma=gamma, features=features, seed=seed)
        if discount_updates is None:
            discount_updates = not getattr(self.env.unwrapped, "continuing", False)
            self._arguments["discount_updates"] = discount_updates  # `load` may have no env to ask
        self.discount_updates = checks.flag("discount_updates", discount_updates)
        self.policy = self._make_policy(policy, initial_preferences, initial_std)
        self.critic = self._make_critic(initial_values)
        self._note_scale(self.policy.weights)
        self._note_scale(self.critic.weights)
        self._discount, self._looked_at = 1.0, NONE
        usual = [min(1.0, rate / self.encoder.squared_norm) for rate in self._usual_rates()]
        self.alpha = _rate(usual[0] if learning_rate is None else learning_rate)
        self.alpha_w = self._value_step(usual[1] if value_rate is None else value_rate, None)

    def _usual_rates(self) -> tuple[float, float]:
        """The default step sizes of the policy and the values, to share among the features."""
        return 0.01, 0.1

    def _make_critic(self, initial_values: Any) -> Weights:
        return StateValues(self.encoder, initial_values, self.rng)

    def _make_policy(self, kind: str | None, initial: Any, initial_std: Any) -> Softmax | Gaussian:
        space: Any = self.action_space
        if kind is None:
            kind = "gaussian" if isinstance(space, Box) else "softmax"
        checks.choice("policy", kind, POLICIES)
        if (kind == "gaussian") != isinstance(space, Box):
            raise ValueError(f"policy={kind!r} does not fit the actions of {space}")
        if kind == "gaussian":
            std = 1.0 if initial_std is None else initial_std
            return Gaussian(self.encoder, space, initial, std, self.rng)
        if initial_std is not None:
            raise ValueError(f"initial_std= is for a Gaussian policy, not for policy={kind!r}")
        return (Softmax if kind == "softmax" else bernoulli)(self.encoder, initial, self.rng)

    def _value_step(self, setting: LearningRate, replacing: StepSize | None) -> StepSize:
        n_columns = self.critic.weights.shape[1]
        return make_step_size(setting, self.encoder, n_columns, "value_rate", replacing)

    @property
    def learning_rate(self) -> float | Schedule:
        return self.alpha.setting

    @learning_rate.setter
    def learning_rate(self, setting: float | Schedule) -> None:
        self.alpha = _rate(setting)
        self._follow_schedules()

    @property
    def value_rate(self) -> LearningRate:
        return self.alpha_w.setting

    @value_rate.setter
    def value_rate(self, setting: LearningRate) -> None:
        self.alpha_w = self._value_step(setting, self.alpha_w)
        self._follow_schedules()

    @live_array
    def weights(self) -> Floats:
        """The live theta, with a row per state or feature.

        The columns are a softmax's actions, a Bernoulli unit's second action, or a Gaussian's
        means and then the logarithms of its deviations.
        """
        return self.policy.weights

    @live_array
    def value_weights(self) -> Floats:
        """The live w. Without features, these are the values."""
        return self.critic.array

    def policy_probabilities(self, observation: Any, action_masks: Any = None) -> Floats:
        """The probability of each action, for one observation or each of a batch."""
        if isinstance(self.policy, Gaussian):
            raise TypeError("continuous actions have no probabilities: use mean_and_std")
        return super().policy_probabilities(observation, action_masks)

    def mean_and_std(self, observation: Any) -> tuple[Floats, Floats]:
        """A Gaussian policy's, before clipping, for one observation or each of a batch."""
        if not isinstance(self.policy, Gaussian):
            raise TypeError("only a Gaussian policy has those: use policy_probabilities")
        means, stds, _ = self._normals(observation, False)
        shape = means.shape[:-1] + self.policy.space.shape
        return means.reshape(shape), stds.reshape(shape)

    def predict(
        self,
        observation: Any,
        state: Any = None,
        episode_start: Any = None,
        deterministic: bool = False,
        action_masks: Any = None,
    ) -> tuple[Any, Any]:
        """As `Agent`'s. `deterministic` gives the likeliest action. A continuous one is clipped."""
        if not isinstance(self.policy, Gaussian):
            return super().predict(observation, state, episode_start, deterministic, action_masks)
        if action_masks is not None:
            raise ValueError("continuous actions take no action_masks")
        means, _, draws = self._normals(observation, not deterministic)
        return self.policy.clipped(means if deterministic else draws), state

    def _checked_batch(self, observation: Any) -> tuple[Numbers, bool]:
        self._check_weights()
        return self._given.batch(observation)

    def _estimates(self, observation: Any) -> Floats:
        batch, is_batch = self._checked_batch(observation)
        values = np.empty((len(batch), self.critic.weights.shape[1]))
        self.call("_fill_estimates", batch, values)
        return values if is_batch else values[0]

    def _normals(self, observation: Any, draws: bool) -> Floats:
        batch, is_batch = self._checked_batch(observation)
        normals = np.empty((3, len(batch), len(self.policy.means)))
        self.call("_fill_normals", batch, draws, normals)
        return normals if is_batch else normals[:, 0]

    def _env_action(self, action: int) -> Any:
        if isinstance(self.policy, Gaussian):
            return self.policy.clipped(self.policy.action)
        return super()._env_action(action)

    def _action_index(self, action: Any) -> int:
        if not isinstance(self.policy, Gaussian):
            return super()._action_index(action)
        self.policy.read(action)
        return 0

    @compiled
    def _look(self, state: int) -> None:
        self.policy.look(state)
        self._looked_at = NONE

    @compiled
    def _act(self, state: int) -> int:
        self.policy.look(state)
        self._looked_at = state
        return self.policy.draw(self.rng)

    @compiled
    def _look_back(self, state: int) -> None:
        """For a rule that learns at every step: the distribution that was just acted by."""
        if self._looked_at != state:
            self.policy.look(state)
        self._looked_at = NONE

    @compiled
    def _sample(self, state: int) -> int:
        self._look(state)
        return self.policy.draw(self.rng)

    @compiled
    def _best(self, state: int) -> int:
        self._look(state)
        return self.policy.mode()

    @compiled
    def _probabilities(self, state: int, row: Floats) -> None:
        self._look(state)
        for action in range(self._n_actions):
            row[action] = self.policy.pi[action]

    @compiled
    def _fill_normals(self, batch: Numbers, draws: bool, normals: Floats) -> None:
        for i in range(len(batch)):
            self._look(self._encode(batch[i], SCRATCH))
            for j in range(normals.shape[2]):
                normals[0, i, j], normals[1, i, j] = self.policy.means[j], self.policy.stds[j]
            if draws:
                self.policy.sample(self._predict_rng, normals[2, i])

    @compiled
    def _fill_estimates(self, batch: Numbers, values: Floats) -> None:
        for i in range(len(batch)):
            state = self._encode(batch[i], SCRATCH)
            for column in range(values.shape[1]):
                values[i, column] = self.encoder.dot(self.critic.weights, state, column)

    @compiled
    def _take_step(
        self,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        terminated: bool,
        truncated: bool,
    ) -> None:
        self._update(state, action, reward, next_state, terminated)
        self.policy.forget_action()

    @compiled
    def _discount_further(self) -> None:
        """I = gamma I"""
        if self.discount_updates:
            self._discount = self.gamma * self._discount if self._discount > _NEGLIGIBLE else 0.0

    @compiled
    def _begin_episode(self, state: int) -> None:
        self._discount = 1.0

    @compiled
    def _start_run(self) -> None:
        self.policy.randomize()
        self.critic.randomize()

    @compiled
    def _follow_schedules(self) -> None:
        self.alpha.follow(self.num_timesteps, self.num_episodes)
        self.alpha_w.follow(self.num_timesteps, self.num_episodes)
        self._follow_own_schedules()

    @compiled
    def _largest_change(self) -> float:
        return self.policy.largest_change + self.critic.largest_change


def _rate(setting: float | Schedule) -> Rate:
    return Rate("learning_rate", setting, positive=True, high=math.inf)
