"""Rates that change as learning goes on."""

from dataclasses import dataclass
from typing import Any, ClassVar

from rl_agents.core import checks
from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Struct, compiled
from rl_agents.core.storage.plain import Setting


@dataclass(frozen=True)
class Schedule(Setting):
    """Goes from `start` to `end` over the agent's first `steps` or `episodes`, then stays."""

    geometric: ClassVar[bool] = False

    start: float
    end: float
    steps: int | None = None
    episodes: int | None = None

    def __post_init__(self) -> None:
        if (self.steps is None) == (self.episodes is None):
            raise ValueError("a schedule needs either steps= or episodes=")
        unit = "episodes" if self.steps is None else "steps"
        checks.count(unit, getattr(self, unit), 1)
        ends = checks.number("start", self.start), checks.number("end", self.end)
        if self.geometric and min(ends) <= 0:
            raise ValueError(f"an exponential schedule must stay above 0, not go {ends}")

    def __repr__(self) -> str:
        span = f"episodes={self.episodes}" if self.steps is None else f"steps={self.steps}"
        return f"{type(self).__name__}({self.start}, {self.end}, {span})"


class Linear(Schedule):
    """Changes by the same amount at every step or episode."""


class Exponential(Schedule):
    """Changes by the same factor at every step or episode."""

    geometric = True


class Rate(Struct):
    """A number from 0 to `high`, constant or on a schedule. Rules read `value`."""

    value: float
    start: float
    end: float
    span: int  # 0 for a constant
    by_episodes: bool
    geometric: bool

    def __init__(
        self, name: str, setting: float | Schedule, *, positive: bool = False, high: float = 1
    ) -> None:
        if isinstance(setting, Schedule):
            self.start = checks.number(f"the start of {name}", setting.start, 0, high)
            self.end = checks.number(f"the end of {name}", setting.end, 0, high)
            self.span = int(setting.steps or setting.episodes or 0)
            self.by_episodes, self.geometric = setting.steps is None, setting.geometric
        elif callable(setting):
            raise TypeError(f"{name} must be a number or a schedule such as Linear, not a function")
        else:
            setting = self.start = self.end = checks.number(name, setting, 0, high)
        if positive and self.start == self.end == 0:
            raise ValueError(f"{name} must be above 0, not {setting!r}")
        self.setting: Any = setting
        self.value = self.start

    @compiled
    def follow(self, steps: int, episodes: int) -> None:
        if not rarely(self.span != 0):
            return
        progress = (episodes if self.by_episodes else steps) / self.span
        if progress >= 1:
            self.value = self.end
        elif self.geometric:
            self.value = self.start * (self.end / self.start) ** progress
        else:
            self.value = self.start + (self.end - self.start) * progress
