"""REINFORCE (Section 13.3), and REINFORCE with a baseline (Section 13.4)."""

from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.bases.trajectory import MAX_EPISODE_STEPS, WholeEpisodes
from rl_agents.core.compiling.structs import Flags, Floats, compiled
from rl_agents.core.parts.encoders import Rows
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.values import StateValues
from rl_agents.policy_gradient.agent import PolicyGradientAgent
from rl_agents.policy_gradient.gaussian import Gaussian

_MAX_KEPT_BYTES = 4_000_000_000
# How far an episode may move the policy's outputs in all, at the default step size. A Gaussian's
# gradient has no bound, and grows as it moves away from the episode's actions.
_MOST_MOVEMENT, _MOST_GAUSSIAN_MOVEMENT = 4.0, 0.2


class Reinforce(WholeEpisodes, PolicyGradientAgent):
    """After each episode, makes every action likelier in proportion to the return that followed.

    Args:
        learning_rate: By default 2^-13, or 2^-11 with a baseline, shared among the features, and
            less after an episode whose returns are so large that the policy would collapse.
        baseline: Whether a return counts by how far it exceeds the state's learned value.
        value_rate: The baseline's step size. By default 2^-8, shared among the features.
        max_episode_steps: A longer episode is learned from in parts, as if truncated.

    The other arguments are `PolicyGradientAgent`'s.
    """

    saved = ["_numbers", "_masks"]
    settings = ["baseline"]
    critic: StateValues
    baseline: bool
    _default_rate: float  # 0 if the user chose one
    _numbers: Floats  # of each step's action, if it is continuous
    _masks: Flags  # each step's, if there is no table to remember them

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        baseline: bool = False,
        max_episode_steps: int = MAX_EPISODE_STEPS,
        **options: Any,
    ) -> None:
        self.baseline = checks.flag("baseline", baseline)
        for name in ("value_rate", "initial_values"):
            if not baseline and options.get(name) is not None:
                raise ValueError(f"{name}= is for the baseline: pass baseline=True")
        super().__init__(env, learning_rate, **options)
        self._default_rate = self.alpha.value if learning_rate is None else 0.0
        n_numbers = len(self.policy.action) if isinstance(self.policy, Gaussian) else 0
        n_flags = 0 if isinstance(self.encoder, Rows) else self._n_actions
        most = _MAX_KEPT_BYTES // (8 * n_numbers + n_flags + 1)
        capacity = checks.count("max_episode_steps", max_episode_steps, 1, most)
        self._keep_episodes(capacity)
        self._numbers = np.empty((capacity, n_numbers))
        self._masks = np.empty((capacity, n_flags), bool)

    def _usual_rates(self) -> tuple[float, float]:
        return 2**-11 if self.baseline else 2**-13, 2**-8

    def rows_in_use(self, name: str) -> int | None:
        return self.episode.length if name in ("_numbers", "_masks") else None

    def state_values(self, observation: Any) -> Any:
        """The baseline of one observation, or of each of a batch. Without one it is 0."""
        return self._estimates(observation)[..., 0][()]

    @compiled
    def _learn_episode(self, terminated: bool) -> None:
        """The boxes of Sections 13.3 and 13.4."""
        episode, v, g = self.episode, self.critic, 0.0
        returns = episode.notes
        for t in range(episode.length - 1, -1, -1):
            g = returns[t] = episode.rewards[t] + self.gamma * g
        alpha = self._step_size(returns)
        for t in range(episode.length):
            state, delta = self._recall(t), returns[t]
            if self.baseline:
                delta -= v[state]
                v.add(state, self.alpha_w.at(state, 0) * delta)
            self._look(state)
            self.policy.differentiate(episode.actions[t])
            self.policy.ascend(state, alpha * self._discount * delta)
            self._discount_further()

    @compiled
    def _step_size(self, returns: Floats) -> float:
        """One long first episode can leave a policy that never ends another."""
        alpha, total = self.alpha.value, 0.0
        if alpha != self._default_rate:
            return alpha
        fading = self.gamma if self.discount_updates else 1.0
        for t in range(self.episode.length - 1, -1, -1):
            total = abs(returns[t]) + fading * total
        most = _MOST_GAUSSIAN_MOVEMENT if self._numbers.shape[1] else _MOST_MOVEMENT
        return alpha / max(1.0, alpha * total * self.encoder.squared_norm / most)

    @compiled
    def _note(self, state: int, action: int) -> float:
        t = self.episode.length
        self.policy.keep_action(self._numbers, t)
        for other in range(self._masks.shape[1]):
            self._masks[t, other] = self.encoder.allows(state, other)
        return 0.0

    @compiled
    def _recall(self, t: int) -> int:
        """S_t, with the mask and the action of that step."""
        state = self.episode.state(t)
        self.policy.recall_action(self._numbers, t)
        if self.encoder.masked and self._masks.shape[1]:
            self.encoder.set_mask(state, self._masks[t])
        return state

    @compiled
    def _begin_episode(self, state: int) -> None:
        self.episode.start(self._observation)
        self._discount = 1.0
