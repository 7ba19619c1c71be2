"""The exact model of a finite problem, as read-only sparse arrays."""

from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_OUTCOMES = 50_000_000
MAX_DENSE_ENTRIES = 500_000_000

ToyText = dict[int, dict[int, list[tuple[float, int, float, bool]]]]


@dataclass(frozen=True, eq=False, repr=False)
class FiniteModel:
    """p(s', r | s, a) for every state and action. `rl_envs.core.building` makes checked ones.

    The outcomes of `(s, a)` are entries `starts[row]:starts[row + 1]` of the outcome arrays, with
    `row = rows[s, a]`. Pairs may share a row: car rental has one per morning's stock. The reward
    is `pair_rewards[s, a]` plus the outcome's own, plus normal noise if the outcome has any.

    A step terminates when it lands on a terminal state, and those are absorbing at reward 0. An
    illegal action has the outcomes of the nearest legal one.
    """

    rows: NDArray[np.int32]  # (states, actions)
    pair_rewards: NDArray[np.float64]  # (states, actions)
    legal: NDArray[np.bool_]  # (states, actions)
    starts: NDArray[np.int32]  # (rows + 1,)
    next_states: NDArray[np.int32]  # (outcomes,)
    probabilities: NDArray[np.float64]  # (outcomes,)
    outcome_rewards: NDArray[np.float64]  # (outcomes,)
    reward_stds: NDArray[np.float64]  # (outcomes,), or empty if no reward is noisy
    terminal: NDArray[np.bool_]  # (states,)
    initial: NDArray[np.float64]  # (states,)
    observations: NDArray[np.int32]  # (states,), what the agent sees
    afterstates: NDArray[np.int32] | None = None  # (states, actions), where the book uses them

    def __post_init__(self) -> None:
        for field in fields(self):
            if (array := getattr(self, field.name)) is not None:
                array.flags.writeable = False

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), tuple(getattr(self, field.name) for field in fields(self))

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self

    def __repr__(self) -> str:
        return f"FiniteModel({self.n_states} states, {self.n_actions} actions)"

    @property
    def n_states(self) -> int:
        return self.rows.shape[0]

    @property
    def n_actions(self) -> int:
        return self.rows.shape[1]

    @cached_property
    def rewards(self) -> NDArray[np.float64]:
        """The expected reward r(s, a), as (states, actions)."""
        per_row = np.add.reduceat(self.probabilities * self.outcome_rewards, self.starts[:-1])
        rewards = self.pair_rewards + per_row[self.rows]
        rewards.flags.writeable = False
        return rewards

    def shifted(self, shift: float) -> Self:
        """The same model with `shift` added to the reward of every step (Exercise 3.15)."""
        if not shift:
            return self
        return replace(self, pair_rewards=self.pair_rewards + shift * ~self.terminal[:, None])

    def to_scipy(self) -> tuple[list["csr_array"], NDArray[np.float64]]:
        """A sparse (states, states) matrix per action, and the expected rewards."""
        from scipy.sparse import csr_array

        shape = (len(self.starts) - 1, self.n_states)
        by_row = csr_array((self.probabilities, self.next_states, self.starts), shape, copy=True)
        by_row.sum_duplicates()
        return [by_row[rows] for rows in self.rows.T], self.rewards.copy()

    def to_dense(self) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """Transitions as (actions, states, states), and the expected rewards."""
        shape = (self.n_actions, self.n_states, self.n_states)
        if self.rows.size * self.n_states > MAX_DENSE_ENTRIES:
            raise ValueError(
                f"a dense {shape} array is past the limit of {MAX_DENSE_ENTRIES:,} entries: "
                "use to_scipy()"
            )
        matrices, rewards = self.to_scipy()
        transitions = np.zeros(shape)
        for matrix, dense in zip(matrices, transitions, strict=True):
            matrix.toarray(out=dense)
        return transitions, rewards

    def to_toy_text(self) -> ToyText:
        """Gymnasium's `P[s][a]`: a list of (probability, next state, reward, terminated)."""
        listed: dict[tuple[int, float], list[tuple[float, int, float, bool]]] = {}
        starts, ends = self.starts.tolist(), self.terminal.tolist()

        def outcomes(row: int, pair_reward: float) -> list[tuple[float, int, float, bool]]:
            if (row, pair_reward) not in listed:
                span = slice(starts[row], starts[row + 1])
                listed[row, pair_reward] = [
                    (probability, state, pair_reward + reward, ends[state])
                    for probability, state, reward in zip(
                        self.probabilities[span].tolist(),
                        self.next_states[span].tolist(),
                        self.outcome_rewards[span].tolist(),
                        strict=True,
                    )
                ]
            return listed[row, pair_reward].copy()

        pairs = zip(self.rows.tolist(), self.pair_rewards.tolist(), strict=True)
        return {
            state: dict(enumerate(map(outcomes, *pair, strict=True)))
            for state, pair in enumerate(pairs)
        }
