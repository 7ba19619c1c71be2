"""Sarsa(lambda) (Section 12.7)."""

from rl_agents.core.compiling.structs import compiled
from rl_agents.traces.backward import TracedControl


class SarsaLambda(TracedControl):
    """Shares each of Sarsa's errors among the pairs that led to it (Equation 12.16).

    The trace is "accumulating", "replacing", "clearing", which replaces and also zeroes the
    state's other actions, or "dutch" (Exercise 12.6).
    """

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        alpha, gamma = self.alpha.value, self._next_gamma(terminated)
        target = self._signal(reward)
        if not terminated:
            target += gamma * self.q[next_state, self._commit(next_state)]
        delta = target - self.q[state, action]
        self.z.visit(state, action, alpha)
        self.z.apply(self.q, alpha * delta)
        self.z.decay(gamma * self._next_lambda())
