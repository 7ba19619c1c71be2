"""HTD(lambda) (Section 12.11)."""

from typing import Any

from rl_agents.core import envs
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.trace import Trace
from rl_agents.gradient_td.secondary import TracedTwoTimescales


class HTDLambda(TracedTwoTimescales):
    """A hybrid: stable off policy like GTD(lambda), and just TD(lambda) on policy."""

    saved = ["z_b"]
    z_b: Trace  # of the behaviour policy, with no ratios

    def __init__(
        self, env: envs.Env | str, learning_rate: float | Schedule | None = None, **options: Any
    ) -> None:
        super().__init__(env, learning_rate, **options)
        self.z_b = Trace(self.encoder, 1, cutoff=self.z.cutoff)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        alpha, beta = self.alpha.value, self.beta.value
        gamma, decay = self._next_gamma(terminated), self._next_lambda()
        delta = self._td_error(state, reward, gamma, next_state)
        self.z.add(state, 0, 1.0)
        self.z.decay(self._ratio(state, action))
        self.z_b.add(state, 0, 1.0)
        on_policy = self.z_b.inner(self.y)
        correction = self.z.inner(self.y) - on_policy
        self.z.apply(self.v, alpha * delta)
        self.v.add(state, alpha * correction)
        self.v.add(next_state, -alpha * correction * gamma)
        self.z.apply(self.y, beta * delta)
        self.y.add(state, -beta * on_policy)
        self.y.add(next_state, beta * on_policy * gamma)
        self.z.decay(gamma * decay)
        self.z_b.decay(gamma * decay)

    @compiled
    def _end_episode(self, last_state: int, terminated: bool) -> None:
        self.z.clear()
        self.z_b.clear()
