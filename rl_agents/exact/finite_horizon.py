"""Problems that stop after a fixed number of steps, solved backwards from the last."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from rl_agents.core import checks
from rl_agents.exact.conclusion import rank
from rl_agents.exact.mdp import MAX_NUMBERS, Actions, Flags, Floats, Mdp
from rl_agents.exact.problem import Problem, read_problem

MAX_HORIZON = 1_000_000


@dataclass(frozen=True, eq=False)
class FiniteHorizonSolution:
    """The optimum over a fixed number of steps. Every array's first index is the time t.

    Attributes:
        values: The best return from time t on, as (horizon + 1, states).
        q_values: As (horizon, states, actions). Minus infinity for an illegal action.
        policy: The smallest optimal action, as (horizon, states).
        optimal_actions: A mask of the actions that rounding cannot tell from the best.
        gamma: The discount.
        start_value: The mean of `values[0]` over first states, or None if they are not stated.
        error_bound: The most that rounding has changed a value.
    """

    values: Floats = field(repr=False)
    q_values: Floats = field(repr=False)
    policy: Actions = field(repr=False)
    optimal_actions: Flags = field(repr=False)
    gamma: float
    start_value: float | None
    error_bound: float


def solve_finite_horizon(
    env: Any,
    horizon: int | None = None,
    gamma: float | None = None,
    *,
    final_values: ArrayLike = 0.0,
) -> FiniteHorizonSolution:
    """The optimal values and policy for each time, when episodes last at most `horizon` steps.

    Args:
        env: An env with a finite model or a toy-text `P`, its id, or that model or `P`.
        horizon: The number of steps. By default the env's time limit.
        gamma: The discount. By default the env's own.
        final_values: What it is worth to be in each state when time is up, if it is not terminal.
    """
    problem = read_problem(env)
    mdp, horizon, gamma = problem.mdp, checked_horizon(problem, horizon), problem.discount(gamma)
    shape = horizon, *mdp.rows.shape
    if horizon * mdp.rows.size > MAX_NUMBERS:
        raise ValueError(f"{shape} action values are past the limit of {MAX_NUMBERS:,} numbers")
    values, q_values = np.empty((horizon + 1, mdp.n_states)), np.empty(shape)
    policy, optimal = np.empty(shape[:2], np.intp), np.empty(shape, bool)
    values[horizon], error = problem.state_values("final_values", final_values), 0.0
    for t in reversed(range(horizon)):
        q_values[t] = mdp.q_values(values[t + 1], gamma)
        size = max(abs(q_values[t]).max(where=mdp.allowed, initial=0), abs(values[t + 1]).max())
        error += mdp.precision * size
        values[t], optimal[t], policy[t] = rank(q_values[t], 2 * error, 2 * mdp.precision * size)
    shown = np.s_[:, : problem.n_states]
    return FiniteHorizonSolution(
        values[shown],
        q_values[shown],
        policy[shown] + problem.first_action,
        optimal[shown],
        gamma,
        problem.start_value(values[0]),
        float(error),
    )


def checked_horizon(problem: Problem, horizon: int | None) -> int:
    if horizon is not None:
        return checks.count("horizon", horizon, 0, MAX_HORIZON)
    if problem.time_limit is None:
        raise ValueError("the env has no time limit: pass horizon=")
    if problem.time_limit > MAX_HORIZON:
        raise ValueError(
            f"the env's time limit is past our limit of {MAX_HORIZON:,} steps: "
            "pass env.unwrapped to do without it"
        )
    return problem.time_limit


def horizon_values(chain: Mdp, gamma: float, horizon: int) -> Floats:
    """The return of an MDP with one action over its first `horizon` steps."""
    values = np.zeros(chain.n_states)
    for _ in range(horizon):
        values, before = chain.q_values(values, gamma)[:, 0], values
        if np.array_equal(values, before):
            break
    return values
