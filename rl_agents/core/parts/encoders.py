"""Turns observations into states: the integers that rules hand to value functions.

In a finite space the state is the observation's row. In a Box it is a slot, which holds the
observation's features for as long as the rule may need them. Either way a weight array has a row
per feature and a column per action, and a table is the case of one-hot features.
"""

import math
from typing import Any, ClassVar

import numpy as np

from rl_agents.core import observations
from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Fixed, Flags, Floats, Integers, Struct, compiled
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.parts.randomness import Rng

MAX_WEIGHTS = 200_000_000


class Encoder(Struct):
    """Gives each state's feature vector x(s), and remembers which actions are legal there.

    x(s) has `amount(s, i)` at `index(s, i)` for each i below `n_entries()`, and 0 elsewhere.
    """

    is_binary: ClassVar[bool] = True
    saved = ["masks", "masked"]
    n_features: int
    squared_norm: float  # of a typical x(s); for binary features, how many are active
    masks: Flags
    masked: bool  # False until a mask has been seen, which spares the look-ups

    def __init__(self, n_features: int, squared_norm: float, n_states: int, n_actions: int) -> None:
        if max(n_features, n_states) * n_actions > MAX_WEIGHTS:
            raise ValueError(
                f"{max(n_features, n_states):,} states or features times {n_actions:,} actions is "
                f"past the limit of {MAX_WEIGHTS:,} weights"
            )
        self.n_features, self.squared_norm = n_features, squared_norm
        self.source: Any = None  # the `Features`, which compiled code need not know of
        self.masks = np.ones((n_states, n_actions), bool)

    def encode(self, numbers: Numbers, slot: int) -> int:
        raise NotImplementedError

    def n_entries(self) -> int:
        raise NotImplementedError

    def index(self, state: int, entry: int) -> int:
        raise NotImplementedError

    @compiled
    def amount(self, state: int, entry: int) -> float:
        return 1.0

    @compiled
    def dot(self, weights: Floats, state: int, column: int) -> float:
        """w . x(s)"""
        total = -0.0  # unlike 0.0, this adds nothing to any number, so a table skips the addition
        for i in range(self.n_entries()):
            total += weights[self.index(state, i), column] * self.amount(state, i)
        return total

    @compiled
    def add(self, weights: Floats, state: int, column: int, change: float) -> None:
        """w += change * x(s)"""
        for i in range(self.n_entries()):
            weights[self.index(state, i), column] += change * self.amount(state, i)

    @compiled
    def allows(self, state: int, action: int) -> bool:
        return not self.masked or self.masks[state, action]

    @compiled
    def set_mask(self, state: int, mask: Flags) -> None:
        self.masked = True
        for action in range(len(mask)):
            self.masks[state, action] = mask[action]

    @compiled
    def swap_mask(self, state: int, mask: Flags) -> None:
        self.masked = True
        for action in range(len(mask)):
            mask[action], self.masks[state, action] = self.masks[state, action], mask[action]

    @compiled
    def count_legal(self, state: int) -> int:
        count = 0
        for action in range(self.masks.shape[1]):
            count += self.allows(state, action)
        return count

    @compiled
    def random_action(self, state: int, rng: Rng) -> int:
        """Any legal action, with equal probability."""
        n_actions = self.masks.shape[1]
        if not rarely(self.masked):
            return rng.below(n_actions)
        skip = rng.below(self.count_legal(state))
        for action in range(n_actions):
            skip -= self.masks[state, action]
            if skip < 0:
                return action
        return 0


class Rows(Encoder):
    """A state per observation. The numbers of a tuple count like digits, the last one fastest."""

    low: Integers
    sizes: Integers
    n_digits: Fixed

    def __init__(self, space: Space, n_features: int, squared_norm: float, n_actions: int) -> None:
        super().__init__(n_features, squared_norm, count_rows(space), n_actions)
        self.low, high = observations.bounds(space)
        self.sizes = high - self.low + 1
        self.n_digits = len(self.sizes)

    def all_observations(self) -> Integers:
        """The numbers of each row's observation."""
        digits = np.unravel_index(np.arange(len(self.masks)), self.sizes.tolist())
        return np.column_stack(digits) + self.low

    @compiled
    def encode(self, numbers: Numbers, slot: int) -> int:
        state = numbers[0] - self.low[0]
        for i in range(1, self.n_digits):
            state = state * self.sizes[i] + (numbers[i] - self.low[i])
        return state


class Table(Rows):
    """One-hot features."""

    def __init__(self, space: Space, n_actions: int) -> None:
        if not observations.is_finite(space):
            raise ValueError(
                f"a table cannot hold the observations of {space}: "
                "pass features=, such as TileCoding(env.observation_space)"
            )
        super().__init__(space, count_rows(space), 1, n_actions)

    @compiled
    def n_entries(self) -> int:
        return 1

    @compiled
    def index(self, state: int, entry: int) -> int:
        return state


class Featureless(Encoder):
    """Slots that hold only masks, for whoever reads the observations themselves."""

    def __init__(self, n_slots: int, n_actions: int) -> None:
        super().__init__(0, 1, n_slots, n_actions)

    @compiled
    def encode(self, numbers: Numbers, slot: int) -> int:
        if self.masked:
            self.masks[slot] = True
        return slot


def count_rows(space: Space) -> int:
    low, high = observations.bounds(space)
    return math.prod(b - a + 1 for a, b in zip(low.tolist(), high.tolist(), strict=True))
