"""Calls back into the user's code during `learn`."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.core.signatures import signature

Function = Callable[[Any], object]


@dataclass(frozen=True)
class Every:
    """Call `function(agent)` whenever the agent's count of steps, or episodes, reaches a multiple.

    Learning stops if the function returns False. Between calls the loop stays compiled.
    """

    function: Function
    steps: int | None = None
    episodes: int | None = None

    def __post_init__(self) -> None:
        if not _takes_one_argument(self.function):
            raise TypeError(
                f"a callback must be a function of the agent alone, not {self.function!r}. In "
                "place of Stable-Baselines3's kinds, pass Every(lambda agent: ..., steps=1000)"
            )
        if (self.steps is None) == (self.episodes is None):
            raise ValueError("Every needs either steps= or episodes=")
        unit = "episodes" if self.steps is None else "steps"
        checks.count(unit, getattr(self, unit), 1)


def _takes_one_argument(function: Any) -> bool:
    try:
        signature(function, follow_wrapped=False).bind(None)
    except TypeError:
        return False
    except ValueError:  # some built-in functions do not tell
        pass
    return True


Callbacks = Function | Every | Sequence[Function | Every] | None


class Timetable:
    """Knows when each callback is next due."""

    def __init__(self, callbacks: Callbacks, agent: Any) -> None:
        if not isinstance(callbacks, Sequence):
            callbacks = [] if callbacks is None else [callbacks]
        self._agent = agent
        self._callbacks = [c if isinstance(c, Every) else Every(c, steps=1) for c in callbacks]
        self._due = [self._next_multiple(callback) for callback in self._callbacks]

    def next_due(self) -> tuple[int, int]:
        """The earliest step and the earliest episode at which one is due."""
        step = episode = checks.MAX_COUNT
        for callback, due in zip(self._callbacks, self._due, strict=True):
            if callback.steps:
                step = min(step, due)
            else:
                episode = min(episode, due)
        return step, episode

    def call_due(self) -> bool:
        """Return whether learning should go on."""
        go_on = True
        for i, callback in enumerate(self._callbacks):
            if (due := self._next_multiple(callback)) > self._due[i]:
                self._due[i] = due
                answer = callback.function(self._agent)
                go_on &= answer is not False and answer is not np.False_
        return go_on

    def _next_multiple(self, callback: Every) -> int:
        count = self._agent.num_timesteps if callback.steps else self._agent.num_episodes
        interval = int(callback.steps or callback.episodes or 1)
        return count - count % interval + interval
