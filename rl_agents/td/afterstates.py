"""Afterstates (Section 6.8): actions that lead to the same position share one value."""

from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats, Integers, compiled
from rl_agents.core.parts.encoders import Encoder, Rows
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.parts.values import ActionValues
from rl_agents.exact.guards import refuse_changed


def read_afterstates(
    env: envs.Env, encoder: Encoder, afterstates: Any, known_rewards: Any
) -> tuple[Integers, Floats]:
    """Both as checked (states, actions) arrays. True stands for those of the env's model."""
    if not isinstance(encoder, Rows):
        raise ValueError("afterstates= needs finite states")
    shape = encoder.masks.shape
    if afterstates is True:
        model: Any = getattr(env.unwrapped, "model", None)
        if getattr(model, "afterstates", None) is None:
            raise ValueError(f"{env.unwrapped} names no afterstates: pass them as an array")
        refuse_changed(env)
        afterstates = model.afterstates
        if known_rewards is None:
            known_rewards = model.pair_rewards
    rows = checks.array("afterstates", afterstates, shape)
    if ((rows < 0) | (rows >= shape[0]) | (rows % 1 != 0)).any():
        raise ValueError(f"afterstates must be states: whole numbers from 0 to {shape[0] - 1}")
    if known_rewards is None:
        known_rewards = np.zeros(shape)
    rewards = checks.array("known_rewards", known_rewards, shape)
    return np.ascontiguousarray(rows, np.int64), np.ascontiguousarray(rewards)


class AfterstateValues(ActionValues):
    """q(s, a) = the known part of the reward + the learned value of the afterstate."""

    afterstates: Integers
    known_rewards: Floats

    def __init__(
        self, encoder: Encoder, afterstates: Integers, known_rewards: Floats, initial: Any, rng: Rng
    ) -> None:
        self.afterstates, self.known_rewards = afterstates, known_rewards
        super().__init__(encoder, 1, initial, rng)

    @property
    def array(self) -> Floats:
        return self.weights[:, 0]

    def table(self) -> Floats:
        return self.known_rewards + self.array[self.afterstates]

    def set_table(self, values: Floats) -> None:
        raise AttributeError("q_values follow from the afterstates' values: write to weights")

    @compiled
    def width(self) -> int:
        return self.afterstates.shape[1]

    @compiled
    def __getitem__(self, pair: tuple[int, int]) -> float:
        return self.known_rewards[pair] + self.encoder.dot(self.weights, self.afterstates[pair], 0)

    @compiled
    def cell(self, state: int, action: int) -> tuple[int, int]:
        return self.afterstates[state, action], 0
