"""Expected Sarsa (Section 6.6)."""

from typing import Any

from rl_agents.core import checks, envs
from rl_agents.core.control import ActionValueAgent
from rl_agents.core.exploration import EpsilonGreedy
from rl_agents.core.schedules import Rate, Schedule
from rl_agents.core.structs import compiled


class ExpectedSarsa(ActionValueAgent):
    """Learns from the target policy's mean over the next actions (Equation 6.9).

    Args:
        target_epsilon: The target policy's epsilon. By default the target is the behaviour
            policy; 0 gives Q-learning.
    """

    target_policy: EpsilonGreedy

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        epsilon: float | Schedule = 0.1,
        *,
        target_epsilon: float | None = None,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, epsilon, **options)
        self.target_policy = self.policy
        if target_epsilon is not None:
            constant = checks.number("target_epsilon", target_epsilon)
            self.target_policy = EpsilonGreedy(Rate("target_epsilon", constant))

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        target = reward
        if not terminated:
            target += self.gamma * self.target_policy.expectation(self.q, next_state)
        self.q.add(state, action, self.alpha.value * (target - self.q[state, action]))
