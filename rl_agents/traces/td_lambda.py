"""TD(lambda) (Sections 12.2 and 12.9), which is also the TD model of conditioning (14.2.3)."""

from rl_agents.core.compiling.structs import compiled
from rl_agents.traces.backward import TracedPrediction


class TDLambda(TracedPrediction):
    """Shares each TD error among the states that led to it (Equations 12.7 and 12.25).

    With `gamma=0` it is the Rescorla-Wagner rule (Section 14.2.2).
    """

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        alpha, gamma = self.alpha.value, self._next_gamma(terminated)
        rho = self._ratio(state, action)
        delta = self._td_error(state, reward, gamma, next_state)
        self.z.visit(state, 0, alpha * rho)
        self.z.decay(rho)
        self.z.apply(self.v, alpha * delta)
        self.z.decay(gamma * self._next_lambda())
