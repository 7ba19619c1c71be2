"""The exact values of a given policy."""

from typing import Any

import numpy as np

from rl_agents.exact.finite_horizon import checked_horizon, horizon_values
from rl_agents.exact.mdp import Floats
from rl_agents.exact.optimum import chain_values
from rl_agents.exact.policies import policy_chain, read_policy
from rl_agents.exact.problem import Problem, read_problem
from rl_agents.exact.solvers import solve


def policy_value(
    env: Any, policy: Any = None, gamma: float | None = None, *, horizon: int | None = None
) -> Floats:
    """The exact value of each state under a policy.

    At gamma 1 that is minus infinity where the policy may go on paying costs for ever.

    Args:
        env: An env with a finite model or a toy-text `P`, its id, or that model or `P`.
        policy: An action per state; probabilities as (states, actions); a function from an
            observation to an action or to probabilities; or anything with `predict`, whose
            deterministic actions are judged, unless it also has `policy_probabilities`. By
            default the legal actions are equally likely.
        gamma: The discount. By default the env's own.
        horizon: Count only this many steps.
    """
    problem = read_problem(env)
    return _values(problem, policy, problem.discount(gamma), horizon)[: problem.n_states]


def policy_q_values(env: Any, policy: Any = None, gamma: float | None = None) -> Floats:
    """As `policy_value`, but for (states, actions). An illegal action's is minus infinity."""
    problem = read_problem(env)
    gamma = problem.discount(gamma)
    return problem.mdp.q_values(_values(problem, policy, gamma), gamma)[: problem.n_states]


def policy_loss(env: Any, policy: Any = None, gamma: float | None = None) -> Floats:
    """How far each state's `policy_value` falls short of the optimum. It is never negative."""
    values, best = policy_value(env, policy, gamma), solve(env, gamma).values
    return np.subtract(best, values, where=values < best, out=np.zeros(len(best)))


def _values(problem: Problem, policy: Any, gamma: float, horizon: int | None = None) -> Floats:
    chain = policy_chain(problem, read_policy(problem, policy))
    if horizon is None:
        return chain_values(chain, gamma)
    return horizon_values(chain, gamma, checked_horizon(problem, horizon))
