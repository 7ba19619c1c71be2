"""The model that an agent learns: the outcomes that it has seen, and how often."""

import ctypes
import weakref
from typing import Any

import numpy as np

from rl_agents.core.compiling.structs import Floats, Integers, Struct, compiled
from rl_agents.core.learner import NONE
from rl_agents.core.parts.randomness import Rng
from rl_agents.core.parts.values import ActionValues

MAX_OUTCOMES = 100_000_000
END = -1  # the next state of an outcome that terminates

_Callback = ctypes.CFUNCTYPE(None)
_BY_OUTCOME = ("states", "actions", "next_states", "rewards", "counts", "siblings", "also_into")


class LearnedModel(Struct):
    """An outcome is a state, an action and a next state, with a count and a mean reward.

    A pair's outcomes are `latest[state, action]`, then `siblings[outcome]` until NONE. Those that
    lead into a state are `into[state]`, then `also_into[outcome]`. Memory grows with the outcomes.
    """

    saved = ["size", "n_lost", "latest", "totals", "into", *_BY_OUTCOME]
    kept: float  # the share of a pair's counts that outlives its next try
    size: int
    n_lost: int
    latest: Integers
    totals: Floats
    into: Integers
    states: Integers
    actions: Integers
    next_states: Integers
    rewards: Floats
    counts: Floats
    siblings: Integers
    also_into: Integers
    room: int
    is_full: bool
    ask_for_room: Any  # compiled code cannot allocate, so it calls back

    def __init__(self, n_states: int, n_actions: int, forgetting: float) -> None:
        self.kept = 1 - forgetting
        self.latest = np.full((n_states, n_actions), NONE, np.int64)
        self.totals = np.zeros((n_states, n_actions))
        self.into = np.full(n_states, NONE, np.int64)
        for name in _BY_OUTCOME:
            setattr(self, name, np.empty(0, float if name in ("rewards", "counts") else np.int64))
        self._connect()

    def __getstate__(self) -> dict[str, Any]:
        return super().__getstate__() | {"ask_for_room": None}

    def __setstate__(self, attributes: dict[str, Any]) -> None:
        super().__setstate__(attributes)
        self._connect()

    def _connect(self) -> None:
        model = weakref.proxy(self)
        self.ask_for_room = _Callback(lambda: model._make_room())

    def _make_room(self) -> None:
        """Every array is assigned, grown or not: `learn_seeds` puts back the first, empty ones."""
        room = min(2 * self.size + 1024, MAX_OUTCOMES)
        try:
            for name in _BY_OUTCOME:
                array = getattr(self, name)
                grown = array if len(array) >= room else np.pad(array, (0, room - len(array)))
                setattr(self, name, grown)
            self.room = room
        except MemoryError:
            pass
        self.is_full = self.size >= self.room

    def rows_in_use(self, name: str) -> int | None:
        return self.size if name in _BY_OUTCOME else None

    def saved_value(self, name: str) -> Any:
        if self.size > self.room:  # a file's outcomes are about to be read in
            self._make_room()
        return super().saved_value(name)

    def index_limits(self) -> dict[str, int]:
        n_states, n_actions = self.latest.shape
        return {
            "size": MAX_OUTCOMES + 1,
            "actions": n_actions,
            **dict.fromkeys(("states", "next_states"), n_states),
            **dict.fromkeys(("latest", "into", "siblings", "also_into"), self.size),
        }

    @compiled
    def record(self, state: int, action: int, reward: float, next_state: int) -> bool:
        """Count an outcome, and put it first among its pair's. False if there is no room for it."""
        before, outcome = NONE, self.latest[state, action]
        while outcome != NONE and self.next_states[outcome] != next_state:
            before, outcome = outcome, self.siblings[outcome]
        if outcome == NONE:
            while self.size >= self.room and not self.is_full:
                self.ask_for_room()
            if self.is_full:
                self.n_lost += 1
                return False
            outcome = self._add(state, action, next_state)
        elif before != NONE:
            self.siblings[before] = self.siblings[outcome]
        if outcome != self.latest[state, action]:
            self.siblings[outcome] = self.latest[state, action]
            self.latest[state, action] = outcome

        older = outcome
        while self.kept < 1 and older != NONE:
            self.counts[older] *= self.kept
            older = self.siblings[older]
        self.totals[state, action] = self.totals[state, action] * self.kept + 1
        mean = self.rewards[outcome] if self.counts[outcome] else reward
        self.counts[outcome] += 1
        self.rewards[outcome] = mean + (reward - mean) / self.counts[outcome]
        return True

    @compiled
    def _add(self, state: int, action: int, next_state: int) -> int:
        outcome = self.size
        self.size += 1
        self.states[outcome], self.actions[outcome] = state, action
        self.next_states[outcome], self.counts[outcome] = next_state, 0.0
        self.also_into[outcome] = NONE
        if next_state != END:
            self.also_into[outcome], self.into[next_state] = self.into[next_state], outcome
        return outcome

    @compiled
    def sample(self, state: int, action: int, rng: Rng) -> int:
        """An outcome of a pair that has been tried, as likely as its count says."""
        outcome = self.latest[state, action]
        if self.siblings[outcome] != NONE:
            left = rng.random() * self.totals[state, action] - self.counts[outcome]
            while left >= 0 and self.siblings[outcome] != NONE:
                outcome = self.siblings[outcome]
                left -= self.counts[outcome]
        return outcome

    @compiled
    def target(self, outcome: int, q: ActionValues, gamma: float) -> float:
        """R + gamma max Q(S', .)"""
        if self.next_states[outcome] == END:
            return self.rewards[outcome]
        return self.rewards[outcome] + gamma * q.max(self.next_states[outcome])

    @compiled
    def expected_target(self, state: int, action: int, q: ActionValues, gamma: float) -> float:
        """The mean target of a pair that has been tried (Equation 8.1)."""
        total, outcome = 0.0, self.latest[state, action]
        if self.counts[outcome] == self.totals[state, action]:
            return self.target(outcome, q, gamma)
        while outcome != NONE and self.counts[outcome]:  # those that are forgotten come last
            total += self.counts[outcome] * self.target(outcome, q, gamma)
            outcome = self.siblings[outcome]
        return total / self.totals[state, action]
