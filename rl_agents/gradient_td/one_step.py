"""GTD2 and TDC (Section 11.7), which descend the projected Bellman error."""

from typing import Any

from rl_agents.core import envs
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.schedules import Schedule
from rl_agents.core.parts.values import StateValues
from rl_agents.gradient_td.secondary import TwoTimescales
from rl_agents.traces.general import GeneralPrediction


class TDC(TwoTimescales, GeneralPrediction):
    """TD(0) with a gradient correction, also called GTD(0).

    `GTDLambda` at lambda 0 is the same on average, but the book's update of its second vector
    puts the ratio on the TD error alone.

    Args:
        secondary_rate: The step size of the second vector: a number or a schedule.
    """

    y: StateValues

    def __init__(
        self,
        env: envs.Env | str,
        learning_rate: float | Schedule | None = None,
        *,
        secondary_rate: float | Schedule | None = None,
        **options: Any,
    ) -> None:
        super().__init__(env, learning_rate, **options)
        self._keep_secondary(StateValues(self.encoder, 0, self.rng), learning_rate, secondary_rate)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        alpha, beta = self.alpha.value, self.beta.value
        gamma, rho = self._next_gamma(terminated), self._ratio(state, action)
        delta, expected_delta = self._td_error(state, reward, gamma, next_state), self.y[state]
        self.v.add(state, alpha * rho * self._leading_error(delta, expected_delta))
        self.v.add(next_state, -alpha * rho * gamma * expected_delta)
        self.y.add(state, beta * rho * (delta - expected_delta))

    @compiled
    def _leading_error(self, delta: float, expected_delta: float) -> float:
        return delta


class GTD2(TDC):
    """Learns from the second vector alone: w += alpha rho (x - gamma x') x . v (Equation 11.29)."""

    @compiled
    def _leading_error(self, delta: float, expected_delta: float) -> float:
        return expected_delta
