"""Sarsa (Section 6.4), which with features is semi-gradient Sarsa (Section 10.1)."""

from rl_agents.core.compiling.structs import compiled
from rl_agents.td.control import TDControlAgent


class Sarsa(TDControlAgent):
    """On-policy TD control: learns from the action that it takes next (Equation 6.7).

    With a `target_policy` it learns off policy, by importance sampling (Equation 7.11).
    """

    takes_target_policy = True
    samples_next_action = True

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        target = reward
        if not terminated:
            next_action = self._commit(next_state)
            target += self.gamma * self.q[next_state, next_action]
        self._move_towards(state, action, target)

    @compiled
    def _next_ratio(self, next_state: int) -> float:
        return self.window.ratio_ahead(self, next_state, self._commit(next_state))
