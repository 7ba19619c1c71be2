"""Batch TD(0) (Section 6.3)."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph, linalg

from rl_agents.core import envs
from rl_agents.core.bases.prediction import StateValueAgent
from rl_agents.core.compiling.structs import Flags, Floats, Integers, Struct, compiled
from rl_agents.core.guarded import live_array
from rl_agents.core.learner import NONE

MAX_TRANSITIONS = 10_000_000
_TOO_MANY = f"the batch is past the limit of {MAX_TRANSITIONS:,} distinct transitions"


class Tally(Struct):
    """How often each state has led to each other, and to the end, which is one state more."""

    saved = ["length", "sources", "targets", "counts", "earlier", "latest", "rewards"]
    length: int
    sources: Integers  # these four have an entry per distinct transition
    targets: Integers
    counts: Floats
    earlier: Integers  # the same source's previous entry, or NONE
    latest: Integers  # each state's last entry, or NONE
    rewards: Floats  # each state's total

    def __init__(self, n_states: int) -> None:
        capacity = min(n_states * (n_states + 1), MAX_TRANSITIONS)
        self.sources, self.targets, self.earlier = (np.empty(capacity, np.int64) for _ in range(3))
        self.counts = np.empty(capacity)
        self.latest, self.rewards = np.full(n_states, NONE), np.zeros(n_states)

    def rows_in_use(self, name: str) -> int | None:
        return None if name in ("latest", "rewards") else self.length

    def index_limits(self) -> dict[str, int]:
        return {"length": len(self.counts) + 1, "earlier": self.length, "latest": self.length}

    @compiled
    def add(self, state: int, reward: float, target: int, weight: float) -> None:
        i = self.latest[state]
        while i != NONE and self.targets[i] != target:
            i = self.earlier[i]
        if i == NONE:
            i = self.length
            if i == len(self.counts):
                raise ValueError(_TOO_MANY)
            self.sources[i], self.targets[i], self.counts[i] = state, target, 0.0
            self.earlier[i], self.latest[state], self.length = self.latest[state], i, i + 1
        self.counts[i] += weight
        self.rewards[state] += weight * reward

    def values(self, gamma: float, initial: Floats) -> Floats:
        """Solve the fitted model. States about which it says nothing keep their initial value."""
        end = len(initial)
        sources, targets, counts = map(self.saved_value, ("sources", "targets", "counts"))
        visits = np.bincount(sources, counts, end + 1)
        is_fixed = visits == 0
        if gamma == 1:  # a loop that the data never leave has no value
            is_fixed |= ~_can_reach(is_fixed, sources, targets)
        totals = np.where(is_fixed, 1.0, visits)
        # visits(s) V(s) - gamma * sum of counts(s, s') V(s') = rewards(s)
        entries = np.append(totals, -gamma * counts * ~is_fixed[sources])
        places = [np.append(np.arange(end + 1), each) for each in (sources, targets)]
        right = np.where(is_fixed, np.append(initial, 0), np.append(self.rewards, 0))
        return linalg.spsolve(sparse.csc_array((entries, tuple(places))), right)[:end]


def _can_reach(goals: Flags, sources: Integers, targets: Integers) -> Flags:
    root, starts = len(goals), np.flatnonzero(goals)
    backwards = np.append(targets, np.full_like(starts, root)), np.append(sources, starts)
    graph = sparse.csr_array((np.ones(len(backwards[0])), backwards), (root + 1, root + 1))
    reached = csgraph.breadth_first_order(graph, root, return_predecessors=False)
    return np.bincount(reached, minlength=root + 1)[:root] > 0


class BatchTD(StateValueAgent):
    """The values that TD(0) settles on if it is shown all the steps so far again and again.

    Those are the exact values of the model fitted to the steps: the certainty-equivalence
    estimate. So we count, and solve whenever the values are read. There is no step size.

    The arguments are `StateValueAgent`'s.
    """

    weights_are_live = False
    saved = ["tally", "_initial"]
    tally: Tally
    _initial: Floats
    _solved_at: int  # the step and discount that `v` belongs to
    _solved_gamma: float

    def __init__(self, env: envs.Env | str, **options: Any) -> None:
        for name in ("learning_rate", "features"):
            if options.get(name) is not None:
                raise TypeError(f"BatchTD takes no {name}: it solves for a table. See also LSTD")
        super().__init__(env, **options)
        self.tally, self._initial = Tally(len(self.v.array)), self.v.array.copy()

    @compiled
    def _update(
        self, state: int, action: int, reward: float, next_state: int, terminated: bool
    ) -> None:
        ratio = self._ratio(state, action)
        if ratio:
            self.tally.add(state, reward, len(self._initial) if terminated else next_state, ratio)

    @live_array
    def weights(self) -> Floats:
        self._solve()
        return np.broadcast_to(self.v.array, self.v.array.shape)  # which is read-only

    def _estimates(self, observation: Any) -> Floats:
        self._solve()
        return super()._estimates(observation)

    def saved_parts(self, prefix: str = "") -> Iterator[tuple[str, Struct, str]]:
        self._solve()
        return super().saved_parts(prefix)

    def _solve(self) -> None:
        now = self.num_timesteps, self.gamma
        if self.num_timesteps and now != (self._solved_at, self._solved_gamma):
            self.v.array[:] = self.tally.values(self.gamma, self._initial)
            self._solved_at, self._solved_gamma = now
