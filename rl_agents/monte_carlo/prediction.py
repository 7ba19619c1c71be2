"""Monte Carlo prediction (Sections 5.1, 5.5 and 6.1), and its gradient form (Section 9.3)."""

from typing import Any

from rl_agents.core import envs
from rl_agents.core.bases.prediction import StateValueAgent
from rl_agents.core.parts.features import Features
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.monte_carlo.returns import MonteCarlo, rate_or_averages


class MonteCarloPrediction(MonteCarlo, StateValueAgent):
    """Learns a policy's state values. The arguments are `MonteCarlo`'s and `StateValueAgent`'s."""

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        *,
        visits: str | None = None,
        importance_sampling: str | None = None,
        discounting_aware: bool = False,
        exploring_starts: bool = False,
        max_episode_steps: int | None = None,
        features: Features | None = None,
        **options: Any,
    ) -> None:
        rate = rate_or_averages(learning_rate, features)
        super().__init__(env, rate, features=features, **options)
        sampling = importance_sampling, discounting_aware
        self._set_options(rate, visits, *sampling, exploring_starts, max_episode_steps)
