"""Dutch traces in Monte Carlo learning (Section 12.6)."""

from typing import Any, ClassVar

from numpy.typing import ArrayLike

from rl_agents.core import envs
from rl_agents.core.bases.prediction import StateValueAgent
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.features import Features
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import SampleAverage, Unbiased
from rl_agents.core.parts.trace import TRACE_CUTOFF, Trace
from rl_agents.core.parts.values import Uniform
from rl_agents.monte_carlo.returns import gradient_rate


class DutchMonteCarlo(StateValueAgent):
    """Gradient Monte Carlo prediction, on policy, without keeping the episode.

    The book derives it for one final reward and no discount. Adding each reward's share as it
    comes makes it exact for any. The arguments are `StateValueAgent`'s, and `trace_cutoff`.
    """

    needs_episodes: ClassVar[bool] = True
    saved = ["z", "_pending"]
    z: Trace
    _pending: Trace  # the book's auxiliary vector a, less w

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        target_policy: Any = None,
        trace_cutoff: float = TRACE_CUTOFF,
        gamma: float | None = None,
        features: Features | None = None,
        initial_values: ArrayLike | Uniform = 0.0,
        seed: int | None = None,
    ) -> None:
        if isinstance(learning_rate, SampleAverage | Unbiased):
            raise ValueError(f"dutch traces need one learning_rate for all, not {learning_rate}")
        env = envs.as_env(env)
        if target_policy is None:
            target_policy = getattr(env.unwrapped, "target_policy", None)
        super().__init__(
            env,
            learning_rate,
            target_policy=target_policy,
            gamma=gamma,
            features=features,
            initial_values=initial_values,
            seed=seed,
        )
        if learning_rate is None:
            self.learning_rate = gradient_rate(self.encoder)
        self.z, self._pending = (
            Trace(self.encoder, 1, "dutch", trace_cutoff),
            Trace(self.encoder, 1),
        )

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        alpha = self.alpha.value
        self.z.decay(self.gamma)
        self.z.visit(state, 0, alpha)
        self._pending.add(state, 0, -alpha * (self.v[state] + self._pending.dot(state, 0)))
        if reward:
            self._pending.add_trace(self.z, alpha * reward)

    @compiled
    def _end_episode(self, last_state: int, terminated: bool) -> None:
        self._pending.apply(self.v, 1.0)
        self._pending.clear()
        self.z.clear()
