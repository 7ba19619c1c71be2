"""True online TD(lambda) and Sarsa(lambda) (Sections 12.5 and 12.7)."""

from rl_agents.core.compiling.structs import compiled
from rl_agents.traces.backward import TracedControl, TracedPrediction


class TrueOnlineTDLambda(TracedPrediction):
    """Gives the weights of `OnlineLambdaReturn`, at the cost of TD(lambda)."""

    is_on_policy = True
    trace_kinds = ("dutch",)
    saved = ["_old_value"]
    _old_value: float

    @compiled
    def _begin_episode(self, state: int) -> None:
        self._old_value = 0.0

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        alpha, gamma = self.alpha.value, self._next_gamma(terminated)
        value, next_value = self.v[state], self.v[next_state]
        delta = self._signal(reward) + gamma * next_value - value
        self.z.visit(state, 0, alpha)
        self.z.apply(self.v, alpha * (delta + value - self._old_value))
        self.v.add(state, -alpha * (value - self._old_value))
        self.z.decay(gamma * self._next_lambda())
        self._old_value = next_value


class TrueOnlineSarsaLambda(TracedControl):
    """The same rule for action values."""

    trace_kinds = ("dutch",)
    saved = ["_old_value"]
    _old_value: float

    @compiled
    def _begin_episode(self, state: int) -> None:
        self._old_value = 0.0

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        alpha, gamma = self.alpha.value, self._next_gamma(terminated)
        value = self.q[state, action]
        next_value = 0.0 if terminated else self.q[next_state, self._commit(next_state)]
        delta = self._signal(reward) + gamma * next_value - value
        self.z.visit(state, action, alpha)
        self.z.apply(self.q, alpha * (delta + value - self._old_value))
        self.q.add(state, action, -alpha * (value - self._old_value))
        self.z.decay(gamma * self._next_lambda())
        self._old_value = next_value
