"""Solves a policy's Bellman equation (3.14) as a linear system, to the last digits."""

from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import linalg

from rl_agents.exact.mdp import EPSILON, Floats, Mdp

_ALWAYS_FACTOR = 1000  # states
_KRYLOV_STEPS = 300
_MAX_STEPS = 1e14  # over longer episodes, rounding errors outgrow the values


class Equations:
    """v = r + gamma P v, for an MDP with one action. At gamma 1 it must surely terminate."""

    def __init__(self, chain: Mdp, gamma: float, factor: bool = False) -> None:
        self.chain, self.gamma = chain, gamma
        self.factor = factor or chain.n_states <= _ALWAYS_FACTOR
        going_on = sparse.diags_array(gamma * ~chain.terminal, dtype=float)
        self._system = sparse.eye_array(chain.n_states) - going_on @ chain.matrix

    def steps(self) -> Floats:
        """The expected discounted number of steps from each state, to a few digits."""
        return self._solve(np.where(self.chain.terminal, 0.0, 1.0))

    def values(self) -> tuple[Floats, float]:
        """The values and their error. Each round solves for what the last one got wrong."""
        if (1 - self.gamma) * _MAX_STEPS < 1 and not abs(self.steps()).max() < _MAX_STEPS:
            raise _too_long()
        values, error = np.zeros(self.chain.n_states), np.inf
        while True:
            correction = self._solve(self._residual(values))
            values += correction
            before, error, size = error, abs(correction).max(), abs(values).max()
            if error <= 2 * EPSILON * size or not error < before / 2:
                break
        if not error <= 1e-9 * max(size, abs(self.chain.rewards).max()):
            raise _too_long()
        return values, error

    def _residual(self, values: Floats) -> Floats:
        """r + gamma P v - v, summed over differences of values so that no digits cancel."""
        chain, starts = self.chain, self.chain.matrix.indptr
        gains = chain.probabilities * (values[chain.next_states] - values.repeat(np.diff(starts)))
        gain = np.add.reduceat(gains, starts[:-1])
        return chain.rewards[:, 0] + self.gamma * gain - (1 - self.gamma) * values

    def _solve(self, right: Floats) -> Floats:
        """A chain that mixes fast has huge factors but needs few Krylov steps, and vice versa."""
        if not (size := abs(right).max()):
            return right
        if not self.factor:
            right = right / size
            with np.errstate(all="ignore"):
                found, _ = linalg.bicgstab(self._system, right, rtol=1e-9, maxiter=_KRYLOV_STEPS)
                if abs(self._system @ found - right).max() < 1e-5:
                    return size * found * ~self.chain.terminal
            self.factor, right = True, size * right
        return self._factors.solve(right) * ~self.chain.terminal

    @cached_property
    def _factors(self) -> Any:
        try:  # the system is diagonally dominant, so it needs no pivoting
            return linalg.splu(self._system.tocsc(), diag_pivot_thresh=0)
        except RuntimeError:
            raise _too_long() from None


def _too_long() -> ValueError:
    return ValueError(
        f"episodes last so long (about {_MAX_STEPS:g} steps or more) that their values are lost "
        "in rounding errors: pass a smaller gamma"
    )
