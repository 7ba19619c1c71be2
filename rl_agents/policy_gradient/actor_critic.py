"""The actor-critics: one-step and with traces (Section 13.5), and continuing (Section 13.6)."""

from typing import Any

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import SampleAverage, Unbiased
from rl_agents.core.parts.trace import TRACE_CUTOFF, Trace
from rl_agents.core.parts.values import StateValues
from rl_agents.policy_gradient.critic import CriticAgent


class ActorCritic(CriticAgent):
    """Makes each action likelier in proportion to the TD error of its learned state values.

    Args:
        learning_rate: By default 0.01, shared among the features.
        value_rate: By default 0.1, shared among the features.
        trace_decay: The policy's lambda. By default 0, for the one-step method.
        value_trace_decay: The values' lambda. By default the policy's.
        trace_cutoff: A trace this small is dropped, so that it costs no more time.
        average_reward_rate: The step size of the average reward, for the continuing method.

    The other arguments are `PolicyGradientAgent`'s.
    """

    saved = ["z_theta", "z_w"]
    critic: StateValues
    z_theta: Trace
    z_w: Trace
    _lambda_theta: float
    _lambda_w: float

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        trace_decay: float = 0.0,
        value_trace_decay: float | None = None,
        trace_cutoff: float = TRACE_CUTOFF,
        **options: Any,
    ) -> None:
        self._lambda_theta = self._lambda_w = checks.number("trace_decay", trace_decay, 0, 1)
        if value_trace_decay is not None:
            self._lambda_w = checks.number("value_trace_decay", value_trace_decay, 0, 1)
        super().__init__(env, learning_rate, **options)
        n_outputs = len(self.policy.slopes) if self._lambda_theta else 0
        self.z_theta = Trace(self.encoder, n_outputs, cutoff=trace_cutoff)
        self.z_w = Trace(self.encoder, 1 if self._lambda_w else 0, cutoff=trace_cutoff)

    @property
    def trace_decay(self) -> float:
        return self._lambda_theta

    @property
    def value_trace_decay(self) -> float:
        return self._lambda_w

    def _value_step(self, setting: Any, replacing: Any) -> Any:
        if self._lambda_w and isinstance(setting, SampleAverage | Unbiased):
            raise ValueError(f"value_rate={setting} counts a state's updates, so it takes no trace")
        return super()._value_step(setting, replacing)

    def state_values(self, observation: Any) -> Any:
        """The critic's value of one observation, or of each of a batch."""
        return self._estimates(observation)[..., 0][()]

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        """At a lambda of 0, a trace would be just this step's gradient."""
        policy, v = self.policy, self.critic
        next_value = 0.0 if terminated else v[next_state]
        delta = self.average.excess(reward) + self.gamma * next_value - v[state]
        self.average.learn(delta)

        if self._lambda_w:
            self.z_w.decay(self.gamma * self._lambda_w)
            self.z_w.add(state, 0, 1.0)
            self.z_w.apply(v, self.alpha_w.value * delta)
        else:
            v.add(state, self.alpha_w.at(state, 0) * delta)

        self._look_back(state)
        policy.differentiate(action)
        if self._lambda_theta:
            self.z_theta.decay(self.gamma * self._lambda_theta)
            policy.add_to(self.z_theta, state, self._discount)
            self.z_theta.apply(policy, self.alpha.value * delta)
        else:
            policy.ascend(state, self.alpha.value * self._discount * delta)
        self._discount_further()

    @compiled
    def _begin_episode(self, state: int) -> None:
        self.z_theta.clear()
        self.z_w.clear()
        self._discount = 1.0
