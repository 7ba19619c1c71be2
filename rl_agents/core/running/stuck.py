"""Sees that a run which is bounded only by episodes ends, though its policy may loop for ever."""

import warnings
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rl_agents.core.agent import Agent

LONGEST_EPISODE = 10_000_000
_STEPS_PER_PAIR = 1000  # the first episode in a very large maze is honestly longer
_MOST_IN_A_ROW = 3


class EpisodeCap:
    """Truncates an episode at a fixed length. It works between bursts, and so costs no step."""

    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._cap = max(LONGEST_EPISODE, _STEPS_PER_PAIR * agent.encoder.masks.size)
        self._n_cuts = self._n_in_a_row = self._steps_since_cut = 0

    def steps_left(self) -> int:
        return max(0, self._cap - self._agent._episode_steps)

    def note_steps(self, n_steps: int) -> None:
        self._steps_since_cut += n_steps
        if self.steps_left():
            return
        self._agent._abandon_episode()
        self._n_in_a_row = 1 if self._steps_since_cut > self._cap else self._n_in_a_row + 1
        self._n_cuts, self._steps_since_cut = self._n_cuts + 1, 0
        if self._n_in_a_row == _MOST_IN_A_ROW:
            raise RuntimeError(
                f"{_MOST_IN_A_ROW} episodes in a row had not ended after {self._cap:,} steps: "
                "explore more, give the env a max_episode_steps, or pass total_timesteps="
            )

    def warn(self) -> None:
        if self._n_cuts:
            warnings.warn(
                f"{self._n_cuts} of the episodes had not ended after {self._cap:,} steps, and were "
                "truncated there: give the env a max_episode_steps to do so sooner",
                stacklevel=2,
            )
