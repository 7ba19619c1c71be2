"""Features x(s, a) of a state and an action, so that actions share their weights (Section 10.1)."""

from typing import Any

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.encoders import Encoder, Table
from rl_agents.core.parts.features import DenseRows
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.parts.values import ActionValues
from rl_agents.features.matrix import FeatureMatrix


def read_action_features(env: envs.Env, encoder: Encoder, action_features: Any) -> Floats:
    """As a checked (observations, actions, features) array. True stands for the env's own."""
    if not isinstance(encoder, Table):
        raise ValueError("pass either features= or action_features=, not both")
    if action_features is True:
        action_features = getattr(env.unwrapped, "action_features", None)
        if action_features is None:
            raise ValueError(f"{env.unwrapped} carries no action_features: pass them as an array")
    pairs, shape = encoder.masks.shape, checks.as_array("action_features", action_features).shape
    if len(shape) != 3 or shape[:2] != pairs or not shape[2]:
        raise ValueError(
            f"action_features must be of shape ({pairs[0]}, {pairs[1]}, features), not {shape}"
        )
    return checks.array("action_features", action_features, shape)


class SharedValues(ActionValues):
    """q(s, a) = w . x(s, a). To `pairs`, each state and action is a state with one value."""

    pairs: Encoder

    def __init__(self, encoder: Encoder, action_features: Floats, initial: Any, rng: Rng) -> None:
        features = FeatureMatrix(action_features.reshape(encoder.masks.size, -1))
        self.pairs = DenseRows(features.space, features, 1)
        super().__init__(encoder, 1, initial, rng)

    @property
    def basis(self) -> Encoder:
        return self.pairs

    @property
    def array(self) -> Floats:
        return self.weights[:, 0]

    def table(self) -> Floats:
        return (self.pairs.source.matrix @ self.array).reshape(self.encoder.masks.shape)

    def set_table(self, values: Floats) -> None:
        raise AttributeError("q_values follow from the action features: write to weights")

    @compiled
    def width(self) -> int:
        return self.encoder.masks.shape[1]

    @compiled
    def __getitem__(self, pair: tuple[int, int]) -> float:
        return self.pairs.dot(self.weights, pair[0] * self.width() + pair[1], 0)

    @compiled
    def add(self, state: int, action: int, change: float) -> None:
        self.pairs.add(self.weights, state * self.width() + action, 0, change)
        self.note_change(change)
