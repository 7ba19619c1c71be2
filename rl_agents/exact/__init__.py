"""Exact answers for finite problems, by dynamic programming (chapters 3 and 4)."""

from rl_agents.exact.solution import Solution
from rl_agents.exact.solvers import policy_iteration, policy_value, solve, value_iteration

__all__ = ["Solution", "policy_iteration", "policy_value", "solve", "value_iteration"]
