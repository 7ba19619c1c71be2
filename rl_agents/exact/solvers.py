"""The fastest sound way to the optimum of a discounted or undiscounted problem."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from rl_agents.core import checks
from rl_agents.exact.conclusion import conclude
from rl_agents.exact.mdp import Mdp
from rl_agents.exact.optimum import optimum
from rl_agents.exact.option_models import with_options
from rl_agents.exact.options import Option
from rl_agents.exact.policies import epsilon_greedy
from rl_agents.exact.problem import Problem, read_problem
from rl_agents.exact.softening import softened
from rl_agents.exact.solution import Estimate, Solution
from rl_agents.exact.sweeps import iterate_truncated


def solve(
    env: Any,
    gamma: float | None = None,
    tol: float = 0.0,
    *,
    epsilon: float = 0.0,
    options: Sequence[Option | int] | None = None,
) -> Solution:
    """The optimal values and policy of a finite problem, by the fastest sound method.

    Args:
        env: An env with a finite model or a toy-text `P`, its id, or that model or `P`.
        gamma: The discount. By default the env's own.
        tol: The error in the values that you accept in return for speed. By default, and
            whenever it is less than rounding allows, they are as exact as rounding allows.
        epsilon: Find the best epsilon-greedy policy, which on-policy methods approach.
        options: Choose among these, and not among actions: each an `Option` or an action. The
            result's actions are then places in this list.
    """
    problem = read_problem(env)
    gamma, tol = problem.discount(gamma), checks.number("tol", tol, 0)
    epsilon = checks.number("epsilon", epsilon, 0, 1)
    problem = with_options(problem, options, gamma)
    mdp = softened(problem, epsilon)
    return soft_solution(problem, mdp, gamma, epsilon, optimum(mdp, gamma, tol, iterate_truncated))


def soft_solution(
    problem: Problem, mdp: Mdp, gamma: float, epsilon: float, found: Estimate
) -> Solution:
    """From the optimum of `mdp = softened(problem, epsilon)`."""
    done = conclude(replace(problem, mdp=mdp), gamma, found)
    if not epsilon:
        return done
    shown, favoured = slice(problem.n_states), problem.padded(done.policy - problem.first_action)
    return replace(
        done,
        q_values=problem.mdp.q_values(found.values, gamma)[shown],
        probabilities=epsilon_greedy(problem, favoured, epsilon)[shown],
    )
