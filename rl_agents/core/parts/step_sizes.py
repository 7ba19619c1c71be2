"""Step sizes: constant, on a schedule, or by the count of a pair's updates."""

from dataclasses import dataclass

import numpy as np

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.encoders import Encoder, Table
from rl_agents.core.parts.schedules import Rate, Schedule
from rl_agents.core.storage.plain import Setting


@dataclass(frozen=True)
class SampleAverage(Setting):
    """The step size 1/n for a pair's nth update, which makes its value a plain mean (Section 2.4).

    With `power` between 0.5 and 1 it is 1/n^power, which suits TD methods better.
    """

    power: float = 1.0

    def __post_init__(self) -> None:
        checks.number("power", self.power, 0, 1)


@dataclass(frozen=True)
class Unbiased(Setting):
    """A constant step size without the bias towards the initial value (Exercise 2.7)."""

    rate: float

    def __post_init__(self) -> None:
        Rate("rate", checks.number("rate", self.rate), positive=True)


LearningRate = float | Schedule | SampleAverage | Unbiased


class StepSize(Rate):
    """A rule calls `at` once for each update."""

    @compiled
    def at(self, state: int, column: int) -> float:
        return self.value

    @compiled
    def weighted(self, state: int, column: int, weight: float) -> float:
        """In place of `at`, for an update that counts `weight` times, which is above 0."""
        return self.value * weight


class CountedStepSize(StepSize):
    """Both kinds divide a gain by a running total of it, which for `Unbiased` fades."""

    saved = ["totals"]
    totals: Floats
    fading: float
    power: float

    def __init__(
        self, name: str, setting: SampleAverage | Unbiased, shape: tuple[int, int]
    ) -> None:
        is_average = isinstance(setting, SampleAverage)
        super().__init__(name, getattr(setting, "rate", 1.0))
        self.fading, self.power = 0 if is_average else self.value, getattr(setting, "power", 1.0)
        self.setting, self.totals = setting, np.zeros(shape)

    @compiled
    def at(self, state: int, column: int) -> float:
        total = self.totals[state, column] * (1 - self.fading) + self.value
        self.totals[state, column] = total
        return self.value / (total if self.power == 1 else total**self.power)

    @compiled
    def weighted(self, state: int, column: int, weight: float) -> float:
        gain = self.value * weight
        total = self.totals[state, column] * (1 - self.fading) + gain
        self.totals[state, column] = total
        share = gain / total if gain else 0.0
        return share if self.power == 1 else share**self.power


def make_step_size(
    setting: LearningRate | None,
    encoder: Encoder,
    n_columns: int,
    name: str = "learning_rate",
    replacing: StepSize | None = None,
) -> StepSize:
    """By default 0.1, shared among the active features (Equation 9.19)."""
    is_counted = isinstance(setting, SampleAverage | Unbiased)
    if replacing is not None and isinstance(replacing, CountedStepSize) != is_counted:
        raise ValueError(f"{name} cannot change between counted and plain steps: make a new agent")
    if not isinstance(setting, SampleAverage | Unbiased):
        default = min(1.0, 0.1 / encoder.squared_norm)
        return StepSize(name, default if setting is None else setting, positive=True)
    if not isinstance(encoder, Table):
        raise ValueError(f"{setting} counts each state's updates, so it needs a table")
    step_size = CountedStepSize(name, setting, (encoder.n_features, n_columns))
    if isinstance(replacing, CountedStepSize):
        step_size.totals = replacing.totals
    return step_size
