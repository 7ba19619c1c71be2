"""Traces for the action values of a target policy (Sections 12.9 and 12.10).

The rules differ in how much of the trace outlives the action just taken.
"""

from rl_agents.core.compiling.structs import compiled
from rl_agents.traces.backward import TracedControl


class ExpectedSarsaLambda(TracedControl):
    """Weights the trace by the importance-sampling ratio (Equations 12.28 and 12.29)."""

    takes_target_policy = uses_ratios = True

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        alpha, gamma = self.alpha.value, self._next_gamma(terminated)
        target = self._signal(reward)
        if not terminated:
            target += gamma * self._state_value(next_state)
        delta = target - self.q[state, action]
        self.z.decay(self._share_kept(state, action))
        self.z.visit(state, action, alpha)
        self.z.apply(self.q, alpha * delta)
        self.z.decay(gamma * self._next_lambda())

    @compiled
    def _state_value(self, state: int) -> float:
        return self.target_policy.expectation(self.q, state)

    @compiled
    def _share_kept(self, state: int, action: int) -> float:
        return self._ratio(state, action)


class TreeBackupLambda(ExpectedSarsaLambda):
    """Weights the trace by the action's target probability, and so needs no ratio."""

    uses_ratios = False

    @compiled
    def _share_kept(self, state: int, action: int) -> float:
        return self.target_policy.probability(self.q, state, action)


class WatkinsQLambda(ExpectedSarsaLambda):
    """Q-learning with a trace that is cut by an action that is not greedy. A tie is greedy."""

    takes_target_policy = uses_ratios = False

    @compiled
    def _state_value(self, state: int) -> float:
        return self.q.max(state)

    @compiled
    def _share_kept(self, state: int, action: int) -> float:
        return 1.0 if self.q[state, action] == self.q.max(state) else 0.0
