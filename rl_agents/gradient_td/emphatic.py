"""Emphatic TD (Sections 11.8 and 12.11)."""

from typing import Any

from rl_agents.core import envs
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.by_state import ByState
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.step_sizes import make_step_size
from rl_agents.traces.backward import TracedPrediction
from rl_agents.traces.general import MAX_SIGNAL


class EmphaticTD(TracedPrediction):
    """Reweights the updates so that their distribution is one under which TD is stable.

    Args:
        learning_rate: Emphasis has no bound that is known in advance, so by default the usual rate
            is divided by the largest so far.
        trace_decay: At 0 this is the one-step rule of Section 11.8.
        interest: How much each state's value matters, in the forms that `trace_decay` takes. By
            default the env's own where the book fixes one, else 1.
    """

    trace_kinds = ("accumulating",)
    saved = ["followon", "emphasis", "_divisor"]
    followon: float  # F, of the current state
    emphasis: float  # M
    _interest: ByState
    _has_default_rate: bool
    _divisor: float  # the largest emphasis, or 1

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
        self.learning_rate, self._divisor = learning_rate, 1.0

    @property
    def learning_rate(self) -> Any:
        """None for the default."""
        return None if self._has_default_rate else self.alpha.setting

    @learning_rate.setter
    def learning_rate(self, setting: Any) -> None:
        self.alpha = make_step_size(setting, self.encoder, 1, replacing=self.alpha)
        self._has_default_rate = setting is None
        self._follow_schedules()

    @compiled
    def _begin_episode(self, state: int) -> None:
        self._emphasize(0.0)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        gamma, rho = self._next_gamma(terminated), self._ratio(state, action)
        delta = self._td_error(state, reward, gamma, next_state)
        alpha = self.alpha.value / self._divisor if self._has_default_rate else self.alpha.value
        self.z.add(state, 0, self.emphasis)
        self.z.decay(rho)
        self.z.apply(self.v, alpha * delta)
        self.z.decay(gamma * self._next_lambda())
        self._emphasize(rho * gamma * self.followon)

    @compiled
    def _emphasize(self, inherited: float) -> None:
        """Work out F and M for the state just reached."""
        interest, decay = self._interest.at(self._state, self._observation), self._next_lambda()
        self.followon = inherited + interest
        self.emphasis = decay * interest + (1 - decay) * self.followon
        self._divisor = max(self._divisor, self.emphasis)
