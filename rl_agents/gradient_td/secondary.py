"""The second set of weights that gradient-TD methods learn (Section 11.7)."""

from typing import Any

from rl_agents.core import envs
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.guarded import live_array
from rl_agents.core.parts.schedules import Rate, Schedule
from rl_agents.core.parts.step_sizes import make_step_size
from rl_agents.core.parts.values import StateValues, Weights
from rl_agents.traces.backward import TracedPrediction
from rl_agents.traces.general import GeneralValues


class TwoTimescales(GeneralValues):
    """A subclass has `y`, the book's vector v, which estimates the expected TD error.

    Both rates default to a quarter of the usual. A much slower `y` diverges on Baird's example,
    and a much faster one holds control back on the cliff.
    """

    saved = ["y"]
    settings = ["secondary_rate"]
    y: Weights
    beta: Rate

    def _keep_secondary(
        self, y: Weights, learning_rate: Any, secondary_rate: float | Schedule | None
    ) -> None:
        default = make_step_size(None, self.encoder, 1).value / 4
        self.y, self.secondary_rate = y, default if secondary_rate is None else secondary_rate
        if learning_rate is None:
            self.learning_rate = default

    @property
    def secondary_rate(self) -> float | Schedule:
        """The book's beta."""
        return self.beta.setting

    @secondary_rate.setter
    def secondary_rate(self, setting: float | Schedule) -> None:
        self.beta = Rate("secondary_rate", setting)
        self._follow_own_schedules()

    @live_array
    def secondary_weights(self) -> Floats:
        """The book's vector v: a live array, shaped like `weights`."""
        return self.y.array

    @compiled
    def _follow_own_schedules(self) -> None:
        self.beta.follow(self.num_timesteps, self.num_episodes)

    @compiled
    def _largest_change(self) -> float:
        return self._learned.largest_change + self.y.largest_change


class TracedTwoTimescales(TwoTimescales, TracedPrediction):
    """Learns state values, with `secondary_rate` and the arguments of `TDLambda`."""

    trace_kinds = ("accumulating",)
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
