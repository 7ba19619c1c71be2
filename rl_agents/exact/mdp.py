"""The arrays that every solver works on, and the expected update over them."""

from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from rl_agents.core.caching import kernel

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
Actions = NDArray[np.intp]
# Unsigned, which spares the kernels a test for negative indices at every look-up.
Indices = NDArray[np.uint32]

EPSILON = float(np.finfo(float).eps)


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
        for array in (self.rows, self.rewards, self.starts, self.next_states, self.probabilities):
            array.flags.writeable = False

    @property
    def n_states(self) -> int:
        return len(self.rows)

    @cached_property
    def allowed(self) -> Flags:
        return self.rewards > -np.inf

    @cached_property
    def matrix(self) -> sparse.csr_array:
        """The probabilities as (rows, states)."""
        parts = self.probabilities, self.next_states.view(np.int32), self.starts.view(np.int32)
        return sparse.csr_array(parts, (len(self.starts) - 1, self.n_states))

    @cached_property
    def precision(self) -> float:
        """A bound on the rounding error of one update, as a share of the largest value."""
        return EPSILON * (4 + int(np.diff(self.starts).max()))

    def expected(self, values: Floats) -> Floats:
        """The mean of `values` over the next states of each row."""
        return _expected(self.starts, self.next_states, self.probabilities, self.dense, values)

    def q_values(self, values: Floats, gamma: float) -> Floats:
        """r(s, a) + gamma * E[v(s')], for finite `values` (equation 4.6)."""
        return self.rewards + (gamma * self.expected(values)).take(self.rows)

    def may_enter(self, states: Flags) -> Flags:
        """The pairs that have a chance to lead into `states`."""
        return (self.expected(states.astype(float)) > 0)[self.rows]

    def pairs(self, policy: Actions) -> Flags:
        """A policy as a (states, actions) mask."""
        return policy[:, None] == np.arange(self.rows.shape[1])

    def only(self, pairs: Flags) -> Self:
        return replace(self, rewards=np.where(pairs, self.rewards, -np.inf))

    def following(self, policy: Actions) -> "Mdp":
        """The Markov reward process of a policy, as an MDP with one action."""
        chosen = np.arange(self.n_states), policy
        return self.chain(self.matrix[self.rows[chosen]], self.rewards[chosen])

    def chain(self, matrix: sparse.csr_array, rewards: Floats) -> "Mdp":
        """The MDP with one action and these transitions between our states."""
        rows = np.arange(self.n_states, dtype=np.uint32).reshape(-1, 1)
        starts, next_states = matrix.indptr.astype(np.uint32), matrix.indices.astype(np.uint32)
        return Mdp(rows, rewards.reshape(-1, 1), starts, next_states, matrix.data, self.terminal)

    def with_exit(self, states: Flags) -> "Mdp":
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


def name_states(states: Flags) -> str:
    """Such as "states 3, 4, 7", for an error message."""
    found = np.flatnonzero(states)
    more = f" and {len(found) - 10} more" if len(found) > 10 else ""
    return f"state{'s' * (len(found) > 1)} {', '.join(map(str, found[:10]))}{more}"


@partial(kernel, fastmath={"reassoc", "contract"})
def _expected(
    starts: Indices, next_states: Indices, probabilities: Floats, dense: bool, values: Floats
) -> Floats:
    means = np.empty(len(starts) - 1)
    for row in range(len(means)):
        mean = 0.0
        if dense:
            chances = probabilities[starts[row] :]
            for state in range(len(values)):
                mean += chances[state] * values[state]
        else:
            for outcome in range(starts[row], starts[row + 1]):
                mean += probabilities[outcome] * values[next_states[outcome]]
        means[row] = mean
    return means
