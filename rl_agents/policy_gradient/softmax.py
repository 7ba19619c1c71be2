"""Policies over Discrete actions: the softmax (Equation 13.2) and the Bernoulli-logistic unit."""

import math
from typing import Any

import numpy as np

from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Fixed, Floats, compiled
from rl_agents.core.parts.encoders import Encoder
from rl_agents.core.parts.randomness import Rng
from rl_agents.policy_gradient.parameterized import Parameterized

_FEW_ACTIONS = 16  # among so few, it is quicker to go through all than to stop at a random place


class Softmax(Parameterized):
    """Each legal action's probability is in proportion to exp(h(s, a)), with h linear."""

    pi: Floats  # in the state of the last `look`
    first_learned: Fixed  # the actions before this one have the preference 0

    def __init__(self, encoder: Encoder, initial: Any, rng: Rng, first_learned: int = 0) -> None:
        self.pi, self.first_learned = np.zeros(encoder.masks.shape[1]), first_learned
        super().__init__(encoder, len(self.pi) - first_learned, initial, rng)

    @compiled
    def look(self, state: int) -> None:
        pi, highest, total = self.pi, -math.inf, 0.0
        for action in range(self._n_actions()):
            pi[action] = self._preference(state, action)
            highest = max(highest, pi[action])
        for action in range(self._n_actions()):
            pi[action] = math.exp(pi[action] - highest)
            total += pi[action]
        share = 1 / total
        for action in range(self._n_actions()):
            pi[action] *= share

    @compiled
    def draw(self, rng: Rng) -> int:
        chance, choice = rng.random(), 0
        for action in range(self._n_actions()):
            choice = action if (chance >= 0) & (self.pi[action] > 0) else choice
            chance -= self.pi[action]
            if self._n_actions() > _FEW_ACTIONS and chance < 0:
                break
        return choice

    @compiled
    def mode(self) -> int:
        best = 0
        for action in range(self._n_actions()):
            best = action if self.pi[action] > self.pi[best] else best
        return best

    @compiled
    def differentiate(self, action: int) -> None:
        """Equation 13.9, and Exercise 13.5."""
        for output in range(self.width()):
            other = output + self.first_learned
            self.slopes[output] = (1.0 if other == action else 0.0) - self.pi[other]

    @compiled
    def differentiate_mean(self, values: Floats) -> None:
        """For the gradient of the sum over a of pi(a | s) values[a], in place of ln pi's."""
        mean = self.mean(values)
        for output in range(self.width()):
            action = output + self.first_learned
            self.slopes[output] = self.pi[action] * (values[action] - mean)

    @compiled
    def mean(self, values: Floats) -> float:
        total = 0.0
        for action in range(self._n_actions()):
            total += self.pi[action] * values[action]
        return total

    @compiled
    def _n_actions(self) -> int:
        return self.first_learned + self.width()

    @compiled
    def _preference(self, state: int, action: int) -> float:
        if rarely(not self.encoder.allows(state, action)):
            return -math.inf
        output = action - self.first_learned
        return self.encoder.dot(self.weights, state, output) if output >= 0 else 0.0


def bernoulli(encoder: Encoder, initial: Any, rng: Rng) -> Softmax:
    """P(second action) = 1 / (1 + exp(-theta . x)), which is the softmax of 0 and theta . x."""
    if encoder.masks.shape[1] != 2:
        raise ValueError(f'policy="bernoulli" needs 2 actions, not {encoder.masks.shape[1]}')
    return Softmax(encoder, initial, rng, first_learned=1)
