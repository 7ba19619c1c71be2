"""Truncated policy iteration (section 4.4), tuned for speed.

Only a full greedy sweep judges the values, so the short cuts between two of them risk only time.
"""

import math

import numpy as np

from rl_agents.exact.bounds import Bounds
from rl_agents.exact.mdp import Actions, Floats, Mdp
from rl_agents.exact.policy_sweeps import PolicySweeps, SharedSweeps
from rl_agents.exact.solution import Estimate
from rl_agents.exact.updates import Change, improve, improve_in_place

MAX_SWEEPS = 10_000  # past this, solving the equations is quicker
_EVALUATIONS = 24  # the most sweeps between two improvements
_FAST_ROUNDS = 32  # if states mixed fast, so many improvements would have been enough
_MAX_ROUNDS = MAX_SWEEPS // _EVALUATIONS
_SLOW = 0.8  # the share of a residual that is left after a sweep, or a round of them
_NEARLY = 2  # a sweep that changes so many times the wanted residual tends to leave less than it


def check_values(mdp: Mdp, gamma: float, tol: float, values: Floats) -> Estimate:
    """Judge values that came from elsewhere, by one greedy sweep."""
    sweeper = _Sweeper(mdp, gamma, tol)
    sweeper.values, sweeper.iterations = values, 1
    sweeper.improve()
    return sweeper.estimate()


def iterate_truncated(mdp: Mdp, gamma: float, tol: float) -> Estimate:
    sweeper = _Sweeper(mdp, gamma, tol)
    if mdp.shares_long_rows:
        sweeper.settle_if_mixing(SharedSweeps(mdp, gamma))
    elif not sweeper.settle_if_mixing(PolicySweeps(mdp, gamma, local=False)):
        sweeper.settle_locally()
    return sweeper.estimate()


class _Sweeper:
    """Values on their way to the optimum, and what the last greedy sweep did to them."""

    def __init__(self, mdp: Mdp, gamma: float, tol: float) -> None:
        self.mdp, self.gamma, self.bounds, n = mdp, gamma, Bounds(mdp, gamma, tol), mdp.n_states
        self.values, self.policy, self.iterations = np.zeros(n), np.zeros(n, np.intp), 0
        self._states, self._leads, self._means = np.arange(n), np.empty(n), np.zeros(mdp.n_rows)
        self._pull = self.bounds.can_shift * gamma / n

    def improve(self) -> bool:
        """One greedy sweep. Return whether it shows that the values before it were good enough."""
        if self.iterations:
            self.mdp.expected(self.values, out=self._means)
        self._checked, self.values = self.values, self.values.copy()
        self._change = self._improve(self._states, self.values)
        _, self._residual, size = self.bounds.remaining(self._change)
        self._wanted = self.bounds.wanted(size)
        return self._residual <= self._wanted

    def estimate(self) -> Estimate:
        """The values that `improve` has just checked."""
        shift, residual, size = self.bounds.remaining(self._change)
        error = self.bounds.accepted(residual, size)
        self._means += shift
        return Estimate(self._checked + shift, self.policy, error, self.iterations, self._means)

    def settle_if_mixing(self, sweeps: PolicySweeps | SharedSweeps) -> bool:
        """Settle, unless the states turn out to mix slowly. Return whether we did."""
        mixes = True
        while not self.improve():
            # Evaluation also ends at once where news of a far prize creeps on by a state a round.
            if not mixes or self.iterations > _FAST_ROUNDS:
                return False
            before, residual = self._checked, self._residual
            self._level = float(self._pull * (self.values - before).sum())
            while (mixes := self._evaluate(sweeps)) and self._improve_close_calls(before):
                before = self.values.copy()
            if not (mixes or self._residual < 10 * residual):  # the level has swung out of hand
                self.values = self._checked
        return True

    def settle_locally(self) -> None:
        """Improves in place too, in turns forwards and backwards, so that news travels far."""
        mdp, gamma, before, patience = self.mdp, self.gamma, np.inf, _FAST_ROUNDS
        # Start well below the optimum, where good news wins at once.
        steps = gamma / (1 - gamma) if gamma < 1 else 1000 * mdp.n_states
        self.values += self._change.low * steps * ~mdp.terminal
        sweeps = PolicySweeps(mdp, gamma, local=True)
        while self.iterations < _MAX_ROUNDS and patience:
            self.iterations += 1
            backwards = self.iterations % 2 == 1
            change = improve_in_place(mdp, gamma, self.values, self.policy, backwards)
            if self.bounds.settled(change.largest, change.size) and self.improve():
                return
            if not sweeps.follow(self.policy) and change.largest > _SLOW * before:
                patience -= 1  # only the values are left to find, and they crawl
            before = change.largest
            for _ in range(2 * _EVALUATIONS):
                sweeps.sweep(self.values)
        self.improve()

    def _improve(self, states: Actions, values: Floats) -> Change:
        self.iterations += 1
        return improve(self.mdp, self.gamma, states, self._means, values, self.policy, self._leads)

    def _evaluate(self, sweeps: PolicySweeps | SharedSweeps) -> bool:
        """Sweep under the policy. Return whether the states seem to mix fast."""
        # The more the policy is still changing, the less its exact values matter.
        share = min(0.25, math.sqrt(sweeps.follow(self.policy) / self.mdp.n_states))
        start, enough = self._residual, max(share * self._residual, _NEARLY * self._wanted)
        for _ in range(_EVALUATIONS):
            before = self._residual
            self._residual, self._level = sweeps.sweep_relative(
                self.values, self._level, self._pull
            )
            if not math.isfinite(self._level):
                self._residual = math.inf
                return False
            if self._residual <= enough:
                return True
        local_progress = self.gamma ** (3 * _EVALUATIONS) / 2  # in the same time, and then some
        return self.gamma < 1 and self._residual < max(_SLOW * before, local_progress * start)

    def _improve_close_calls(self, before: Floats) -> bool:
        """Only a narrow lead is likely to have been lost. Return False if all need a look."""
        if self.mdp.shares_long_rows or self._residual <= _NEARLY * self._wanted:
            return False
        self._leads -= 0.4 * np.ptp(self.values - before)
        close = np.flatnonzero(self._leads < 0)
        if 5 * len(close) > self.mdp.n_states:
            return False
        self.mdp.expected(self.values, self.mdp.rows.take(close, axis=0).ravel(), self._means)
        self._improve(close, self.values.copy())
        return self.iterations < _FAST_ROUNDS
