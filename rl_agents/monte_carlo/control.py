"""Monte Carlo estimation of action values, and control (Sections 5.2 to 5.7)."""

from typing import Any

from rl_agents.core import envs
from rl_agents.core.bases.control import ActionValueAgent
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.encoders import Rows
from rl_agents.core.parts.features import Features
from rl_agents.core.parts.policies import ValuePolicy
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.monte_carlo.returns import MonteCarlo, rate_or_averages


class MonteCarloControl(MonteCarlo, ActionValueAgent):
    """Learns action values: by default on policy and epsilon-greedy (the box of Section 5.4).

    With `exploring_starts` the default `epsilon` is 0 (Section 5.3). `target_policy=` makes it
    off-policy: control with `EpsilonGreedy(0)` (Section 5.7), else prediction (Section 5.6). The
    arguments are `MonteCarlo`'s and `ActionValueAgent`'s.
    """

    takes_target_policy = True

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        visits: str | None = None,
        importance_sampling: str | None = None,
        discounting_aware: bool = False,
        exploring_starts: bool = False,
        max_episode_steps: int | None = None,
        features: Features | None = None,
        **options: Any,
    ) -> None:
        has_policy = any(options.get(f"{n}_policy") is not None for n in ("behaviour", "target"))
        if exploring_starts and epsilon is None and not has_policy:
            epsilon = 0.0
        rate = rate_or_averages(learning_rate, features)
        super().__init__(env, rate, epsilon, features=features, **options)
        sampling = importance_sampling, discounting_aware
        self._set_options(rate, visits, *sampling, exploring_starts, max_episode_steps)
        self._of_actions, self._needs_coverage = True, self._is_off_policy
        is_greedy = self._is_off_policy and isinstance(self.target_policy, ValuePolicy)
        self._target_moves = is_greedy and isinstance(self.encoder, Rows)

    @compiled
    def _act(self, state: int) -> int:
        if self.exploring_starts and not self._episode_steps:
            return self.encoder.random_action(state, self.rng)
        return self._sample(state)

    @compiled
    def _sample(self, state: int) -> int:
        return self.policy.choose(self.q, state, self.rng)
