"""What a problem's rules look like, and the sampling that they share.

Rules are a NamedTuple of numbers and arrays with two methods. They run as plain Python under
`env.step` and, unchanged, compiled by Numba under an agent's `learn`. So that both give the same
bits, they index arrays one element at a time, use `math` and not NumPy, and write `x * x`, never
`x**2`. They draw with `rng.random()` and `rng.standard_normal()` alone. They may call plain
functions that keep to the same. Where such a function tests an argument for None, the branch that
does not apply is left out of the compiled code.
"""

from bisect import bisect_right
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

# An array when compiled; a memoryview in Python, where indexing it gives plain numbers fast.
type Buffer = Any

# Under a name of its own, because the compiled form in `search` needs an entry at the upper end.
locate = partial(bisect_right)


class Rules(Protocol):
    """A problem's dynamics over a state vector, whose leading entries are the observation.

    The vector is int64 or float64, and holds all that changes: the rules' own arrays are constant.
    Rules with a Python callable among their fields are never compiled. A third method,
    `begin(state, rng)`, is optional: on the first or a seeded reset it may fill the zeroed vector.
    """

    def reset(self, state: Buffer, rng: np.random.Generator) -> None:
        """Write an episode's first state. Entries left alone last until a seeded reset."""

    def step(self, state: Buffer, action: int, rng: np.random.Generator) -> tuple[float, bool]:
        """Move the state on. Return the reward, and whether the episode has terminated."""


def start_anywhere(starts: Buffer | None, state: Buffer, rng: np.random.Generator) -> None:
    """Begin the state vector with a random row of `starts`, if there are any."""
    if starts is not None:
        row = int(rng.random() * len(starts))
        for i in range(starts.shape[1]):
            state[i] = starts[row, i]


def clip(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def cumulative_rows(probabilities: NDArray[np.float64], starts: NDArray[Any]) -> NDArray[Any]:
    """Running sums within each row `starts[i]:starts[i + 1]`. Every row ends at exactly 1."""
    sums = np.empty(len(probabilities))
    lengths = np.diff(starts)
    for length in np.flatnonzero(np.bincount(lengths)):
        entries = starts[:-1][lengths == length, None] + np.arange(length)
        running = probabilities[entries]
        running.cumsum(axis=1, out=running)
        running /= running[:, -1:].copy()
        sums[entries] = running
    return sums


def random_if(rng: np.random.Generator, advances: bool) -> float:
    """The next `rng.random()` if `advances`, or else any number from 0 to under 1."""
    return rng.random() if advances else 0.0


def draw(cumulative: Buffer, first: int, end: int, rng: np.random.Generator) -> int:
    """Sample an index in `first:end` from a row of running sums. A row of one draws nothing."""
    last = end - 1
    return locate(cumulative, random_if(rng, first < last), first, last)
