"""Q-learning (Section 6.5)."""

from rl_agents.core.control import ActionValueAgent
from rl_agents.core.structs import compiled


class QLearning(ActionValueAgent):
    """Off-policy TD control: learns the greedy policy's values while exploring (Equation 6.8)."""

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        target = reward
        if not terminated:
            target += self.gamma * self.q.max(next_state)
        self.q.add(state, action, self.alpha.at(state, action) * (target - self.q[state, action]))
