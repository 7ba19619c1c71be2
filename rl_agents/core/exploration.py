"""Policies derived from action values."""

from rl_agents.core.randomness import Rng
from rl_agents.core.schedules import Rate
from rl_agents.core.structs import Struct, compiled
from rl_agents.core.values import ActionValues


class EpsilonGreedy(Struct):
    """With probability epsilon any legal action, else a greedy one (Section 2.2)."""

    epsilon: Rate

    def __init__(self, epsilon: Rate) -> None:
        self.epsilon = epsilon

    @compiled
    def choose(self, q: ActionValues, state: int, rng: Rng) -> int:
        if self.epsilon.value and rng.random() < self.epsilon.value:
            return q.encoder.random_action(state, rng)
        return q.argmax(state, rng)

    @compiled
    def expectation(self, q: ActionValues, state: int) -> float:
        """The sum over a of pi(a | s) q(s, a)."""
        epsilon = self.epsilon.value
        return (1 - epsilon) * q.max(state) + epsilon * q.mean(state)
