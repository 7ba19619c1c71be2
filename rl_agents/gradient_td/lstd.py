"""Least-squares TD (Section 9.8)."""

import math
from typing import Any

import numpy as np

from rl_agents.core import checks, envs
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.traces.general import GeneralPrediction

MAX_FEATURES = 10_000


class LSTD(GeneralPrediction):
    """Solves for the TD fixed point of all the data so far. It has no step size, and never forgets.

    Time per step and memory grow with the square of the number of features. Off policy, each
    transition counts with its importance-sampling ratio.

    Args:
        regularization: The book's epsilon: how strongly the weights are held to their first values.
    """

    saved = ["inverse"]
    inverse: Floats  # of the book's matrix A
    _row: Floats  # the book's v

    def __init__(
        self, env: envs.Env | str, *, regularization: float = 0.01, **options: Any
    ) -> None:
        self.learning_rate = options.get("learning_rate")
        super().__init__(env, **options)
        size = checks.count("LSTD's number of features", self.encoder.n_features, 1, MAX_FEATURES)
        self.inverse, self._row = np.eye(size), np.zeros(size)
        self.inverse /= checks.number("regularization", regularization, 1e-12, 1e100)

    @property
    def learning_rate(self) -> Any:
        return None

    @learning_rate.setter
    def learning_rate(self, setting: Any) -> None:
        if setting is not None:
            raise TypeError("LSTD takes no learning_rate")

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        gamma, rho = self._next_gamma(terminated), self._ratio(state, action)
        delta = self._td_error(state, reward, gamma, next_state)
        encoder, inverse, row = self.encoder, self.inverse, self._row
        for j in range(len(row)):
            row[j] = rho * (
                encoder.dot(inverse, state, j) - gamma * encoder.dot(inverse, next_state, j)
            )
        denominator = 1 + self._times_features(row, state)
        if not denominator:  # A is singular
            self.v.note_change(math.inf)
            return
        for i in range(len(row)):
            gain = self._times_features(inverse[i], state) / denominator
            if gain:
                for j in range(len(row)):
                    inverse[i, j] -= gain * row[j]
                # This keeps w equal to the box's A^-1 b, and spares that product.
                self.v.weights[i, 0] += gain * rho * delta
                self.v.note_change(gain * rho * delta)

    @compiled
    def _times_features(self, vector: Floats, state: int) -> float:
        total = 0.0
        for i in range(self.encoder.n_entries()):
            total += vector[self.encoder.index(state, i)] * self.encoder.amount(state, i)
        return total
