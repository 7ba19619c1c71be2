"""Keeps a whole episode, for the rules that wait for its end."""

from typing import Any, ClassVar

import numpy as np

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Floats, Integers, Struct, compiled
from rl_agents.core.learner import SCRATCH, Learner
from rl_agents.core.observations import Numbers
from rl_agents.core.parts.encoders import Encoder

MAX_EPISODE_STEPS = 1_000_000
_MAX_NUMBERS = 500_000_000
_BUFFERS = ("observations", "actions", "rewards", "notes")


class Trajectory(Struct):
    """S_0, A_0, R_1, ..., S_T, with T = `length`. `rewards[t]` is R_(t+1).

    Memory is reserved for the longest episode, but taken only as it is written.
    """

    saved = ["length", *_BUFFERS]
    encoder: Encoder
    length: int
    observations: Numbers
    actions: Integers
    rewards: Floats
    notes: Floats  # whatever the rule noted at each step, such as b(A_t | S_t)

    def __init__(self, encoder: Encoder, like: Numbers, capacity: int) -> None:
        self.encoder = encoder
        self.observations = np.empty((capacity + 1, len(like)), like.dtype)
        self.observations[0] = like
        self.actions = np.empty(capacity, np.int64)
        self.rewards, self.notes = np.empty(capacity), np.empty(capacity)

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves out the memory that has not been written."""
        buffers = {name: self.saved_value(name) for name in _BUFFERS}
        return super().__getstate__() | buffers | {"capacity": len(self.actions)}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        attributes = attributes.copy()
        capacity = attributes.pop("capacity")
        for name in _BUFFERS:
            used = attributes[name]
            shape = capacity + (name == "observations"), *used.shape[1:]
            attributes[name] = np.empty(shape, used.dtype)
            attributes[name][: len(used)] = used
        super().__setstate__(attributes)

    def rows_in_use(self, name: str) -> int:
        return self.length + (name == "observations")

    def index_limits(self) -> dict[str, int]:
        return {"length": len(self.actions), "actions": self.encoder.masks.shape[1]}

    @compiled
    def state(self, t: int) -> int:
        """S_t. With features on a Box, it is valid only until the next call."""
        return self.encoder.encode(self.observations[t], SCRATCH)

    @compiled
    def start(self, numbers: Numbers) -> None:
        self.length = 0
        self._note_state(numbers)

    @compiled
    def append(self, action: int, reward: float, note: float, next_numbers: Numbers) -> None:
        t = self.length
        self.actions[t], self.rewards[t], self.notes[t] = action, reward, note
        self.length += 1
        self._note_state(next_numbers)

    @compiled
    def _note_state(self, numbers: Numbers) -> None:
        for i in range(len(numbers)):
            self.observations[self.length, i] = numbers[i]


class WholeEpisodes(Learner):
    """Mix this in before the agent's base, call `_keep_episodes`, and write `_learn_episode`."""

    needs_episodes: ClassVar[bool] = True
    saved = ["episode", "_n_cuts"]
    episode: Trajectory
    _n_cuts: int

    def _keep_episodes(self, max_episode_steps: int) -> None:
        """An episode that reaches this length is learned from as if truncated, and goes on."""
        most = _MAX_NUMBERS // (len(self._observation) + 3)
        capacity = checks.count("max_episode_steps", max_episode_steps, 1, most)
        self.episode = Trajectory(self.encoder, self._observation, capacity)

    def _inexactness(self) -> str:
        return (
            f"episodes reached max_episode_steps={len(self.episode.actions):,}, and were "
            "learned from as if truncated there"
        )

    @compiled
    def _is_inexact(self) -> bool:
        return self._n_cuts > 0

    @compiled
    def _learn_episode(self, terminated: bool) -> None:
        """Learn from `episode`, which has at least one step."""

    @compiled
    def _note(self, state: int, action: int) -> float:
        """What to keep in `episode.notes` for this step."""
        return 0.0

    @compiled
    def _begin_episode(self, state: int) -> None:
        self.episode.start(self._observation)

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        self.episode.append(action, reward, self._note(state, action), self._observation)
        self._cut_if_full(terminated)

    @compiled
    def _cut_if_full(self, terminated: bool) -> None:
        if self.episode.length == len(self.episode.actions) and not terminated:
            self._n_cuts += 1
            self._end_episode(self._state, False)

    @compiled
    def _end_episode(self, last_state: int, terminated: bool) -> None:
        if self.episode.length:
            self._learn_episode(terminated)
        self.episode.start(self._observation)
