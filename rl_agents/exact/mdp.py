"""The arrays that every solver works on, and the expected update over them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rl_agents.core.compiling.caching import kernel
from rl_agents.exact.prefetching import prefetch

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Actions = NDArray[np.intp]
# Unsigned, which spares the kernels a test for negative indices at every look-up.
Indices = NDArray[np.uint32]
Outcomes = tuple[Indices, Indices, Floats]  # starts, next states, probabilities

EPSILON = float(np.finfo(float).eps)
MAX_NUMBERS = 200_000_000  # in any one array that is larger than the model


@dataclass(frozen=True, eq=False)
class Mdp:
    """A checked finite MDP. Kernels trust it, so only `reading` makes one from users' data.

    The outcomes of `(s, a)` are entries `starts[row]:starts[row + 1]`, with `row = rows[s, a]`.
    Pairs may share a row. Terminal states are absorbing at reward 0.
    """

    rows: Indices  # (states, actions)
    rewards: Floats  # (states, actions), minus infinity where the action is not allowed
    starts: Indices  # (rows + 1,)
    next_states: Indices  # (outcomes,)
    probabilities: Floats  # (outcomes,)
    terminal: Flags  # (states,)
    dense: bool = False  # whether every row lists every state, in order

    def __post_init__(self) -> None:
        # Numba would compile each kernel again for every mix of writable and read-only arrays.
        for array in (self.rows, self.rewards, *self.outcomes):
            array.flags.writeable = False

    @staticmethod
    def of(rows: Indices, rewards: Floats, matrix: sparse.csr_array, terminal: Flags) -> Mdp:
        """From a (rows, states) matrix that we have derived from a checked MDP."""
        starts, next_states = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
        return Mdp(rows, rewards, starts, next_states, matrix.data, terminal)

    @property
    def n_states(self) -> int:
        return len(self.rows)

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    @property
    def outcomes(self) -> Outcomes:
        return self.starts, self.next_states, self.probabilities

    @cached_property
    def allowed(self) -> Flags:
        return self.rewards > -np.inf

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The probabilities as (rows, states)."""
        parts = self.probabilities, self.next_states.view(np.int32), self.starts.view(np.int32)
        return sparse.csr_array(parts, (len(self.starts) - 1, self.n_states))

    @cached_property
    def transitions(self) -> sparse.csr_array:
        """The probabilities of an MDP with one action, as (states, states)."""
        return self.matrix[self.rows[:, 0]]

    @cached_property
    def precision(self) -> float:
        """A bound on the rounding error of one update, as a share of the largest value."""
        return EPSILON * (4 + self._longest_row)

    @cached_property
    def shares_long_rows(self) -> bool:
        """Whether a sweep must visit each row once, and not once for each pair that uses it."""
        if self.dense or self._longest_row <= 32:
            return self.dense
        return np.diff(self.starts)[self.rows].sum(where=self.allowed) > 2 * len(self.next_states)

    @cached_property
    def _longest_row(self) -> int:
        return int(np.diff(self.starts).max())

    @cached_property
    def _all_rows(self) -> Indices:
        return np.arange(len(self.starts) - 1, dtype=np.uint32)

    def expected(
        self, values: Floats, rows: Indices | None = None, out: Floats | None = None
    ) -> Floats:
        """Per row, the mean of `values` over its next states. Given `rows`, only theirs."""
        means = np.empty(self.n_rows) if out is None else out
        write = _dense_means if self.dense else _sparse_means
        write(self.outcomes, self._all_rows if rows is None else rows, values, means)
        return means

    def q_values(self, values: Floats, gamma: float, means: Floats | None = None) -> Floats:
        """r(s, a) + gamma * E[v(s')] (equation 4.6). `values` may hold minus infinity."""
        if (trapped := np.isneginf(values)).any():
            finite = self.q_values(np.where(trapped, 0, values), gamma)
            return np.where(self.may_enter(trapped), -np.inf, finite)
        means = self.expected(values) if means is None else means
        q_values = (gamma * means).take(self.rows)
        q_values += self.rewards
        return q_values

    def may_enter(self, states: Flags) -> Flags:
        """The pairs that have a chance to lead into `states`."""
        return (self.expected(states.astype(float)) > 0).take(self.rows)

    def staying(self) -> Flags:
        """The pairs that list no next state but their own."""
        firsts, own = self.starts[:-1], np.arange(self.n_states)[:, None]
        lowest = np.minimum.reduceat(self.next_states, firsts).take(self.rows)
        highest = np.maximum.reduceat(self.next_states, firsts).take(self.rows)
        return (lowest == own) & (highest == own)

    def pairs(self, policy: Actions) -> Flags:
        """A policy as a (states, actions) mask."""
        return policy[:, None] == np.arange(self.rows.shape[1])

    def only(self, pairs: Flags) -> Self:
        return self.with_rewards(np.where(pairs, self.rewards, -np.inf))

    def with_rewards(self, rewards: Floats) -> Self:
        return replace(self, rewards=rewards)

    def following(self, policy: Actions) -> Mdp:
        """The Markov reward process of a policy, as an MDP with one action."""
        chosen = np.arange(self.n_states), policy
        if not self.shares_long_rows:
            return self.chain(self.matrix[self.rows[chosen]], self.rewards[chosen])
        used, places = np.unique(self.rows[chosen], return_inverse=True)
        rows, rewards = places.astype(np.uint32)[:, None], self.rewards[chosen][:, None]
        return Mdp.of(rows, rewards, self.matrix[used], self.terminal)

    def chain(self, matrix: sparse.csr_array, rewards: Floats) -> Mdp:
        """The MDP with one action and these transitions between our states."""
        rows = np.arange(self.n_states, dtype=np.uint32).reshape(-1, 1)
        return Mdp.of(rows, rewards.reshape(-1, 1), matrix, self.terminal)

    def stopped_at(self, states: Flags) -> Mdp:
        """The same MDP with these states made terminal."""
        stops = np.flatnonzero(states).astype(np.uint32)
        rows, rewards = self.rows.copy(), self.rewards.copy()
        rows[stops], rewards[stops] = len(self.starts) - 1 + np.arange(len(stops))[:, None], 0
        return Mdp(
            rows,
            rewards,
            np.append(self.starts, self.starts[-1] + np.arange(1, len(stops) + 1, dtype=np.uint32)),
            np.append(self.next_states, stops),
            np.append(self.probabilities, np.ones(len(stops))),
            self.terminal | states,
        )

    def with_exit(self, states: Flags) -> Mdp:
        """Add a last action, allowed in `states`, that leads to a new terminal state for free."""
        rewards = np.pad(self.rewards, (0, 1), constant_values=-np.inf)
        rewards[np.append(states, True), -1] = 0
        return Mdp(
            np.pad(self.rows, (0, 1), constant_values=len(self.starts) - 1),
            rewards,
            np.append(self.starts, self.starts[-1] + np.uint32(1)),
            np.append(self.next_states, np.uint32(self.n_states)),
            np.append(self.probabilities, 1.0),
            np.append(self.terminal, True),
        )


def states_of(pairs: Flags) -> Flags:
    """The states that have at least one of these pairs."""
    return np.asarray(pairs.any(axis=1))


def near_best(q_values: Floats, tie: float) -> Flags:
    """The pairs that are within `tie` of their state's best."""
    return q_values >= q_values.max(axis=1, keepdims=True) - tie


def name_states(states: Flags) -> str:
    """Such as "states 3, 4, 7", for an error message."""
    found = np.flatnonzero(states)
    more = f" and {len(found) - 10} more" if len(found) > 10 else ""
    return f"state{'s' * (len(found) > 1)} {', '.join(map(str, found[:10]))}{more}"


@partial(kernel, fastmath={"contract"})
def _sparse_means(outcomes: Outcomes, rows: Indices, values: Floats, means: Floats) -> None:
    starts, next_states, probabilities = outcomes
    for place in range(len(rows)):
        prefetch(outcomes, rows, place)
        row, mean = rows[place], 0.0
        for outcome in range(starts[row], starts[row + 1]):
            mean += probabilities[outcome] * values[next_states[outcome]]
        means[rows[place]] = mean


@partial(kernel, fastmath={"contract", "reassoc"})
def _dense_means(outcomes: Outcomes, rows: Indices, values: Floats, means: Floats) -> None:
    starts, _, probabilities = outcomes
    for place in range(len(rows)):
        chances, mean = probabilities[starts[rows[place]] :], 0.0
        for state in range(len(values)):
            mean += chances[state] * values[state]
        means[rows[place]] = mean
