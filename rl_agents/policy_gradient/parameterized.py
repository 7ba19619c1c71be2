"""What the policies of chapter 13 share."""

from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.core.compiling.structs import Fixed, Floats, compiled
from rl_agents.core.parts.encoders import Encoder
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.parts.trace import Trace
from rl_agents.core.parts.values import Uniform, Weights

_FEW_OUTPUTS = 4


class Parameterized(Weights):
    """pi(a | s, theta), which depends on theta through a few linear outputs of x(s).

    So the gradient of ln pi for an output's weights is `slopes[output]` times x(s). A subclass
    writes `look`, which works out the distribution in a state, and `draw` and `differentiate`,
    which use that.
    """

    slopes: Floats
    few_outputs: Fixed  # how many there are, if loops over them are worth unrolling, or 0

    def __init__(self, encoder: Encoder, n_outputs: int, initial: Any, rng: Rng) -> None:
        """`initial` is as for `Weights`, or a number per output."""
        name, shape = "initial_preferences", (encoder.n_features, n_outputs)
        if checks.as_array(name, initial).ndim == 2:
            initial = checks.array(name, initial, shape)
        elif not isinstance(initial, Uniform):
            row = checks.number_or_array(name, initial, shape[1:])
            shares = encoder.squared_norm if encoder.is_binary else 1
            initial = np.broadcast_to(row / shares, shape) if row.any() else 0
        self.slopes = np.zeros(n_outputs)
        self.few_outputs = n_outputs if n_outputs <= _FEW_OUTPUTS else 0
        super().__init__(encoder, n_outputs, initial, rng)

    def look(self, state: int) -> None:
        raise NotImplementedError

    def draw(self, rng: Rng) -> int:
        raise NotImplementedError

    def differentiate(self, action: int) -> None:
        raise NotImplementedError

    @compiled
    def width(self) -> int:
        return self.few_outputs or len(self.slopes)

    @compiled
    def ascend(self, state: int, step: float) -> None:
        """theta += step * gradient of ln pi"""
        for output in range(self.width()):
            change = step * self.slopes[output]
            self.encoder.add(self.weights, state, output, change)
            self.note_change(change)

    @compiled
    def add_to(self, z: Trace, state: int, amount: float) -> None:
        """z += amount * gradient of ln pi"""
        for output in range(self.width()):
            z.add(state, output, amount * self.slopes[output])

    @compiled
    def keep_action(self, rows: Floats, t: int) -> None:
        """Write down as much of the action just taken as its index does not tell."""

    @compiled
    def recall_action(self, rows: Floats, t: int) -> None:
        """Let `differentiate` be about an action that was written down."""

    @compiled
    def forget_action(self) -> None:
        """The action has been learned from."""
