"""Features that the user's own function works out."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_agents.core import checks, observations
from rl_agents.core.observations import Numbers, Space
from rl_agents.core.parts.encoders import MAX_WEIGHTS
from rl_agents.core.parts.features import Features
from rl_agents.features.scaled import MAX_DENSE_FEATURES, is_bounded


class FeatureFunction(Features):
    """Asks `function(observation)`, and checks each answer. A saved file leaves the function out.

    On a finite space it is asked once about every observation. On a Box it is asked at every
    step, so its agent runs in plain Python.

    Args:
        space: The env's observation space.
        function: Returns the feature vector.
        n_features: If given, the function returns the indices of the active features instead,
            always as many. An index that comes twice counts twice.
    """

    def __init__(
        self, space: Space, function: Callable[[Any], Any] | None, n_features: int | None = None
    ) -> None:
        self.space, self.function = space, function
        self._given_size = n_features
        if function is None:
            return  # as read from a file
        if not callable(function):
            raise TypeError(f"function must take an observation, and {function!r} is no function")
        low, high = np.array(observations.bounds(space), float)
        self.n_inputs = len(low)
        middle = np.where(is_bounded(low, high), [low, high], np.clip(0, low, high)).mean(axis=0)
        observation = observations.unflatten(space, middle)
        answer = function(observation)
        if np.ndim(answer) != 1 or not 0 < len(answer) <= MAX_DENSE_FEATURES:
            raise ValueError(
                f"features must be such as TileCoding(...), or a function that returns a vector of "
                f"1 to {MAX_DENSE_FEATURES:,} numbers, but at {observation} it gave {answer!r:.200}"
            )
        if n_features is None:
            self.n_features = len(answer)
        else:
            self.n_features = checks.count("n_features", n_features, 1, MAX_WEIGHTS)
            self.n_active = len(answer)
        # One vector may be untypically small, and too small a norm makes too large a step.
        squares = np.square(self._checked(answer, observation), dtype=float)
        self.squared_norm = self.n_active or max(1.0, float(squares.sum()))

    def arguments(self) -> dict[str, Any]:
        return {"space": self.space, "function": None, "n_features": self._given_size}

    def check_space(self, space: Space) -> None:
        if self.function is None:
            raise ValueError(
                "this agent's features are a function, which no saved file holds: pass the same "
                "ones again, as in load(path, features=...)"
            )
        super().check_space(space)

    def fill(self, numbers: Numbers, vector: NDArray[Any]) -> None:
        assert self.function is not None
        observation = observations.unflatten(self.space, numbers)
        vector[:] = self._checked(self.function(observation), observation)

    def _checked(self, answer: Any, observation: Any) -> NDArray[Any]:
        given, size = np.asarray(answer), self.n_active or self.n_features
        if given.shape == (size,) and given.dtype.kind in ("iu" if self.n_active else "biuf"):
            low, high = (0, self.n_features - 1) if self.n_active else (-1e100, 1e100)
            if low <= float(given.min()) and float(given.max()) <= high:
                return given
        kind = f"indices from 0 to {self.n_features - 1}" if self.n_active else "finite numbers"
        raise ValueError(
            f"the feature function must return {size} {kind}, but at {observation} it gave "
            f"{answer!r:.200}"
        )
