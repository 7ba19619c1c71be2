"""Value iteration (section 4.4), and its faster kin that evaluates between improvements."""

import numpy as np

from rl_agents.exact.bounds import Bounds
from rl_agents.exact.mdp import Mdp
from rl_agents.exact.solution import Estimate
from rl_agents.exact.updates import Change, PolicyUpdate, improve, improve_in_place

MAX_SWEEPS = 10_000  # past this, solving the equations is quicker
_EVALUATIONS = 24  # the most sweeps between two improvements
_MAX_ROUNDS = MAX_SWEEPS // _EVALUATIONS


def iterate_values(mdp: Mdp, gamma: float, tol: float) -> Estimate:
    """Value iteration with two arrays."""
    sweeper = _Sweeper(mdp, gamma, tol)
    while not sweeper.improve() and sweeper.iterations < MAX_SWEEPS:
        pass
    return sweeper.estimate()


def iterate_truncated(mdp: Mdp, gamma: float, tol: float) -> Estimate:
    """Truncated policy iteration: with two arrays while the states mix fast, then in place."""
    sweeper = _Sweeper(mdp, gamma, tol)
    while not sweeper.improve() and sweeper.iterations < _MAX_ROUNDS:
        mixes_fast = sweeper.evaluate()
        if not (mixes_fast or mdp.shares_long_rows):
            sweeper.settle_in_place()
    return sweeper.estimate()


class _Sweeper:
    """Values on their way to the optimum, and what the last sweep did to them."""

    def __init__(self, mdp: Mdp, gamma: float, tol: float) -> None:
        self.mdp, self.gamma, self.bounds = mdp, gamma, Bounds(mdp, gamma, tol)
        self.values, self.policy = np.zeros(mdp.n_states), np.zeros(mdp.n_states, np.intp)
        self.change = Change(-np.inf, np.inf, 0.0)
        self.iterations = self._switched = 0
        self._can_shift = gamma < 1 and not mdp.terminal.any()

    def improve(self) -> bool:
        """One greedy sweep. Return whether the values have settled."""
        before = self.policy.copy()
        self.change = improve(self.mdp, self.gamma, self.values, self.policy)
        self._switched = int(np.count_nonzero(self.policy != before))
        self.iterations += 1
        return self.bounds.settled(*self._remaining(self.change)[1:])

    def evaluate(self) -> bool:
        """Sweep under the policy. Return whether that went faster than it could in place."""
        update = PolicyUpdate(self.mdp, self.gamma, self.policy)
        # The more the policy is still changing, the less its exact values matter.
        enough = self.change.span * min(0.2, self._switched / self.mdp.n_states)
        for _ in range(_EVALUATIONS):
            before = self.change
            self.values, self.change = update.sweep(self.values)
            if self.change.span <= enough or self.bounds.settled(*self._remaining(self.change)[1:]):
                return True
        return self.gamma < 1 and self.change.span < max(0.8, self.gamma**3) * before.span

    def settle_in_place(self) -> None:
        """Each update sees the ones before it, so news travels far within a sweep."""
        if self.gamma < 1:  # from a lower bound, good news wins at once
            self.values += self.change.low * self.gamma / (1 - self.gamma) * ~self.mdp.terminal
        while self.iterations < _MAX_ROUNDS:
            self.iterations += 1
            backwards = self.iterations % 2 == 1
            change = improve_in_place(self.mdp, self.gamma, self.values, self.policy, backwards)
            if self.bounds.settled(change.largest, change.size):
                return
            update = PolicyUpdate(self.mdp, self.gamma, self.policy, in_place=True)
            for _ in range(_EVALUATIONS):
                update.sweep(self.values)

    def estimate(self) -> Estimate:
        shift, residual, size = self._remaining(self.change)
        error = self.bounds.accepted(residual, size)
        return Estimate(self.values + shift, self.policy, error, self.iterations)

    def _remaining(self, change: Change) -> tuple[float, float, float]:
        """What to add to every value, and the residual and size after that.

        With no terminal state, the part of a change that all states share will recur in every
        later sweep, shrinking by gamma. So we can add it up at once (MacQueen's bounds).
        """
        if not self._can_shift:
            return 0.0, change.largest, change.size
        shift = (change.low + change.high) / 2 * self.gamma / (1 - self.gamma)
        return shift, change.span / 2, change.size + abs(shift)
