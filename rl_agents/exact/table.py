"""The array that the boxes of chapter 4 sweep, in each of the ways that the chapter describes."""

from collections.abc import Sequence
from typing import Literal, TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray

from rl_agents.core import checks
from rl_agents.core.compiling.caching import kernel
from rl_agents.exact.conclusion import rank
from rl_agents.exact.history import Recorder
from rl_agents.exact.mdp import Actions, Flags, Floats, Indices, Outcomes, name_states
from rl_agents.exact.problem import Problem
from rl_agents.exact.sweeps import MAX_SWEEPS
from rl_agents.exact.updates import Change

Order = Sequence[int] | NDArray[np.integer] | Literal["random"]


class Sweeping(TypedDict, total=False):
    """How to sweep.

    Attributes:
        in_place: Whether an update sees the ones before it in the sweep. By default there are two
            arrays.
        order: Sweep in place through these states, in which each must occur at least once, or in
            a new "random" order every time (section 4.5). By default they are in rising order.
        seed: For the random order.
        action_values: Whether to keep Q and not V. A state's actions are updated together.
        initial_values: A number, or one per state. By default 0.
        min_sweeps: Sweep at least this often, even if the values settle sooner.
    """

    in_place: bool
    order: Order | None
    seed: int | None
    action_values: bool
    initial_values: ArrayLike
    min_sweeps: int


class Table:
    """`values`, and the expected update of each action that they came from."""

    def __init__(
        self,
        problem: Problem,
        gamma: float,
        recorder: Recorder,
        policy: Actions | None = None,
        *,
        in_place: bool = False,
        order: Order | None = None,
        seed: int | None = None,
        action_values: bool = False,
        initial_values: ArrayLike = 0.0,
        min_sweeps: int = 0,
    ) -> None:
        self.problem, self.gamma, self.recorder, self.sweeps = problem, gamma, recorder, 0
        self.in_place, self._keeps_q = in_place or order is not None, action_values
        self.min_sweeps = checks.count("min_sweeps", min_sweeps, 0, MAX_SWEEPS)
        self._order = _checked_order(problem, order)
        self._rng = np.random.default_rng(seed) if isinstance(order, str) else None
        # A policy may take an illegal action, which acts as a legal one.
        self._mdp = problem.mdp.with_rewards(problem.rewards)
        self.values = problem.state_values("initial_values", initial_values)
        self._q_values = np.tile(self.values[:, None], self._mdp.rows.shape[1])
        self._record(policy)

    def sweep(
        self, chances: Floats | None, watched: Flags, policy: Actions | None = None
    ) -> Change:
        """Update each state under pi(a | s), or greedily. Return the change in `watched` states."""
        mdp, old_q = self._mdp, self._q_values
        old = self._combine(old_q, chances) if self._keeps_q else self.values
        if self.in_place:
            if self._rng is not None:
                self._rng.shuffle(self._order)
            self.values, self._q_values = old.copy(), old_q.copy()
            model = mdp.rows, mdp.rewards, mdp.outcomes, self.problem.mdp.allowed, self.gamma
            weights = np.empty((0, 0)) if chances is None else chances
            _sweep_in_place(*model, weights, self._order, self._q_values, self.values)
        else:
            self._q_values = mdp.q_values(old, self.gamma)
            self.values = self._combine(self._q_values, chances)
        self.sweeps += 1
        self._record(policy)
        before, after = (old_q, self._q_values) if self._keeps_q else (old, self.values)
        if not watched.all():
            seen = watched[:, None] & ~mdp.may_enter(~watched) if self._keeps_q else watched
            before, after = before * seen, after * seen
        change = after - before
        return Change(change.min(), change.max(), abs(self.values * watched).max())

    def q_values(self) -> Floats:
        """What a greedy policy goes by: the table's Q, or one step ahead from its V."""
        if self._keeps_q:
            return self._legal(self._q_values)
        return self.problem.mdp.q_values(self.values, self.gamma)

    def _combine(self, q_values: Floats, chances: Floats | None) -> Floats:
        if chances is None:
            return rank(self._legal(q_values), 0.0, 0.0)[0]
        return np.einsum("sa,sa->s", chances, q_values)

    def _legal(self, q_values: Floats) -> Floats:
        return np.where(self.problem.mdp.allowed, q_values, -np.inf)

    def _record(self, policy: Actions | None) -> None:
        if self.recorder.wanted:
            self.recorder.add(self.values, policy, self.q_values() if self._keeps_q else None)


def _checked_order(problem: Problem, order: Order | None) -> Actions:
    if order is None or (isinstance(order, str) and order == "random"):
        return np.arange(problem.n_states)
    states = np.array(checks.as_array("order", order))
    if states.ndim != 1 or states.dtype.kind not in "iu":
        raise ValueError(f"order must be 'random' or a sequence of states, not {order!r:.80}")
    for extreme in (states.min(initial=0), states.max(initial=0)):
        checks.count("a state in order", extreme, 0, problem.n_states - 1)
    missing = ~problem.mdp.terminal
    missing[states] = False
    if missing.any():
        raise ValueError(f"order never updates {name_states(missing)}")
    return states.astype(np.intp)


@kernel
def _sweep_in_place(
    rows: Indices,
    rewards: Floats,
    outcomes: Outcomes,
    legal: Flags,
    gamma: float,
    chances: Floats,
    order: Actions,
    q_values: Floats,
    values: Floats,
) -> None:
    """Equation 4.5 or, with no `chances`, equation 4.10."""
    starts, next_states, probabilities = outcomes
    for state in order:
        value = 0.0 if len(chances) else -np.inf
        for action in range(rows.shape[1]):
            row, onward = rows[state, action], 0.0
            for outcome in range(starts[row], starts[row + 1]):
                onward += probabilities[outcome] * values[next_states[outcome]]
            q_values[state, action] = q = rewards[state, action] + gamma * onward
            if len(chances):
                value += chances[state, action] * q
            elif legal[state, action]:
                value = max(value, q)
        values[state] = value
