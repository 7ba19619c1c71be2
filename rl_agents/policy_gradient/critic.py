"""The base of policy gradient methods that learn at every step."""

from typing import Any

from rl_agents.core import envs
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.average_reward import Differential
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import LearningRate
from rl_agents.policy_gradient.agent import PolicyGradientAgent


class CriticAgent(Differential, PolicyGradientAgent):
    """Its values are discounted or, with `average_reward_rate=`, differential (Section 13.6)."""

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        average_reward_rate: LearningRate | None = None,
        gamma: float | None = None,
        **options: Any,
    ) -> None:
        gamma = self._choose_setting(gamma, average_reward_rate)
        super().__init__(env, learning_rate, gamma=gamma, **options)

    @compiled
    def _end_episode(self, last_state: int, terminated: bool) -> None:
        self.average.note_end(terminated)
