"""The average-reward setting (Section 10.3): rewards count by how far they exceed their mean."""

from rl_agents.core import envs
from rl_agents.core.agent import Agent
from rl_agents.core.compiling.structs import Struct, compiled
from rl_agents.core.parts.step_sizes import (
    CountedStepSize,
    LearningRate,
    SampleAverage,
    StepSize,
    Unbiased,
)


class NoAverage(Struct):
    """Stands in for `AverageReward` in a discounted rule, and compiles to nothing."""

    saw_an_end: bool

    @compiled
    def excess(self, reward: float) -> float:
        return reward

    @compiled
    def learn(self, error: float) -> None:
        """Move the estimate by a TD error."""

    @compiled
    def note_end(self, terminated: bool) -> None:
        """An episode is over."""

    @compiled
    def follow(self, steps: int, episodes: int) -> None:
        """Bring any schedule up to date."""


class AverageReward(NoAverage):
    """The book's R-bar, with its step size beta."""

    saved = ["value", "beta", "saw_an_end"]
    value: float
    beta: StepSize

    def __init__(self, rate: LearningRate) -> None:
        if isinstance(rate, SampleAverage | Unbiased):
            self.beta = CountedStepSize("average_reward_rate", rate, (1, 1))
        else:
            self.beta = StepSize("average_reward_rate", rate, positive=True)

    @compiled
    def excess(self, reward: float) -> float:
        return reward - self.value

    @compiled
    def learn(self, error: float) -> None:
        self.value += self.beta.at(0, 0) * error

    @compiled
    def note_end(self, terminated: bool) -> None:
        self.saw_an_end |= terminated

    @compiled
    def follow(self, steps: int, episodes: int) -> None:
        self.beta.follow(steps, episodes)


class Differential(Agent):
    """Mix this in for a rule that `average_reward_rate=` makes differential.

    The constructor passes what `_choose_setting` returns as its base's `gamma`. The rule uses
    `average.excess(reward)` for the reward, and calls `average.learn` and `average.note_end`.
    """

    saved = ["average"]
    average: NoAverage

    def _choose_setting(self, gamma: float | None, rate: LearningRate | None) -> float | None:
        if rate is None:
            self.average = NoAverage()
            return gamma
        self.average = AverageReward(rate)
        _refuse_discount(gamma)
        return 1.0

    @property
    def average_reward(self) -> float:
        """The estimate of the reward per step."""
        if not isinstance(self.average, AverageReward):
            raise AttributeError("only an agent with an average_reward_rate= estimates that")
        return self.average.value

    def _check_goal(self, steps: int | None, episodes: int | None) -> tuple[int, int]:
        if isinstance(self.average, AverageReward):
            _refuse_discount(self.gamma)
            _refuse_episodes(self.env)
        return super()._check_goal(steps, episodes)

    def _inexactness(self) -> str:
        return (
            "average_reward_rate= is for continuing tasks, but an episode terminated, so "
            "average_reward is not the reward per step"
        )

    @compiled
    def _is_inexact(self) -> bool:
        return self.average.saw_an_end

    @compiled
    def _follow_own_schedules(self) -> None:
        self.average.follow(self.num_timesteps, self.num_episodes)


def _refuse_discount(gamma: float | None) -> None:
    if gamma not in (None, 1):
        raise ValueError(f"average_reward_rate= replaces discounting, so gamma cannot be {gamma}")


def _refuse_episodes(env: envs.Env) -> None:
    if not getattr(env.unwrapped, "continuing", True):
        raise ValueError(
            f"average_reward_rate= is for continuing tasks, and the episodes of {env.unwrapped} end"
        )
