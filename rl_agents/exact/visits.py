"""Where a policy spends its time, and for how long. As in a real run, a time limit counts."""

from typing import Any

import numpy as np

from rl_agents.core import checks
from rl_agents.exact.equations import Equations
from rl_agents.exact.finite_horizon import checked_horizon, horizon_values
from rl_agents.exact.graph import recurrent_classes
from rl_agents.exact.long_run import LongRun
from rl_agents.exact.mdp import Floats, Mdp
from rl_agents.exact.optimum import chain_values
from rl_agents.exact.policies import policy_chain, read_policy
from rl_agents.exact.problem import Problem, read_problem


def visit_distribution(env: Any, policy: Any = None, *, discount: float = 1.0) -> Floats:
    """The share of a policy's steps that it takes from each state: the book's mu (section 9.2).

    Args:
        env: An env with a finite model or a toy-text `P`, its id, or a model. If it has a time
            limit, episodes are cut off there.
        policy: As for `policy_value`.
        discount: Count step t of an episode `discount**t` times, as policy gradients do.
    """
    problem = read_problem(env)
    discount = checks.number("discount", discount, 0, 1)
    return on_policy(problem, read_policy(problem, policy), discount)[: problem.n_states]


def episode_length(env: Any, policy: Any = None) -> float:
    """The mean number of steps in a policy's episodes, or infinity if one may never end.

    The arguments are those of `visit_distribution`.
    """
    problem = read_problem(env)
    problem.first_states()
    chain = policy_chain(problem, read_policy(problem, policy))
    clock = chain.with_rewards(np.where(chain.terminal, 0.0, -1.0)[:, None])
    if problem.time_limit is None:
        values = chain_values(clock, 1)
    else:
        values = horizon_values(clock, 1, checked_horizon(problem, None))
    return abs(problem.start_value(values) or 0.0)


def on_policy(problem: Problem, chances: Floats, discount: float = 1.0) -> Floats:
    """`visit_distribution`, for every state of the MDP."""
    chain, first = policy_chain(problem, chances), problem.first_states()
    if problem.time_limit is not None:
        visits = _limited_visits(chain, first, discount, checked_horizon(problem, None))
    elif discount < 1:
        visits = Equations(chain, discount).visits(first)
    else:
        visits = _endless_visits(chain, first)
    if not visits.any():
        raise ValueError("every episode starts in a terminal state, so no step is taken")
    return visits / visits.sum()


def _limited_visits(chain: Mdp, present: Floats, discount: float, limit: int) -> Floats:
    visits, onward = np.zeros(chain.n_states), chain.transitions.T
    for _ in range(limit):
        present = present * ~chain.terminal
        if present.sum() < 1e-30:
            break
        visits += present
        present = discount * (onward @ present)
    return visits


def _endless_visits(chain: Mdp, first: Floats) -> Floats:
    """If an episode may go on for ever, all but a vanishing share of the steps are in such."""
    endless = (recurrent_classes(chain) >= 0) & ~chain.terminal
    if endless.any() and (shares := LongRun(chain).distribution(first) * endless).any():
        return shares
    return Equations(chain.stopped_at(endless), 1).visits(first)
