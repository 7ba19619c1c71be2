"""Solves a policy's Bellman equation (3.14) as a linear system, to the last digits."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from rl_agents.exact.graph import Graph
from rl_agents.exact.mdp import EPSILON, Floats, Mdp

_ALWAYS_FACTOR = 1000  # states
_KRYLOV_STEPS = 300
_HUB = 32  # links to one state
_MAX_STEPS = 1e14  # over longer episodes, rounding errors outgrow the values


class Equations:
    """v = r + gamma P v, for an MDP with one action. At gamma 1 it must surely terminate."""

    def __init__(self, chain: Mdp, gamma: float, factor: bool = False) -> None:
        self.chain, self.gamma = chain, gamma
        self.factor = factor or chain.n_states <= _ALWAYS_FACTOR or _is_deep(chain, gamma)
        # Where states share rows, the unknowns are the rows' mean values, so no row is copied.
        self._lumped = chain.shares_long_rows
        live = np.flatnonzero(~chain.terminal)
        self._outcomes = chain.matrix if self._lumped else chain.transitions
        self._rows = chain.rows[:, 0] if self._lumped else np.arange(chain.n_states)
        parts = np.full(len(live), gamma), (live, self._rows[live])
        self._uses = sparse.csr_array(parts, self._outcomes.shape[::-1])
        onward = self._outcomes @ self._uses if self._lumped else self._uses @ self._outcomes
        self._system = sparse.eye_array(onward.shape[0]) - onward

    @cached_property
    def steps(self) -> Floats:
        """The expected discounted number of steps from each state, to a few digits."""
        return self._solve(np.where(self.chain.terminal, 0.0, 1.0))

    def values(self, rewards: Floats | None = None) -> tuple[Floats, float]:
        """The values and their error. Each round solves for what the last one got wrong.

        `rewards` replace the chain's own, except in terminal states.
        """
        self._refuse_endless()
        rewards = self.chain.rewards[:, 0] if rewards is None else rewards * ~self.chain.terminal
        values, error = np.zeros(self.chain.n_states), np.inf
        while True:
            correction = self._solve(self._residual(rewards, values))
            values += correction
            before, error, size = error, abs(correction).max(), abs(values).max()
            if error <= 2 * EPSILON * size or not error < before / 2:
                break
        if not error <= 1e-9 * max(size, abs(rewards).max()):
            raise _too_long()
        return values, error

    def visits(self, first_states: Floats) -> Floats:
        """The expected discounted number of steps taken from each state (equation 9.2)."""
        self._refuse_endless()
        visits = np.zeros(self.chain.n_states)
        for _ in range(2):  # the second round mends the first
            missing = first_states + visits @ self._uses @ self._outcomes - visits
            visits += self._solve(missing * ~self.chain.terminal, transposed=True)
        return visits.clip(min=0)

    def _refuse_endless(self) -> None:
        if (1 - self.gamma) * _MAX_STEPS < 1 and not abs(self.steps).max() < _MAX_STEPS:
            raise _too_long()

    def _residual(self, rewards: Floats, values: Floats) -> Floats:
        """r + gamma P v - v, summed over differences of values so that no digits cancel."""
        matrix, centres = self._outcomes, np.zeros(self._outcomes.shape[0])
        centres[self._rows] = values
        gains = matrix.data * (values[matrix.indices] - centres.repeat(np.diff(matrix.indptr)))
        gain = np.add.reduceat(gains, matrix.indptr[:-1])[self._rows]
        gain += centres[self._rows] - values
        return rewards + self.gamma * gain - (1 - self.gamma) * values

    def _solve(self, right: Floats, transposed: bool = False) -> Floats:
        """The x with x = right + gamma P x, or with P's transpose."""
        if not self._lumped:
            found = self._solve_system(right, transposed)
        elif transposed:
            found = right + self._solve_system(right @ self._uses, True) @ self._outcomes
        else:
            found = right + self._uses @ self._solve_system(self._outcomes @ right, False)
        return found * ~self.chain.terminal

    def _solve_system(self, right: Floats, transposed: bool) -> Floats:
        """A chain that mixes fast has huge factors but needs few Krylov steps, and vice versa."""
        if not (size := abs(right).max()):
            return right
        if not self.factor:
            found = _iterate(self._system.T if transposed else self._system, right / size)
            if found is not None:
                return size * found
            self.factor = True
        return self._factors.solve(right, "T" if transposed else "N")

    @cached_property
    def _factors(self) -> Any:
        system = self._system.tocsc()
        # Minimum degree halves the factors of a grid, but takes quadratic time over a hub.
        degree = max(np.diff(system.indptr).max(), np.bincount(system.indices).max(initial=0))
        order = "MMD_AT_PLUS_A" if degree <= _HUB else "COLAMD"
        options = {"SymmetricMode": order != "COLAMD"}
        try:  # the system is diagonally dominant, so it needs no pivoting
            return linalg.splu(system, order, diag_pivot_thresh=0, options=options)
        except RuntimeError:
            raise _too_long() from None


def _is_deep(chain: Mdp, gamma: float) -> bool:
    """Whether news of the end has further to go than Krylov steps would carry it."""
    matters = gamma**_KRYLOV_STEPS > 1e-3 and chain.terminal.any()
    return bool(matters and Graph(chain).depth() > _KRYLOV_STEPS)


def _iterate(system: Any, right: Floats) -> Floats | None:
    """A rough solution by BiCGSTAB, if it finds one soon. `right` is at most 1 in size."""
    found = np.zeros(len(right))
    with np.errstate(all="ignore"):
        for _ in range(5):  # after a breakdown it can start again from where it got to
            found, status = linalg.bicgstab(system, right, found, rtol=1e-9, maxiter=_KRYLOV_STEPS)
            if abs(system @ found - right).max() < 1e-5:
                return found
            if status > 0:
                break
    return None


def _too_long() -> ValueError:
    return ValueError(
        f"episodes last so long (about {_MAX_STEPS:g} steps or more) that their values are lost "
        "in rounding errors: pass a smaller gamma"
    )
