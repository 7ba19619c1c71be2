"""Q-learning (Section 6.5)."""

from rl_agents.core.compiling.structs import compiled
from rl_agents.td.control import TDControlAgent


class QLearning(TDControlAgent):
    """Off-policy TD control: learns the greedy policy's values while exploring (Equation 6.8).

    With `n_steps`, a return stops at the first action that is not greedy, as Tree Backup's does.
    """

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        target = reward
        if not terminated:
            target += self.gamma * self.q.max(next_state)
        self._move_towards(state, action, target)

    @compiled
    def _pass_back(self, i: int, state: int, action: int, later_return: float) -> float:
        best = self.q.max(state)
        return later_return if self.q[state, action] == best else best
