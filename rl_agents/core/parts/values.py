"""Value functions, in a table or linear in features."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Fixed, Floats, Struct, compiled
from rl_agents.core.parts.encoders import Encoder, Rows
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.storage.plain import Setting


@dataclass(frozen=True)
class Uniform(Setting):
    """Initial values drawn between `low` and `high`, from the agent's seed."""

    low: float
    high: float

    def __post_init__(self) -> None:
        checks.number("high", self.high, checks.number("low", self.low))


class Weights(Struct):
    """What is learned: a weight per feature and column."""

    saved = ["weights", "largest_change"]
    encoder: Encoder
    weights: Floats  # (states or features, columns)
    rng: Rng
    lowest: float  # of the initial weights, if they are random
    spread: float
    largest_change: float
    # Loops over this many actions are compiled apart. Finite problems all share a grid's number,
    # so that they also share their kernels.
    usual_width: Fixed = 4

    def __init__(self, encoder: Encoder, n_columns: int, initial: Any, rng: Rng) -> None:
        """`initial` is a number, a `Uniform` spread, or the weights themselves.

        With binary features the first two are values. With others they go to every weight.
        """
        self.encoder, self.rng = encoder, rng
        basis = self.basis
        self.weights = np.zeros((basis.n_features, n_columns))
        if not isinstance(encoder, Rows):
            self.usual_width = self.width()
        shares = basis.squared_norm if basis.is_binary else 1
        if isinstance(initial, Uniform):
            self.spread = (initial.high - initial.low) / shares
            self.weights[:] = self.lowest = initial.low / shares
            self.call("randomize")
        elif checks.as_array("initial_values", initial).ndim:
            self.array[:] = checks.array("initial_values", initial, self.array.shape)
        elif value := checks.number("initial_values", initial):
            self.weights[:] = value / shares

    @property
    def basis(self) -> Encoder:
        """The encoder of the features that the weights belong to."""
        return self.encoder

    @property
    def array(self) -> Floats:
        """The live weights, in the shape that users see."""
        return self.weights

    @compiled
    def width(self) -> int:
        """How many values a state has."""
        return self.weights.shape[1]

    @compiled
    def estimate(self, state: int, column: int) -> float:
        return self.encoder.dot(self.weights, state, column)

    @compiled
    def note_change(self, change: float) -> None:
        """Whatever changes `weights` directly tells us by how much, so divergence is noticed."""
        if rarely(not abs(change) <= self.largest_change):
            self.largest_change = abs(change)

    @compiled
    def randomize(self) -> None:
        if self.spread:
            for feature in range(self.weights.shape[0]):
                for action in range(self.weights.shape[1]):
                    self.weights[feature, action] = self.lowest + self.spread * self.rng.random()


class StateValues(Weights):
    """v(s), read as `v[state]`."""

    def __init__(self, encoder: Encoder, initial: Any, rng: Rng) -> None:
        super().__init__(encoder, 1, initial, rng)

    @property
    def array(self) -> Floats:
        return self.weights[:, 0]

    @compiled
    def __getitem__(self, state: int) -> float:
        return self.encoder.dot(self.weights, state, 0)

    @compiled
    def add(self, state: int, change: float) -> None:
        """w += change * gradient of v(s). In a table, v(s) += change."""
        self.encoder.add(self.weights, state, 0, change)
        self.note_change(change)


class ActionValues(Weights):
    """q(s, a), read as `q[state, action]`. Maxima and means are over the legal actions."""

    def table(self) -> Floats:
        """Without features, every value as (states, actions)."""
        return self.weights

    def set_table(self, values: Floats) -> None:
        self.weights[:] = values

    @compiled
    def __getitem__(self, pair: tuple[int, int]) -> float:
        return self.encoder.dot(self.weights, pair[0], pair[1])

    @compiled
    def estimate(self, state: int, column: int) -> float:
        return self[state, column]

    @compiled
    def cell(self, state: int, action: int) -> tuple[int, int]:
        """The state and column whose weights an update of q(s, a) changes."""
        return state, action

    @compiled
    def error(self, state: int, action: int, target: float) -> float:
        """How far the value that an update would change lies below `target`."""
        return target - self[state, action]

    @compiled
    def add(self, state: int, action: int, change: float) -> None:
        """w += change * gradient of q(s, a). In a table, q(s, a) += change."""
        row, column = self.cell(state, action)
        self.encoder.add(self.weights, row, column, change)
        self.note_change(change)

    @compiled
    def _is_usual(self) -> bool:
        """Whether a loop over the actions can be the one that is unrolled, with no masks."""
        return not (rarely(self.encoder.masked) or rarely(self.width() != self.usual_width))

    @compiled
    def max(self, state: int) -> float:
        if self._is_usual():
            return self._max(state, self.usual_width)
        return self._max(state, self.width())

    @compiled
    def _max(self, state: int, width: int) -> float:
        best = -math.inf
        for action in range(width):
            if self.encoder.allows(state, action):
                best = max(best, self[state, action])
        return best

    @compiled
    def mean(self, state: int) -> float:
        total, n_legal = 0.0, 0
        for action in range(self.width()):
            if self.encoder.allows(state, action):
                total += self[state, action]
                n_legal += 1
        return total / n_legal

    @compiled
    def first_best(self, state: int) -> tuple[int, float, int]:
        """The lowest of the greedy actions, its value, and how many actions have that value."""
        if self._is_usual():
            return self._first_best(state, self.usual_width)
        return self._first_best(state, self.width())

    @compiled
    def _first_best(self, state: int, width: int) -> tuple[int, float, int]:
        first, best, n_tied = 0, -math.inf, 0
        for action in range(width):
            if self.encoder.allows(state, action):
                value = self[state, action]
                better = value > best
                n_tied = 1 if better else n_tied + (value == best)
                first = action if better else first
                best = value if better else best
        return first, best, n_tied

    @compiled
    def argmax(self, state: int, rng: Rng) -> int:
        """A greedy action, with ties broken at random."""
        first, best, n_tied = self.first_best(state)
        if rarely(n_tied > 1):
            skip = rng.below(n_tied)
            for action in range(first, self.width()):
                skip -= self.encoder.allows(state, action) and self[state, action] == best
                if skip < 0:
                    return action
        return first
