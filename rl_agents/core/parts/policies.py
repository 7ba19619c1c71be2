"""Policies that follow from action values."""

import math
from typing import Any, Self

import numpy as np

from rl_agents.core import checks
from rl_agents.core.compiling.hints import rarely
from rl_agents.core.compiling.structs import Floats, Struct, compiled
from rl_agents.core.observations import Numbers
from rl_agents.core.parts.encoders import Encoder, Rows
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.parts.schedules import Rate, Schedule
from rl_agents.core.parts.values import ActionValues
from rl_agents.core.storage.plain import Setting


class Policy(Struct):
    """pi(a | s). A subclass writes `probability`, and the rest where it knows a shorter way.

    `q` is anything with `ActionValues`' methods.
    """

    def probability(self, q: Any, state: int, action: int) -> float:
        raise NotImplementedError

    @compiled
    def choose(self, q: Any, state: int, rng: Rng) -> int:
        chance, choice = rng.random(), 0
        for action in range(q.encoder.masks.shape[1]):
            probability = self.probability(q, state, action)
            if probability:
                chance, choice = chance - probability, action
                if chance < 0:
                    break
        return choice

    @compiled
    def expectation(self, q: ActionValues, state: int) -> float:
        """The sum over a of pi(a | s) q(s, a)."""
        return self.cross_expectation(q, q, state)

    @compiled
    def cross_expectation(self, q: ActionValues, other: ActionValues, state: int) -> float:
        """The mean of `other`'s values under the policy that follows from `q`."""
        total = 0.0
        for action in range(q.encoder.masks.shape[1]):
            probability = self.probability(q, state, action)
            if probability:
                total += probability * other[state, action]
        return total

    @compiled
    def perceive(self, state: int, numbers: Numbers) -> None:
        """`state` now stands for this observation."""

    @compiled
    def note(self, state: int, action: int) -> None:
        """This action has been taken."""

    @compiled
    def follow(self, steps: int, episodes: int) -> None:
        """Bring any schedule up to date."""


class ValuePolicy(Setting, Policy):
    """A policy that users name as an argument. Each agent works on its own copy."""

    def for_agent(self, encoder: Encoder) -> Self:
        return type(self)(**self.arguments())

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(map(repr, self.arguments().values()))})"


class EpsilonGreedy(ValuePolicy):
    """With probability epsilon any legal action, else a greedy one (Section 2.2)."""

    epsilon: Rate

    def __init__(self, epsilon: float | Schedule) -> None:
        self.epsilon = Rate("epsilon", epsilon)

    def arguments(self) -> dict[str, Any]:
        return {"epsilon": self.epsilon.setting}

    @compiled
    def choose(self, q: ActionValues, state: int, rng: Rng) -> int:
        if self.epsilon.value and rarely(rng.random() < self.epsilon.value):
            return q.encoder.random_action(state, rng)
        return q.argmax(state, rng)

    @compiled
    def probability(self, q: ActionValues, state: int, action: int) -> float:
        if not q.encoder.allows(state, action):
            return 0.0
        _, best, n_tied = q.first_best(state)
        greedy = (1 - self.epsilon.value) / n_tied if q[state, action] == best else 0.0
        return greedy + self.epsilon.value / q.encoder.count_legal(state)

    @compiled
    def expectation(self, q: ActionValues, state: int) -> float:
        epsilon = self.epsilon.value
        return (1 - epsilon) * q.max(state) + epsilon * q.mean(state)

    @compiled
    def follow(self, steps: int, episodes: int) -> None:
        self.epsilon.follow(steps, episodes)


class UCB(ValuePolicy):
    """The action with the highest upper confidence bound, untried ones first (Equation 2.10).

    Each state keeps its own counts.
    """

    saved = ["counts"]
    c: float
    counts: Floats

    def __init__(self, c: float = 2.0) -> None:
        self.c = checks.number("c", c, 0, 1e100)

    def arguments(self) -> dict[str, Any]:
        return {"c": self.c}

    def for_agent(self, encoder: Encoder) -> Self:
        if not isinstance(encoder, Rows):
            raise ValueError("UCB counts the actions in each state, so it needs finite states")
        policy = super().for_agent(encoder)
        policy.counts = np.zeros(encoder.masks.shape)
        return policy

    @compiled
    def note(self, state: int, action: int) -> None:
        self.counts[state, action] += 1

    @compiled
    def probability(self, q: ActionValues, state: int, action: int) -> float:
        log_time = self._log_time(state)
        own, n_tied = self._bound(q, state, action, log_time), 0
        for other in range(self.counts.shape[1]):
            bound = self._bound(q, state, other, log_time)
            if bound > own:
                return 0.0
            n_tied += bound == own
        return 1 / max(n_tied, 1)

    @compiled
    def choose(self, q: ActionValues, state: int, rng: Rng) -> int:
        log_time = self._log_time(state)
        choice, best, n_tied = 0, -math.inf, 0
        for action in range(self.counts.shape[1]):
            bound = self._bound(q, state, action, log_time)
            if bound >= best:
                n_tied = n_tied + 1 if bound == best else 1
                if n_tied == 1 or rng.below(n_tied) == 0:
                    choice, best = action, bound
        return choice

    @compiled
    def _log_time(self, state: int) -> float:
        time = 1.0
        for action in range(self.counts.shape[1]):
            time += self.counts[state, action]
        return math.log(time)

    @compiled
    def _bound(self, q: ActionValues, state: int, action: int, log_time: float) -> float:
        if not q.encoder.allows(state, action):
            return -math.inf
        count = self.counts[state, action]
        return q[state, action] + self.c * math.sqrt(log_time / count) if count else math.inf
