"""The public solvers. Each takes an env, its id, or a bare model or toy-text `P`."""

from collections.abc import Callable
from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.exact.conclusion import conclude
from rl_agents.exact.improvement import improve_until_stable
from rl_agents.exact.mdp import Floats, Mdp
from rl_agents.exact.policies import read_policy
from rl_agents.exact.problem import Problem, read_problem
from rl_agents.exact.solution import Estimate, Solution
from rl_agents.exact.sweeps import iterate_truncated, iterate_values
from rl_agents.exact.undiscounted import solve_undiscounted

# A first go at an MDP, given gamma and tol. Policy iteration finishes what it leaves open.
Method = Callable[[Mdp, float, float], Estimate]

_SWEEP_FROM = 10_000  # states; for fewer, a policy's equations are solved directly


def solve(env: Any, gamma: float | None = None, tol: float = 0.0) -> Solution:
    """The optimal values and policy of a finite problem, by the fastest sound method.

    Args:
        env: An env with a finite model or a toy-text `P`, its id, or that model or `P`.
        gamma: The discount. By default the env's own.
        tol: The error in the values that you accept in return for speed. By default, and
            whenever it is less than rounding allows, they are as exact as rounding allows.
    """
    return _solution(read_problem(env), gamma, tol, iterate_truncated)


def value_iteration(env: Any, gamma: float | None = None, tol: float = 0.0) -> Solution:
    """As `solve`, by value iteration (section 4.4).

    Where sweeps cannot show that they have converged, at gamma 1 or very near it, policy
    iteration finishes from their greedy policy.
    """
    return _solution(read_problem(env), gamma, tol, iterate_values)


def policy_iteration(
    env: Any, gamma: float | None = None, tol: float = 0.0, *, initial_policy: Any = None
) -> Solution:
    """As `solve`, by policy iteration (section 4.3). Evaluation is exact, whatever `tol` is.

    `initial_policy` is anything that `policy_value` takes; we start from its likeliest actions.
    At gamma 1 it is first turned towards the end in the states where it would never get there.
    """
    problem = read_problem(env)
    if initial_policy is None:
        return _solution(problem, gamma, tol, None)
    chances = read_policy(problem, initial_policy)

    def as_given(mdp: Mdp, gamma: float, tol: float) -> Estimate:
        weights = np.zeros(mdp.rows.shape)
        weights[: len(chances), : chances.shape[1]] = chances
        policy = np.where(mdp.allowed, weights, -1).argmax(axis=1)
        return Estimate(np.zeros(mdp.n_states), policy, np.inf, 0)

    return _solution(problem, gamma, tol, as_given)


def chain_values(chain: Mdp, gamma: float) -> Floats:
    """The values of an MDP with one action. At gamma 1 it need not terminate."""
    method = iterate_truncated if chain.n_states > _SWEEP_FROM else None
    return _optimum(chain, gamma, 0.0, method).values


def _solution(problem: Problem, gamma: float | None, tol: float, method: Method | None) -> Solution:
    tol = checks.number("tol", tol, 0)
    gamma = problem.discount(gamma)
    return conclude(problem, gamma, _optimum(problem.mdp, gamma, tol, method))


def _optimum(mdp: Mdp, gamma: float, tol: float, method: Method | None) -> Estimate:
    def start(mdp: Mdp) -> Estimate | None:
        return None if method is None else method(mdp, gamma, tol)

    if gamma == 1:
        return solve_undiscounted(mdp, start)
    if (guess := start(mdp)) is None:
        return improve_until_stable(mdp, gamma, mdp.rewards.argmax(axis=1))
    if np.isfinite(guess.error):
        return guess
    return improve_until_stable(mdp, gamma, guess.policy).after(guess)
