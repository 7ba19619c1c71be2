"""The base of agents that learn the state values of a given policy."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.core import envs
from rl_agents.core.bases.stochastic import StochasticAgent
from rl_agents.core.bases.value_agent import ValueAgent
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.guarded import live_array
from rl_agents.core.parts.encoders import Rows
from rl_agents.core.parts.features import Features
from rl_agents.core.parts.given import GivenPolicy
from rl_agents.core.parts.policies import ValuePolicy
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.core.parts.values import StateValues, Uniform


class StateValueAgent(ValueAgent, StochasticAgent):
    """A subclass writes `_update` in terms of `v`, `alpha`, `gamma` and `_ratio`.

    Args:
        learning_rate: As for `ActionValueAgent`.
        target_policy: The policy to evaluate, in any form that `policy_value` takes. By default
            the env's own `target_policy` where the book fixes one, else the equiprobable policy.
        behaviour_policy: The policy to act by. By default the target, or the env's own
            `behaviour_policy` if the target is the env's too.
        initial_values: Every state's first value, a `Uniform` spread, or an array like `weights`.

    The other arguments are `Agent`'s. `predict` and `policy_value` follow the target policy.
    """

    saved = ["v"]
    v: StateValues
    policy: GivenPolicy
    target_policy: GivenPolicy

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        *,
        target_policy: Any = None,
        behaviour_policy: Any = None,
        gamma: float | None = None,
        features: Features | None = None,
        initial_values: ArrayLike | Uniform = 0.0,
        seed: int | None = None,
        history: int = 2,
    ) -> None:
        super().__init__(env, gamma=gamma, features=features, seed=seed, history=history)
        if target_policy is None:
            target_policy = getattr(self.env.unwrapped, "target_policy", None)
            if behaviour_policy is None:
                behaviour_policy = getattr(self.env.unwrapped, "behaviour_policy", None)
        self.policy = self.target_policy = self._make_given("target_policy", target_policy)
        if behaviour_policy is not None:
            self.policy = self._make_given("behaviour_policy", behaviour_policy)
        self.v = StateValues(self.encoder, initial_values, self.rng)
        self._set_values(self.v, learning_rate)
        self._check_coverage()

    def _make_given(self, name: str, policy: Any) -> Any:
        if isinstance(policy, ValuePolicy):
            raise TypeError(f"{policy} needs action values, which {type(self).__name__} lacks")
        return self._make_policy(name, policy, self.env)

    @live_array
    def values(self) -> Floats:
        """The estimate of every state's value. For a table, this is the live array."""
        if self.features is None:
            self._check_weights()
            return self.weights
        if not isinstance(self.encoder, Rows):
            raise AttributeError("there are too many states to list: use state_values or weights")
        values = np.empty((len(self.encoder.masks), 1))
        self._check_weights()
        self.call("_fill_estimates", self.encoder.all_observations(), values)
        return values[:, 0]

    def state_values(self, observation: Any) -> Any:
        """The value of one observation, or of each of a batch."""
        return self._estimates(observation)[..., 0][()]

    @compiled
    def _probabilities(self, state: int, row: Floats) -> None:
        for action in range(self._n_actions):
            row[action] = self.target_policy.probability(self.v, state, action)

    @compiled
    def _sample(self, state: int) -> int:
        return self.target_policy.choose(self.v, state, self.rng)

    @compiled
    def _best(self, state: int) -> int:
        best, highest = 0, 0.0
        for action in range(self._n_actions):
            probability = self.target_policy.probability(self.v, state, action)
            if probability > highest:
                best, highest = action, probability
        return best
