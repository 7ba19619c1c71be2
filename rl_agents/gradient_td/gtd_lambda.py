"""GTD(lambda) (Section 12.11)."""

from rl_agents.core.compiling.structs import compiled
from rl_agents.gradient_td.secondary import TracedTwoTimescales


class GTDLambda(TracedTwoTimescales):
    """TDC with traces: off-policy TD(lambda) with a gradient correction (Equation 12.30)."""

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        alpha, beta = self.alpha.value, self.beta.value
        gamma, decay = self._next_gamma(terminated), self._next_lambda()
        delta, expected_delta = self._td_error(state, reward, gamma, next_state), self.y[state]
        self.z.add(state, 0, 1.0)
        self.z.decay(self._ratio(state, action))
        self.z.apply(self.v, alpha * delta)
        self.v.add(next_state, -alpha * gamma * (1 - decay) * self.z.inner(self.y))
        self.z.apply(self.y, beta * delta)
        self.y.add(state, -beta * expected_delta)
        self.z.decay(gamma * decay)
