"""Action-value methods for bandits (Sections 2.2 to 2.7)."""

from typing import Any

from numpy.typing import ArrayLike

from rl_agents.core import envs
from rl_agents.core.bases.control import ActionValueAgent
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.features import Features
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import LearningRate, SampleAverage
from rl_agents.core.parts.values import Uniform


class Bandit(ActionValueAgent):
    """Estimates each action's next reward (the box of Section 2.4).

    It takes sample averages unless given a `learning_rate` or `features`, and has no `gamma`. The
    arguments are `ActionValueAgent`'s.
    """

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: LearningRate | None = None,
        epsilon: float | Schedule | None = None,
        *,
        features: Features | None = None,
        behaviour_policy: Any = None,
        initial_values: ArrayLike | Uniform = 0.0,
        seed: int | None = None,
    ) -> None:
        if learning_rate is None and features is None:
            learning_rate = SampleAverage()
        super().__init__(
            env,
            learning_rate,
            epsilon,
            gamma=0.0,
            features=features,
            behaviour_policy=behaviour_policy,
            initial_values=initial_values,
            seed=seed,
        )

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self.q.add(state, action, self.alpha.at(state, action) * (reward - self.q[state, action]))
