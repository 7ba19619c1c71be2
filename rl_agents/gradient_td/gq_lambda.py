"""GQ(lambda) (Section 12.11)."""

from typing import Any

import numpy as np

from rl_agents.core import envs
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.values import ActionValues
from rl_agents.gradient_td.secondary import TwoTimescales
from rl_agents.traces.backward import TracedControl


class GQLambda(TwoTimescales, TracedControl):
    """`ExpectedSarsaLambda` with a gradient correction, and `secondary_rate` as for `TDC`.

    With `target_policy=EpsilonGreedy(0)` it is a control method.
    """

    takes_target_policy = uses_ratios = True
    trace_kinds = ("accumulating",)
    y: ActionValues
    _chances: Floats  # pi(a | S'), which may depend on the weights, from before the update

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        epsilon: float | Schedule | None = None,
        *,
        secondary_rate: float | Schedule | None = None,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, epsilon, **options)
        y = ActionValues(self.encoder, self._n_actions, 0, self.rng)
        self._keep_secondary(y, learning_rate, secondary_rate)
        self._chances = np.zeros(self._n_actions)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        alpha, beta = self.alpha.value, self.beta.value
        gamma, decay = self._next_gamma(terminated), self._next_lambda()
        n_next_actions = 0 if terminated else len(self._chances)
        target = self._signal(reward)
        for other in range(n_next_actions):
            self._chances[other] = self.target_policy.probability(self.q, next_state, other)
            target += gamma * self._chances[other] * self.q[next_state, other]
        delta, expected_delta = target - self.q[state, action], self.y[state, action]
        self.z.decay(self._ratio(state, action))
        self.z.add(state, action, 1.0)
        self.z.apply(self.q, alpha * delta)
        correction = alpha * gamma * (1 - decay) * self.z.inner(self.y)
        for other in range(n_next_actions):
            self.q.add(next_state, other, -correction * self._chances[other])
        self.z.apply(self.y, beta * delta)
        self.y.add(state, action, -beta * expected_delta)
        self.z.decay(gamma * decay)
