"""The policy over continuous actions (Section 13.7)."""

import math
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Floats, compiled
from rl_agents.core.parts.encoders import MAX_WEIGHTS, Encoder
from rl_agents.core.parts.randomness import Rng
from rl_agents.policy_gradient.parameterized import Parameterized

_MAX_EXPONENT = 50.0  # far past any useful deviation, and short of overflow


class Gaussian(Parameterized):
    """Each number of the action is normal, and independent of the others (Equation 13.20).

    The outputs are all the means, then the logarithms of all the deviations over `initial_std`.
    The loop sees one action, 0, whose numbers are in `action`.
    """

    saved = ["action", "is_drawn"]
    initial_std: Floats
    means: Floats  # in the state of the last `look`
    stds: Floats
    action: Floats  # before any clipping
    is_drawn: bool  # whether that is our own draw, and not yet learned from

    def __init__(
        self, encoder: Encoder, space: Box, initial: Any, initial_std: Any, rng: Rng
    ) -> None:
        if space.dtype is None or space.dtype.kind != "f" or not space.low.size:
            raise TypeError(f"a Gaussian policy needs actions of real numbers, not {space}")
        size = space.low.size
        checks.count(
            "the policy's number of weights", 2 * size * encoder.n_features, 1, MAX_WEIGHTS
        )
        std = checks.number_or_array("initial_std", initial_std, space.shape)
        for extreme in std.min(), std.max():
            checks.number("initial_std", float(extreme), 1e-30, 1e30)
        self.space, self.initial_std = space, np.full(space.shape, std).ravel()
        self.means, self.stds, self.action = np.zeros((3, size))
        self._low, self._high = np.nan_to_num([space.low.ravel(), space.high.ravel()])
        super().__init__(encoder, 2 * size, initial, rng)

    def clipped(self, numbers: Floats) -> NDArray[Any]:
        """The action of the space, or each of a batch, that is nearest to these numbers."""
        inside = np.minimum(np.maximum(numbers, self._low), self._high).astype(self.space.dtype)
        return inside.reshape(numbers.shape[:-1] + self.space.shape)

    def read(self, action: Any) -> None:
        """Take a caller's action. If that is our own draw, clipped, the draw stands."""
        numbers = checks.array("an action", action, self.space.shape)
        if not (self.is_drawn and (numbers == self.clipped(self.action)).all()):
            self.action[:], self.is_drawn = numbers.ravel(), False

    @compiled
    def look(self, state: int) -> None:
        size = len(self.means)
        for i in range(size):
            self.means[i] = self.encoder.dot(self.weights, state, i)
            exponent = self.encoder.dot(self.weights, state, size + i)
            exponent = min(max(exponent, -_MAX_EXPONENT), _MAX_EXPONENT)
            self.stds[i] = self.initial_std[i] * math.exp(exponent)

    @compiled
    def draw(self, rng: Rng) -> int:
        self.sample(rng, self.action)
        self.is_drawn = True
        return 0

    @compiled
    def sample(self, rng: Rng, numbers: Floats) -> None:
        for i in range(len(numbers)):
            radius = math.sqrt(-2 * math.log(1 - rng.random()))  # Box and Muller's method
            numbers[i] = self.means[i] + self.stds[i] * radius * math.cos(math.tau * rng.random())

    @compiled
    def differentiate(self, action: int) -> None:
        """Exercise 13.4."""
        size = len(self.means)
        for i in range(size):
            deviations = (self.action[i] - self.means[i]) / self.stds[i]
            self.slopes[i] = deviations / self.stds[i]
            self.slopes[size + i] = deviations * deviations - 1

    @compiled
    def mode(self) -> int:
        return 0

    @compiled
    def keep_action(self, rows: Floats, t: int) -> None:
        for i in range(len(self.action)):
            rows[t, i] = self.action[i]

    @compiled
    def recall_action(self, rows: Floats, t: int) -> None:
        for i in range(len(self.action)):
            self.action[i] = rows[t, i]

    @compiled
    def forget_action(self) -> None:
        self.is_drawn = False
