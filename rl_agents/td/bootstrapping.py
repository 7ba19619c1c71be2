"""What the TD rules share: `n_steps=` and `average_reward_rate=`."""

from typing import Any

from rl_agents.core import checks
from rl_agents.core.bases.value_agent import ValueAgent
from rl_agents.core.compiling.structs import compiled
from rl_agents.core.parts.average_reward import Differential
from rl_agents.td.window import OneStep

MAX_N_STEPS = 10_000  # an update takes time in proportion


def check_n_steps(n_steps: int) -> int:
    return checks.count("n_steps", n_steps, 1, MAX_N_STEPS)


class TDAgent(Differential, ValueAgent):
    """A rule's `_update` works out a one-step target. The first four methods shape its returns."""

    saved = ["window"]
    window: Any  # a `OneStep` or a `Window`

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.window = OneStep()

    @property
    def n_steps(self) -> int:
        return getattr(self.window, "n", 1)

    @compiled
    def _pass_back(self, i: int, state: int, action: int, later_return: float) -> float:
        """What the step before should count on, given the return from the step at place i."""
        return later_return

    @compiled
    def _only_adds_rewards(self) -> bool:
        """Whether a step without a reward leaves a return just as it is, and can be skipped."""
        return False

    @compiled
    def _note_step(self, t: int, next_state: int, terminated: bool) -> None:
        """Step t has just entered the window."""

    @compiled
    def _next_ratio(self, next_state: int) -> float:
        """The ratio of the next action, if the target depends on that action."""
        return 1.0

    @compiled
    def _take_step(
        self,
        state: int,
        action: int,
        reward: float,
        next_state: int,
        terminated: bool,
        truncated: bool,
    ) -> None:
        self.window.take(self, state, action, reward, next_state, terminated)
        self.policy.note(state, action)

    @compiled
    def _end_episode(self, last_state: int, terminated: bool) -> None:
        self.window.flush(self, last_state, terminated)
        self.average.note_end(terminated)
