"""Expected Sarsa (Section 6.6)."""

from rl_agents.core.compiling.structs import compiled
from rl_agents.td.control import TDControlAgent


class ExpectedSarsa(TDControlAgent):
    """Learns from the target policy's mean over the next actions (Equation 6.9).

    The target is the behaviour policy unless given. `EpsilonGreedy(0)` makes this Q-learning.
    Off policy with `n_steps`, the actions in between are weighted by importance sampling.
    """

    takes_target_policy = True

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        target = reward
        if not terminated:
            target += self.gamma * self.target_policy.expectation(self.q, next_state)
        self._move_towards(state, action, target)
