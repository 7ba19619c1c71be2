"""How far values can be from the optimum, given what one more sweep would change."""

from functools import cached_property

import numpy as np

from rl_agents.exact.mdp import Mdp
from rl_agents.exact.updates import Change


class Bounds:
    """`residual` is the largest change that a sweep makes, and `size` the largest value."""

    def __init__(self, mdp: Mdp, gamma: float, tol: float = 0.0) -> None:
        self.mdp, self.gamma, self.tol = mdp, gamma, tol
        self.can_shift = gamma < 1 and not mdp.terminal.any()

    def error(self, residual: float, size: float) -> float:
        """The residual times the most steps over which it can add up. Infinite if unknown."""
        residual += self.mdp.precision * size
        if self.gamma < 1:
            return residual / (1 - self.gamma)
        # If every step but the last has a cost, the values themselves limit an episode's length.
        cost, prize = self._cost_and_prize
        if cost <= residual:
            return np.inf
        return residual * (1 + (size + prize + residual) / (cost - residual))

    def wanted(self, size: float) -> float:
        """The residual at which the error is within `tol`, or only rounding is left."""
        rounding, allowed = self.mdp.precision * size, self.tol * (1 - self.gamma)
        if self.gamma == 1 and self.tol:
            cost, prize = self._cost_and_prize
            allowed = self.tol / (1 + (size + prize + self.tol) / cost) if cost > 0 else 0
        return max(rounding, allowed - 2 * rounding)

    def settled(self, residual: float, size: float) -> bool:
        return residual <= self.wanted(size)

    def accepted(self, residual: float, size: float) -> float:
        """The error, or infinity if it is more than `tol` and exact evaluation can do better."""
        error = self.error(residual, size)
        is_rounding = residual <= 2 * self.mdp.precision * size and error <= 1e-10 * size
        return error if error <= self.tol or is_rounding else np.inf

    def remaining(self, change: Change) -> tuple[float, float, float]:
        """What to add to the values from before a two-array sweep; then their residual and size.

        With no terminal state, the part of a change that all states share will recur in every
        later sweep, shrinking by gamma. So we can add it up at once (MacQueen's bounds).
        """
        if not self.can_shift:
            return 0.0, change.largest, change.size
        shift = (change.low + change.high) / 2 / (1 - self.gamma)
        return shift, change.span / 2, change.size + abs(shift)

    @cached_property
    def _cost_and_prize(self) -> tuple[float, float]:
        going_on, rewards = self.mdp.may_enter(~self.mdp.terminal), self.mdp.rewards
        cost = -rewards.max(where=going_on, initial=-np.inf)
        return float(cost), float(rewards.max(where=~going_on, initial=0))
