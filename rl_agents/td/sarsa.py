"""Sarsa (Section 6.4), which with features is semi-gradient Sarsa (Section 10.1)."""

from rl_agents.core.control import ActionValueAgent
from rl_agents.core.structs import compiled


class Sarsa(ActionValueAgent):
    """On-policy TD control: learns from the action that it takes next (Equation 6.7)."""

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        target = reward
        if not terminated:
            next_action = self._commit(next_state)
            target += self.gamma * self.q[next_state, next_action]
        self.q.add(state, action, self.alpha.at(state, action) * (target - self.q[state, action]))
