"""Emphatic TD (Sections 11.8 and 12.11)."""

from typing import Any

from rl_agents.core import envs
from rl_agents.core.by_state import ByState
from rl_agents.core.schedules import Schedule
from rl_agents.core.structs import compiled
from rl_agents.traces.backward import TracedPrediction
from rl_agents.traces.general import MAX_SIGNAL


class EmphaticTD(TracedPrediction):
    """Reweights the updates so that their distribution is one under which TD is stable.

    Args:
        learning_rate: Emphasis grows to about 1 / (1 - gamma), so the usual default is divided by
            that, up to 100.
        trace_decay: At 0 this is the one-step rule of Section 11.8.
        interest: How much each state's value matters, in the forms that `trace_decay` takes. By
            default the env's own where the book fixes one, else 1.
    """

    trace_kinds = ("accumulating",)
    saved = ["followon", "emphasis"]
    followon: float  # F, of the current state
    emphasis: float  # M
    _interest: ByState

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        trace_decay: Any = 0.0,
        interest: Any = None,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, trace_decay=trace_decay, **options)
        carried = getattr(self.env.unwrapped, "interest", None)
        if interest is None and carried is not None:
            interest = self._arguments["interest"] = carried
        self._interest = self._by_state(
            "interest", 1 if interest is None else interest, 0, MAX_SIGNAL
        )
        if learning_rate is None:
            self.learning_rate = self.alpha.value * max(1 - self.gamma, 0.01)

    @compiled
    def _begin_episode(self, state: int) -> None:
        self._emphasize(0.0)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        gamma, rho = self._next_gamma(terminated), self._ratio(state, action)
        delta = self._td_error(state, reward, gamma, next_state)
        self.z.add(state, 0, self.emphasis)
        self.z.decay(rho)
        self.z.apply(self.v, self.alpha.value * delta)
        self.z.decay(gamma * self._next_lambda())
        self._emphasize(rho * gamma * self.followon)

    @compiled
    def _emphasize(self, inherited: float) -> None:
        """Work out F and M for the state just reached."""
        interest, decay = self._interest.at(self._state, self._observation), self._next_lambda()
        self.followon = inherited + interest
        self.emphasis = decay * interest + (1 - decay) * self.followon
