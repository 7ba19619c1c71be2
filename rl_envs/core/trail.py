"""The recent steps of the current episode, kept for drawing."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rl_envs.core.rules import Buffer

TRAIL_LENGTH = 512
_ACTION, _REWARD, _RETURN, _STATE = range(4)


class Trail(NamedTuple):
    """The episode so far, as a picture needs it."""

    states: NDArray[np.float64]  # the last TRAIL_LENGTH state vectors, the current one last
    actions: NDArray[np.int64]  # actions[i] led from states[i] to states[i + 1]
    steps: int
    reward: float
    episode_return: float


def new_ring(state_size: int, wanted: bool) -> NDArray[np.float64]:
    return np.zeros((TRAIL_LENGTH if wanted else 0, _STATE + state_size))


def record(ring: Buffer, steps: int, action: int, reward: float, state: Buffer) -> None:
    """Note the state after `steps` steps. Like the rules, this runs in Python and compiled."""
    row, earlier = steps % TRAIL_LENGTH, (steps - 1) % TRAIL_LENGTH
    ring[row, _ACTION] = action
    ring[row, _REWARD] = reward
    ring[row, _RETURN] = reward + (ring[earlier, _RETURN] if steps else 0.0)
    for i in range(len(state)):
        ring[row, _STATE + i] = state[i]


def read(ring: NDArray[np.float64], steps: int, state: NDArray[Any]) -> Trail:
    rows = ring[np.arange(max(0, steps + 1 - TRAIL_LENGTH), steps + 1) % TRAIL_LENGTH]
    rows[-1, _STATE:] = state  # the user may have set it since the last step
    actions = rows[1:, _ACTION].astype(np.int64)
    return Trail(rows[:, _STATE:], actions, steps, rows[-1, _REWARD], rows[-1, _RETURN])
