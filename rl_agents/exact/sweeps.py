"""Truncated policy iteration (section 4.4), tuned for speed."""

import numpy as np

from rl_agents.exact.bounds import Bounds
from rl_agents.exact.mdp import Floats, Mdp
from rl_agents.exact.policy_sweeps import GatheredSweeps, SharedSweeps
from rl_agents.exact.solution import Estimate
from rl_agents.exact.updates import Change, improve, improve_in_place

MAX_SWEEPS = 10_000  # past this, solving the equations is quicker
_EVALUATIONS = 24  # the most sweeps between two improvements
_CLOSE_ROUNDS = 4
_FAST_ROUNDS = 32  # if states mixed fast, so many improvements would have been enough
_MAX_ROUNDS = MAX_SWEEPS // _EVALUATIONS


def check_values(mdp: Mdp, gamma: float, tol: float, values: Floats) -> Estimate:
    """Judge values that came from elsewhere, by one greedy sweep."""
    sweeper = _Sweeper(mdp, gamma, tol)
    sweeper.values, sweeper.iterations = values, 1
    sweeper.improve()
    return sweeper.estimate()


def iterate_truncated(mdp: Mdp, gamma: float, tol: float) -> Estimate:
    """With two arrays while the states mix fast, then in place."""
    sweeper = _Sweeper(mdp, gamma, tol)
    sweeps = SharedSweeps(mdp, gamma) if mdp.shares_long_rows else GatheredSweeps(mdp, gamma)
    while not sweeper.improve() and sweeper.iterations < _MAX_ROUNDS:
        # Values also settle at once where news of a far prize creeps on by one state a round.
        mixes_fast = sweeper.evaluate(sweeps) and sweeper.iterations < _FAST_ROUNDS
        if mixes_fast and not mdp.shares_long_rows:
            sweeper.settle_close_calls(sweeps)
        if not (mixes_fast or mdp.shares_long_rows):
            sweeper.settle_in_place()
    return sweeper.estimate()


class _Sweeper:
    """Values on their way to the optimum, and what the last sweep did to them."""

    def __init__(self, mdp: Mdp, gamma: float, tol: float) -> None:
        self.mdp, self.gamma, self.bounds = mdp, gamma, Bounds(mdp, gamma, tol)
        self.values, self.policy = np.zeros(mdp.n_states), np.zeros(mdp.n_states, np.intp)
        self.change = Change(-np.inf, np.inf, 0.0)
        self.iterations, self._leads = 0, np.empty(mdp.n_states)

    def improve(self) -> bool:
        """One greedy sweep. Return whether it shows that the values before it were good enough."""
        mdp, old = self.mdp, self.values
        means = mdp.expected(old) if self.iterations else np.zeros(len(mdp.starts) - 1)
        self.values, self.change = improve(mdp, self.gamma, old, means, self.policy, self._leads)
        self.iterations += 1
        self._checked = old, means
        return self._settled()

    def estimate(self) -> Estimate:
        """The values that `improve` has just checked."""
        (values, means), (shift, residual, size) = self._checked, self.bounds.remaining(self.change)
        error = self.bounds.accepted(residual, size)
        return Estimate(values + shift, self.policy, error, self.iterations, means + shift)

    def evaluate(self, sweeps: GatheredSweeps | SharedSweeps, most: int = _EVALUATIONS) -> bool:
        """Sweep under the policy. Return whether that went faster than it would in place."""
        # The more the policy is still changing, the less its exact values matter.
        enough = self.change.span * min(0.2, sweeps.follow(self.policy) / self.mdp.n_states)
        for _ in range(most):
            before = self.change.span
            self.values, self.change = sweeps.sweep(self.values)
            if self.change.span <= enough or self._settled():
                return True
        return self.gamma < 1 and self.change.span < max(0.8, self.gamma**3) * before

    def settle_close_calls(self, sweeps: GatheredSweeps | SharedSweeps) -> None:
        """Near the end, only a narrow lead is likely to be lost, so we improve only those."""
        mdp, drift = self.mdp, np.ptp(self.values - self._checked[0])
        close = np.flatnonzero(self._leads < drift / 4)
        if 10 * len(close) > mdp.n_states:
            return
        rows, rewards = mdp.rows.take(close, axis=0), mdp.rewards.take(close, axis=0)
        for _ in range(_CLOSE_ROUNDS):
            if self._settled():
                return
            means = mdp.expected(self.values, rows.ravel()).reshape(rows.shape)
            self.policy[close] = (rewards + self.gamma * means).argmax(axis=1)
            if not self.evaluate(sweeps, _EVALUATIONS // _CLOSE_ROUNDS):
                return

    def settle_in_place(self) -> None:
        """Each update sees the ones before it, so news travels far within a sweep."""
        mdp, gamma = self.mdp, self.gamma
        # Start well below the optimum, where good news wins at once.
        steps = gamma / (1 - gamma) if gamma < 1 else 1000 * mdp.n_states
        self.values += self.change.low * steps * ~mdp.terminal
        sweeps = GatheredSweeps(mdp, gamma, in_place=True)
        while self.iterations < _MAX_ROUNDS:
            self.iterations += 1
            backwards = self.iterations % 2 == 1
            change = improve_in_place(mdp, gamma, self.values, self.policy, backwards)
            if self.bounds.settled(change.largest, change.size):
                return
            sweeps.follow(self.policy)
            for _ in range(2 * _EVALUATIONS):
                sweeps.sweep(self.values)

    def _settled(self) -> bool:
        return self.bounds.settled(*self.bounds.remaining(self.change)[1:])
