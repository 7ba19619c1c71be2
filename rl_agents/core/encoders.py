"""Turns observations into states: the integers that rules hand to value functions.

For a table the state is the observation's row. With features it is a slot that holds the
observation's features for as long as the rule may need them. Either way a weight array has a row
per feature and a column per action, and a table is the case of one-hot features.
"""

import math
from typing import ClassVar

import numpy as np

from rl_agents.core import observations
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.plain import Setting
from rl_agents.core.randomness import Rng
from rl_agents.core.structs import Fixed, Flags, Floats, Integers, Struct, compiled

MAX_WEIGHTS = 200_000_000


class Encoder(Struct):
    """Also remembers which actions are legal in each state."""

    saved: ClassVar[tuple[str, ...]] = ("masks", "masked")
    n_features: int
    n_active: Fixed  # how many features are 1 at a time
    masks: Flags
    masked: bool  # False until a mask has been seen, which spares the look-ups

    def __init__(self, n_features: int, n_active: int, n_states: int, n_actions: int) -> None:
        if n_features * n_actions > MAX_WEIGHTS:
            raise ValueError(
                f"{n_features:,} states or features times {n_actions:,} actions is past the limit "
                f"of {MAX_WEIGHTS:,} weights"
            )
        self.n_features, self.n_active = n_features, n_active
        self.masks = np.ones((n_states, n_actions), bool)

    def encode(self, numbers: Numbers, slot: int) -> int:
        raise NotImplementedError

    def dot(self, weights: Floats, state: int, column: int) -> float:
        """w . x(s)"""
        raise NotImplementedError

    def add(self, weights: Floats, state: int, column: int, change: float) -> None:
        """w += change * x(s)"""
        raise NotImplementedError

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
    def random_action(self, state: int, rng: Rng) -> int:
        """Any legal action, with equal probability."""
        n_actions = self.masks.shape[1]
        if not self.masked:
            return rng.below(n_actions)
        n_legal = 0
        for action in range(n_actions):
            n_legal += self.masks[state, action]
        skip = rng.below(n_legal)
        for action in range(n_actions):
            skip -= self.masks[state, action]
            if skip < 0:
                return action
        return 0


class Table(Encoder):
    """A row per observation. The numbers of a tuple count like digits, the last one fastest."""

    low: Integers
    sizes: Integers
    n_digits: Fixed

    def __init__(self, space: Space, n_actions: int) -> None:
        if not observations.is_finite(space):
            raise ValueError(
                f"a table cannot hold the observations of {space}: "
                "pass features=, such as TileCoding(env.observation_space)"
            )
        self.low, high = observations.bounds(space)
        self.sizes = high - self.low + 1
        self.n_digits = len(self.sizes)
        n_states = math.prod(self.sizes.tolist())
        super().__init__(n_states, 1, n_states, n_actions)

    @compiled
    def encode(self, numbers: Numbers, slot: int) -> int:
        state = numbers[0] - self.low[0]
        for i in range(1, self.n_digits):
            state = state * self.sizes[i] + (numbers[i] - self.low[i])
        return state

    @compiled
    def dot(self, weights: Floats, state: int, column: int) -> float:
        return weights[state, column]

    @compiled
    def add(self, weights: Floats, state: int, column: int, change: float) -> None:
        weights[state, column] += change


class Features(Setting, Struct):
    """A fixed map from observations to feature vectors. Agents may share one."""

    n_inputs: Fixed
    n_features: int

    def encoder(self, n_slots: int, n_actions: int) -> Encoder:
        raise NotImplementedError


class BinaryFeatures(Features):
    """Features of which `n_active` are 1 and the rest 0."""

    n_active: Fixed

    def activate(self, numbers: Numbers, active: Integers) -> None:
        """Write the indices of the features that are 1."""
        raise NotImplementedError

    def encoder(self, n_slots: int, n_actions: int) -> Encoder:
        return BinarySlots(self, n_slots, n_actions)


class BinarySlots(Encoder):
    saved = ("active",)
    features: BinaryFeatures
    active: Integers

    def __init__(self, features: BinaryFeatures, n_slots: int, n_actions: int) -> None:
        super().__init__(features.n_features, features.n_active, n_slots, n_actions)
        self.features = features
        self.active = np.zeros((n_slots, features.n_active), np.int64)

    def index_limits(self) -> dict[str, int]:
        return {"active": self.n_features}

    @compiled
    def encode(self, numbers: Numbers, slot: int) -> int:
        self.features.activate(numbers, self.active[slot])
        if self.masked:
            self.masks[slot] = True
        return slot

    @compiled
    def dot(self, weights: Floats, state: int, column: int) -> float:
        total = 0.0
        for i in range(self.n_active):
            total += weights[self.active[state, i], column]
        return total

    @compiled
    def add(self, weights: Floats, state: int, column: int, change: float) -> None:
        for i in range(self.n_active):
            weights[self.active[state, i], column] += change


def make_encoder(space: Space, features: Features | None, n_slots: int, n_actions: int) -> Encoder:
    if features is None:
        return Table(space, n_actions)
    if not isinstance(features, Features):
        raise TypeError(f"features must be such as TileCoding(...), not {features!r}")
    n_inputs = len(observations.bounds(space)[0])
    if features.n_inputs != n_inputs:
        raise ValueError(
            f"the features take {features.n_inputs} numbers, but {space} has {n_inputs}"
        )
    return features.encoder(n_slots, n_actions)
