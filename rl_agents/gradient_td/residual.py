"""The residual-gradient algorithms (Section 11.5)."""

from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats, Integers, compiled
from rl_agents.core.learner import NONE
from rl_agents.core.parts.encoders import Rows
from rl_agents.core.parts.schedules import Schedule
from rl_agents.traces.general import GeneralPrediction


class ResidualGradient(GeneralPrediction):
    """Descends the mean squared Bellman error.

    Its gradient needs two independent steps from one state. The second is the step that was taken
    on the state's previous visit, so the states must be finite, and a first visit changes nothing.

    Args:
        learning_rate: The product of two samples is noisy, so the default is a tenth of the usual.
        naive: Use one step twice (Equation 11.23), which descends the mean squared TD error. The
            two errors agree if the task and the target policy are both deterministic.
    """

    saved = ["_successors", "_discounts"]
    settings = ["naive"]
    naive: bool
    _successors: Integers  # each state's last
    _discounts: Floats  # rho times gamma, of that step

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        naive: bool = False,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, **options)
        self.naive = checks.flag("naive", naive)
        if not (naive or isinstance(self.encoder, Rows)):
            raise ValueError(
                "ResidualGradient needs two steps from the very same state, so it must be able to "
                f"list the states of {self.observation_space}: naive=True needs only one"
            )
        if learning_rate is None and not naive:
            self.learning_rate = self.alpha.value / 10
        n_states = len(self.encoder.masks)
        self._successors, self._discounts = np.full(n_states, NONE), np.zeros(n_states)

    def index_limits(self) -> dict[str, int]:
        return super().index_limits() | {"_successors": len(self._successors)}

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        gamma, rho = self._next_gamma(terminated), self._ratio(state, action)
        change = self.alpha.value * rho * self._td_error(state, reward, gamma, next_state)
        successor, discount = next_state, gamma
        if not self.naive:
            successor, discount = self._successors[state], self._discounts[state]
            self._successors[state], self._discounts[state] = next_state, rho * gamma
        if successor != NONE:
            self.v.add(state, change)
            self.v.add(successor, -change * discount)
